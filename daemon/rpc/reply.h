/* Encodes a Response around a result, part of which may be encoded already. */
#pragma once

#include <glib.h>

#include "enad.pb-c.h"

struct reply {
    uint64_t id;
    /* The number of the result's field in Response. */
    uint32_t field;
    /* The result is these two together. */
    ProtobufCBinaryData encoded;
    const ProtobufCMessage *message;
};

/* Appends the Response, or one with an error if it would not fit in a frame. */
void reply_append(const struct reply *reply, GByteArray *out);
