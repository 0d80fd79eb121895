/* Encodes a Response around a result. */
#pragma once

#include <glib.h>

#include "enad.pb-c.h"

struct reply {
    uint64_t id;
    /* The number of the result's field in Response. */
    uint32_t field;
    const ProtobufCMessage *message;
};

/* Appends the Response, or one with an error if it would not fit in a frame. */
void reply_append(const struct reply *reply, GByteArray *out);

/* Appends the result alone. If there is none to give, it returns the error that takes its place. */
const Enad__V1__Error *reply_append_result(const struct reply *reply, GByteArray *out);
