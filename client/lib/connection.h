/* The inside of a client, for the library's own files. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "client/lib/enad.h"

struct EnadClient {
    char *address;
    unsigned connect_ms;
    unsigned call_ms;
    int fd;
    bool has_connected;
    size_t responses_due;
    GString *output;
    GString *input;
    size_t input_used;
    GString *error;
    /* A second connection, so that updates never come between a call and its reply. */
    EnadClient *watcher;
};

void client_disconnect(EnadClient *client);

/* enad_send without its refusal of subscriptions. */
EnadResult client_send(EnadClient *client, const Enad__V1__Request *request);

/* Closes the connection, and returns ENAD_BAD_REPLY. */
EnadResult client_reject_reply(EnadClient *client);
