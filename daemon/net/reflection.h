/* gRPC's reflection service, from descriptors that are built in. v1 and v1alpha share messages. */
#pragma once

#include "daemon/memory/arena.h"

/* The ServerReflectionResponse, or NULL and an error if the bytes are no request. */
const ProtobufCMessage *reflection_answer(struct arena *arena, const uint8_t *bytes, size_t length,
                                          GError **error);
