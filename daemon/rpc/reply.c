#include "daemon/rpc/reply.h"

#include "proto/contract.h"

enum {
    /* The ID with its tag, and the result's tag and length. */
    MAX_ENVELOPE_BYTES = 1 + 10 + 2 + 5
};

static const Enad__V1__Error TOO_LARGE = {
    .base = PROTOBUF_C_MESSAGE_INIT(&enad__v1__error__descriptor),
    .code = ENAD__V1__ERROR_CODE__ERROR_CODE_LIMIT_EXCEEDED,
    .message = "the reply would not fit in a frame: ask for less",
};

/* Appends the message, which is `result` or holds it, unless that is too large. */
static bool append(const ProtobufCMessage *message, const ProtobufCMessage *result, GByteArray *out)
{
    size_t room = protobuf_c_message_get_packed_size(result) + MAX_ENVELOPE_BYTES;
    if (room > MAX_FRAME_BYTES)
        return false;
    guint start = out->len;
    g_byte_array_set_size(out, start + (guint)room);
    g_byte_array_set_size(out, start + (guint)protobuf_c_message_pack(message, out->data + start));
    return true;
}

void reply_append(const struct reply *reply, GByteArray *out)
{
    Enad__V1__Response response = ENAD__V1__RESPONSE__INIT;
    response.id = reply->id;
    response.result_case = reply->field;
    /* All members of a oneof share one pointer. */
    response.error = (void *)reply->message;
    if (append(&response.base, reply->message, out))
        return;
    response.result_case = ENAD__V1__RESPONSE__RESULT_ERROR;
    response.error = (void *)&TOO_LARGE;
    append(&response.base, &TOO_LARGE.base, out);
}

const Enad__V1__Error *reply_append_result(const struct reply *reply, GByteArray *out)
{
    if (reply->field == ENAD__V1__RESPONSE__RESULT_ERROR)
        return (const Enad__V1__Error *)reply->message;
    return append(reply->message, reply->message, out) ? NULL : &TOO_LARGE;
}
