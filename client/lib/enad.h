/* libenad: a blocking client for the enad daemon. A client serves one thread at a time. */
#ifndef ENAD_H
#define ENAD_H

#include <stddef.h>
#include <stdint.h>

#include "enad.pb-c.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct EnadClient EnadClient;

typedef enum {
    ENAD_OK = 0,
    /* The daemon answered with an error. The response is returned and holds its code. */
    ENAD_REFUSED,
    /* Nothing was sent: a bad address, an oversized request, calls in the wrong order, an
     * unusable certificate file or token, or a token that would cross a network unencrypted. */
    ENAD_MISUSE,
    /* Nothing was sent: no connection could be made. */
    ENAD_UNREACHABLE,
    /* After the next three the connection is closed, and unanswered writes may have been done. */
    ENAD_TIMEOUT,
    ENAD_DISCONNECTED,
    ENAD_BAD_REPLY,
    /* Only from enad_watch: there is no new list yet. */
    ENAD_UNCHANGED,
    /* Nothing was sent, not even the token: the server did not prove over TLS who it is. */
    ENAD_UNTRUSTED,
    /* The request was not done, and the connection is closed: the token is missing, wrong or
     * revoked, or the daemon wants TLS. */
    ENAD_UNAUTHENTICATED,
} EnadResult;

/* `address` is HOST:PORT or [IPV6]:PORT, or NULL for the default. The first request connects. */
EnadClient *enad_client_new(const char *address);
void enad_client_free(EnadClient *client);

/* The defaults are 5 s to connect and 30 s for a call, a send or a receive. 0 means no limit. */
void enad_set_timeouts(EnadClient *client, unsigned connect_ms, unsigned call_ms);

/* These four close any connection, and apply to all later ones. Files are read at each connection,
 * so a fault in one is reported by the next request. */

/* Speaks TLS, and only to a server whose certificate names the address's host and is vouched for by
 * the PEM file: a CA's certificate, or the server's own. NULL means the system's CAs. */
void enad_use_tls(EnadClient *client, const char *ca_file);

/* The later of these two counts. NULL means no token. */
void enad_set_token(EnadClient *client, const char *token);
void enad_set_token_file(EnadClient *client, const char *path);

/* Without TLS a token goes only to a loopback address, unless this is called. */
void enad_allow_cleartext_token(EnadClient *client);

/* The token's name and role, or NULL without a token or a connection. Valid until the client is
 * next used. */
const Enad__V1__AuthenticateResponse *enad_identity(const EnadClient *client);

/* Why the last function failed. Valid until the client is next used. */
const char *enad_last_error(const EnadClient *client);

/* Sends a request and waits for its response, which is NULL unless the result is ENAD_OK or
 * ENAD_REFUSED. If the connection breaks, a read or a fully keyed imprint is sent once more. */
EnadResult enad_call(EnadClient *client, const Enad__V1__Request *request,
                     Enad__V1__Response **response);

/* enad_call for a plan-step toward one goal. `options` is NULL, or holds the other fields,
 * such as `depart_us` and `no_trial`. */
EnadResult enad_plan(EnadClient *client, const char *node, const char *goal,
                     const Enad__V1__PlanStepRequest *options, Enad__V1__Response **response);

/* enad_call for the times of one route, and for those from many starts to many goals. */
EnadResult enad_estimate_route(EnadClient *client, const Enad__V1__EstimateRouteRequest *route,
                               Enad__V1__Response **response);
EnadResult enad_estimate_matrix(EnadClient *client, const Enad__V1__EstimateMatrixRequest *matrix,
                                Enad__V1__Response **response);

/* enad_call for an imprint of one episode. `response` may be NULL. An episode without a key is sent
 * with a new one, which covers this call's own resending. To try again later, give it a key. */
EnadResult enad_imprint(EnadClient *client, const Enad__V1__Episode *episode,
                        Enad__V1__Response **response);

/* Pipelining: send any number of requests, then receive their responses in order. Nothing is
 * resent, and a closed connection drops all the responses that were still due. */
EnadResult enad_send(EnadClient *client, const Enad__V1__Request *request);
EnadResult enad_send_packed(EnadClient *client, const uint8_t *request, size_t size);
EnadResult enad_receive(EnadClient *client, Enad__V1__Response **response);

/* Follows the inhibitions, on a connection of its own. The first call subscribes and returns those
 * in force, as the response's `watch_inhibitions`. Each later one returns the latest list if it has
 * changed, waiting up to `wait_ms` (-1: no limit) or until a signal, and else ENAD_UNCHANGED.
 * After a lost connection or any failure it subscribes again, so no change is missed for good. */
EnadResult enad_watch(EnadClient *client, int wait_ms, Enad__V1__Response **response);

/* For an event loop: readable when enad_watch has something to do, and -1 without a subscription.
 * Every enad_watch may change it. */
int enad_watch_fd(const EnadClient *client);
void enad_unwatch(EnadClient *client);

/* Accepts NULL. */
void enad_response_free(Enad__V1__Response *response);

#ifdef __cplusplus
}
#endif

#endif
