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

/* client.c */

void client_disconnect(EnadClient *client);

/* enad_send without its refusal of subscriptions. */
EnadResult client_send(EnadClient *client, const Enad__V1__Request *request);

/* Sends the request on the open connection, and receives the response that belongs to it. */
EnadResult client_exchange(EnadClient *client, const Enad__V1__Request *request,
                           Enad__V1__Response **response);

/* Each sets the last error and returns the result. All but the first close the connection. */
EnadResult client_fail(EnadClient *client, EnadResult result, const char *message);
EnadResult client_fail_connection(EnadClient *client, EnadResult result, const char *what,
                                  const char *cause);
EnadResult client_reject_reply(EnadClient *client);

/* connect.c */

/* Leaves the client with an open, verified and authenticated connection, or with none. */
EnadResult client_ensure_connected(EnadClient *client);

/* security.c */

Security security_copy(const Security *security);
void security_clear(Security *security);

/* transfer.c. Failures set errno. */

/* Sends `output`, which is spent afterwards. */
bool transfer_send(EnadClient *client, int64_t deadline);

/* Returns the next `size` bytes of input, valid until the next transfer, or NULL. */
const uint8_t *transfer_take(EnadClient *client, size_t size, int64_t deadline);

/* Adds what has arrived to `input`, without waiting. */
bool transfer_read(EnadClient *client);

/* Sets *error, in place of errno, if the server is at fault and not the network. */
bool transfer_handshake(EnadClient *client, int64_t deadline, GError **error);
