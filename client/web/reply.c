#include "client/web/reply.h"

#include "client/formats/files/json_writer.h"
#include "proto/contract.h"

Reply reply_with_message(unsigned status, const ProtobufCMessage *message)
{
    yajl_gen json = yajl_gen_alloc(NULL);
    json_message(json, message);
    const unsigned char *text = NULL;
    size_t size = 0;
    yajl_gen_get_buf(json, &text, &size);
    return (Reply){status, "application/json",
                   g_bytes_new_with_free_func(text, size, (GDestroyNotify)yajl_gen_free, json)};
}

Reply refusal_from(unsigned status, const GError *error)
{
    g_autofree char *text = g_utf8_make_valid(error->message, -1);
    Enad__V1__Error body = ENAD__V1__ERROR__INIT;
    body.code = (Enad__V1__ErrorCode)error->code;
    body.message = text;
    return reply_with_message(status, &body.base);
}

Reply refusal(unsigned status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(GError) error = g_error_new_valist(ENAD_ERROR, 0, format, arguments);
    va_end(arguments);
    return refusal_from(status, error);
}
