/* What a request comes to, apart from the headers that all replies share. */
#pragma once

#include <glib.h>
#include <microhttpd.h>
#include <protobuf-c/protobuf-c.h>

/* A status of 0 means that there is no reply yet. */
typedef struct {
    unsigned status;
    const char *content_type;
    GBytes *body;
} Reply;

Reply reply_with_message(unsigned status, const ProtobufCMessage *message);

/* The body is an Error of the wire contract, as JSON. */
G_GNUC_PRINTF(2, 3) Reply refusal(unsigned status, const char *format, ...);
Reply refusal_from(unsigned status, const GError *error);
