/* Any message of the wire contract from JSON, as json_message writes it. */
#pragma once

#include "client/formats/documents/document.h"

/* A message may also be a list of all its fields' values. `what` names it in a problem. The caller
 * frees the result with protobuf_c_message_free_unpacked, even if there was a problem. */
ProtobufCMessage *read_json_message(GError **problem, Value *json,
                                    const ProtobufCMessageDescriptor *type, const char *what);
