/* The inside of a client, for the library's own files. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "client/lib/enad.h"
#include "client/lib/tls.h"

/* How each new connection is secured. */
typedef struct {
    bool uses_tls;
    bool allows_cleartext_token;
    char *ca_file;
    /* At most one of these two. */
    char *token;
    char *token_file;
} Security;

struct EnadClient {
    char *address;
    unsigned connect_ms;
    unsigned call_ms;
    Security security;
    int fd;
    Tls *tls;
    /* The reply to this connection's token. */
    Enad__V1__Response *identity;
    bool has_connected;
    bool has_had_reply;
    size_t responses_due;
    GString *output;
    /* Already decrypted. */
    GString *input;
    size_t input_used;
    GString *error;
    /* A second connection, so that updates never come between a call and its reply. */
    EnadClient *watcher;
};

void client_disconnect(EnadClient *client);

/* Each sets the last error and returns the result. All but the first close the connection. */
EnadResult client_fail(EnadClient *client, EnadResult result, const char *message);
EnadResult client_fail_connection(EnadClient *client, EnadResult result, const char *what,
                                  const char *cause);
EnadResult client_reject_reply(EnadClient *client);

Security security_copy(const Security *security);
void security_clear(Security *security);
