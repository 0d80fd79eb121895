#include "client/lib/client.h"

#include "client/lib/connect.h"
#include "client/lib/exchange.h"
#include "client/lib/repeatable.h"
#include "proto/contract.h"

enum {
    DEFAULT_CONNECT_MS = 5000,
    DEFAULT_CALL_MS = 30000,
};

EnadClient *enad_client_new(const char *address)
{
    EnadClient *client = g_new(EnadClient, 1);
    *client = (EnadClient){
        .address = g_strdup(address ? address : ENAD_DEFAULT_ADDRESS),
        .connect_ms = DEFAULT_CONNECT_MS,
        .call_ms = DEFAULT_CALL_MS,
        .fd = -1,
        .output = g_string_new(NULL),
        .input = g_string_new(NULL),
        .error = g_string_new(NULL),
    };
    return client;
}

void enad_unwatch(EnadClient *client)
{
    g_clear_pointer(&client->watcher, enad_client_free);
}

void enad_client_free(EnadClient *client)
{
    if (!client)
        return;
    enad_unwatch(client);
    client_disconnect(client);
    g_string_free(client->output, true);
    g_string_free(client->input, true);
    g_string_free(client->error, true);
    security_clear(&client->security);
    g_free(client->address);
    g_free(client);
}

void enad_set_timeouts(EnadClient *client, unsigned connect_ms, unsigned call_ms)
{
    client->connect_ms = connect_ms;
    client->call_ms = call_ms;
}

const char *enad_last_error(const EnadClient *client)
{
    return client->error->str;
}

static EnadResult prepare_to_send(EnadClient *client, size_t size)
{
    if (size > MAX_FRAME_BYTES)
        return client_fail(client, ENAD_MISUSE,
                           "the request is larger than the 16 MiB that a frame holds");
    return client_ensure_connected(client);
}

EnadResult client_send(EnadClient *client, const Enad__V1__Request *request)
{
    size_t size = enad__v1__request__get_packed_size(request);
    EnadResult result = prepare_to_send(client, size);
    return result == ENAD_OK ? exchange_send(client, request, size) : result;
}

EnadResult enad_send(EnadClient *client, const Enad__V1__Request *request)
{
    if (request->call_case == ENAD__V1__REQUEST__CALL_WATCH_INHIBITIONS)
        return client_fail(client, ENAD_MISUSE, "a subscription has many replies: use enad_watch");
    if (request->call_case == ENAD__V1__REQUEST__CALL_AUTHENTICATE)
        return client_fail(client, ENAD_MISUSE, "each connection needs it: use enad_set_token");
    return client_send(client, request);
}

EnadResult enad_send_packed(EnadClient *client, const uint8_t *request, size_t size)
{
    EnadResult result = prepare_to_send(client, size);
    return result == ENAD_OK ? exchange_send_packed(client, request, size) : result;
}

static EnadResult call_once(EnadClient *client, const Enad__V1__Request *request,
                            Enad__V1__Response **response)
{
    EnadResult result = enad_send(client, request);
    return result == ENAD_OK ? exchange_receive(client, request, response) : result;
}

EnadResult enad_call(EnadClient *client, const Enad__V1__Request *request,
                     Enad__V1__Response **response)
{
    *response = NULL;
    if (client->responses_due > 0)
        return client_fail(client, ENAD_MISUSE,
                           "receive the pipelined responses before making a call");
    EnadResult result = call_once(client, request, response);
    if (result != ENAD_DISCONNECTED || !is_repeatable(request))
        return result;
    result = call_once(client, request, response);
    bool says_nothing_was_sent = result == ENAD_MISUSE || result == ENAD_UNREACHABLE ||
                                 result == ENAD_UNTRUSTED || result == ENAD_UNAUTHENTICATED;
    return says_nothing_was_sent ? ENAD_DISCONNECTED : result;
}

const Enad__V1__AuthenticateResponse *enad_identity(const EnadClient *client)
{
    return client->identity ? client->identity->authenticate : NULL;
}
