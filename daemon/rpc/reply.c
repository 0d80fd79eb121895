#include "daemon/rpc/reply.h"

#include <string.h>

#include "daemon/base/encoding.h"
#include "proto/contract.h"

enum {
    ID_FIELD = 1,
    /* The ID with its tag, and what precedes the result. */
    MAX_ENVELOPE_BYTES = 1 + 10 + MAX_FIELD_HEADER_BYTES,
};

static const Enad__V1__Error TOO_LARGE = {
    .base = PROTOBUF_C_MESSAGE_INIT(&enad__v1__error__descriptor),
    .code = ENAD__V1__ERROR_CODE__ERROR_CODE_LIMIT_EXCEEDED,
    .message = "the reply would not fit in a frame: ask for less",
};

static size_t result_length(const struct reply *reply)
{
    return reply->encoded.len + protobuf_c_message_get_packed_size(reply->message);
}

static bool fits(size_t length)
{
    return length + MAX_ENVELOPE_BYTES <= MAX_FRAME_BYTES;
}

static uint8_t *put_result(uint8_t *at, const struct reply *reply)
{
    if (reply->encoded.len)
        at = mempcpy(at, reply->encoded.data, reply->encoded.len);
    return at + protobuf_c_message_pack(reply->message, at);
}

static void append(const struct reply *reply, size_t length, GByteArray *out)
{
    size_t start = out->len;
    g_byte_array_set_size(out, (guint)(start + MAX_ENVELOPE_BYTES + length));
    uint8_t *at = out->data + start;
    if (reply->id)
        at = put_varint(put_varint(at, ID_FIELD << 3 | PROTOBUF_C_WIRE_TYPE_VARINT), reply->id);
    at = put_field_header(at, reply->field, length);
    g_byte_array_set_size(out, (guint)(put_result(at, reply) - out->data));
}

void reply_append(const struct reply *reply, GByteArray *out)
{
    size_t length = result_length(reply);
    if (fits(length))
        append(reply, length, out);
    else
        append(&(struct reply){reply->id, ENAD__V1__RESPONSE__RESULT_ERROR,
                               .message = &TOO_LARGE.base},
               enad__v1__error__get_packed_size(&TOO_LARGE), out);
}

const Enad__V1__Error *reply_append_result(const struct reply *reply, GByteArray *out)
{
    if (reply->field == ENAD__V1__RESPONSE__RESULT_ERROR)
        return (const Enad__V1__Error *)reply->message;
    size_t length = result_length(reply);
    if (!fits(length))
        return &TOO_LARGE;
    g_byte_array_set_size(out, (guint)(out->len + length));
    put_result(out->data + out->len - length, reply);
    return NULL;
}
