#include "client/lib/connect.h"

#include <errno.h>
#include <poll.h>

#include "client/lib/exchange.h"
#include "client/lib/socket.h"
#include "client/lib/token.h"
#include "client/lib/transfer.h"
#include "proto/contract.h"

enum {
    RECONNECT_PAUSE_US = 50000,
};

typedef struct addrinfo Addresses;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Addresses, freeaddrinfo)

/* The files are read for each connection, so that replacing them needs no restart. */
static bool load_credentials(EnadClient *client, const char *host, char **token, GError **error)
{
    const Security *security = &client->security;
    if (security->token && !(*token = token_from_text(security->token, error)))
        return false;
    if (security->token_file && !(*token = token_from_file(security->token_file, error)))
        return false;
    return !security->uses_tls || (client->tls = tls_new(security->ca_file, host, error));
}

/* A daemon that was there before is probably restarting, and so worth waiting for. */
static EnadResult open_socket(EnadClient *client, const Addresses *addresses, int64_t deadline)
{
    while ((client->fd = socket_connect(addresses, deadline)) < 0 && client->has_connected &&
           g_get_monotonic_time() + 2L * RECONNECT_PAUSE_US < deadline)
        g_usleep(RECONNECT_PAUSE_US);
    if (client->fd < 0)
        return client_fail_connection(client, ENAD_UNREACHABLE, "cannot connect to",
                                      g_strerror(errno));
    client->has_connected = true;
    return ENAD_OK;
}

static EnadResult verify_server(EnadClient *client, int64_t deadline)
{
    g_autoptr(GError) error = NULL;
    if (transfer_handshake(client, deadline, &error))
        return ENAD_OK;
    if (error)
        return client_fail_connection(client, ENAD_UNTRUSTED, "cannot trust", error->message);
    return client_fail_connection(client, ENAD_UNREACHABLE, "no TLS handshake with",
                                  g_strerror(errno));
}

static EnadResult authenticate(EnadClient *client, char *token)
{
    Enad__V1__AuthenticateRequest login = ENAD__V1__AUTHENTICATE_REQUEST__INIT;
    login.token = token;
    Enad__V1__Request request = ENAD__V1__REQUEST__INIT;
    request.call_case = ENAD__V1__REQUEST__CALL_AUTHENTICATE;
    request.authenticate = &login;
    Enad__V1__Response *response = NULL;
    EnadResult result = exchange_call(client, &request, &response);
    client->identity = response;
    if (result == ENAD_OK)
        return result;
    client_disconnect(client);
    /* The caller's own request has not been sent. */
    bool may_pass = result == ENAD_REFUSED || result == ENAD_TIMEOUT || result == ENAD_DISCONNECTED;
    return may_pass ? ENAD_UNREACHABLE : result;
}

static EnadResult open_connection(EnadClient *client)
{
    g_autofree char *host = NULL;
    g_autofree char *port = NULL;
    g_autoptr(Token) token = NULL;
    g_autoptr(GError) error = NULL;
    if (!split_address(client->address, &host, &port, &error) ||
        !load_credentials(client, host, &token, &error))
        return client_fail(client, ENAD_MISUSE, error->message);
    g_autoptr(Addresses) addresses = NULL;
    int code = getaddrinfo(host, port, &(Addresses){.ai_socktype = SOCK_STREAM}, &addresses);
    if (code)
        return client_fail_connection(client, ENAD_UNREACHABLE, "cannot resolve",
                                      gai_strerror(code));
    if (token && !client->tls && !client->security.allows_cleartext_token &&
        !are_all_loopback(addresses))
        return client_fail_connection(client, ENAD_MISUSE, "will not send the token to",
                                      "without TLS anyone on the network could read it");

    int64_t deadline = deadline_after(client->connect_ms);
    EnadResult result = open_socket(client, addresses, deadline);
    if (result == ENAD_OK && client->tls)
        result = verify_server(client, deadline);
    return result == ENAD_OK && token ? authenticate(client, token) : result;
}

/* Noticing a closed connection before sending lets even an unrepeatable call outlive a restart. */
EnadResult client_ensure_connected(EnadClient *client)
{
    struct pollfd watch = {.fd = client->fd, .events = POLLIN};
    if (client->fd >= 0 && client->responses_due == 0 && poll(&watch, 1, 0) > 0)
        client_disconnect(client);
    return client->fd >= 0 ? ENAD_OK : open_connection(client);
}
