#include "client/lib/enad.h"

#include <arpa/inet.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "client/lib/connection.h"
#include "client/lib/repeatable.h"
#include "client/lib/socket.h"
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

void client_disconnect(EnadClient *client)
{
    if (client->fd >= 0)
        close(client->fd);
    client->fd = -1;
    g_clear_pointer(&client->tls, tls_free);
    g_clear_pointer(&client->identity, enad_response_free);
    client->has_had_reply = false;
    client->responses_due = 0;
    client->input_used = 0;
    g_string_truncate(client->input, 0);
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

void enad_response_free(Enad__V1__Response *response)
{
    enad__v1__response__free_unpacked(response, NULL);
}

EnadResult client_fail(EnadClient *client, EnadResult result, const char *message)
{
    g_string_assign(client->error, message);
    return result;
}

EnadResult client_fail_connection(EnadClient *client, EnadResult result, const char *what,
                                  const char *cause)
{
    g_string_printf(client->error, "%s %s: %s", what, client->address, cause);
    client_disconnect(client);
    return result;
}

static EnadResult fail_transfer(EnadClient *client)
{
    if (errno == ETIMEDOUT)
        return client_fail_connection(client, ENAD_TIMEOUT, "no answer from", "timed out");
    /* A TLS server or proxy may hang up on clear text without a word. */
    const char *hint = client->tls || client->has_had_reply ? "" : " (does it expect TLS?)";
    g_autofree char *cause = g_strconcat(g_strerror(errno), hint, NULL);
    return client_fail_connection(client, ENAD_DISCONNECTED, "lost the connection to", cause);
}

EnadResult client_reject_reply(EnadClient *client)
{
    return client_fail_connection(client, ENAD_BAD_REPLY, "bad reply from",
                                  "is it an enad daemon?");
}

/* Returns where the frame's body goes. */
static uint8_t *start_frame(EnadClient *client, size_t size)
{
    uint32_t header = htonl((uint32_t)size);
    g_string_set_size(client->output, FRAME_HEADER_BYTES + size);
    memcpy(client->output->str, &header, FRAME_HEADER_BYTES);
    return (uint8_t *)client->output->str + FRAME_HEADER_BYTES;
}

/* A daemon that hangs up in the middle of a request may have said why. */
static bool has_parting_reply(EnadClient *client)
{
    int failure = errno;
    if (failure == ETIMEDOUT || client->responses_due > 0)
        return false;
    transfer_read(client);
    errno = failure;
    return client->input->len > client->input_used;
}

static EnadResult send_frame(EnadClient *client)
{
    if (!transfer_send(client, deadline_after(client->call_ms)) && !has_parting_reply(client))
        return fail_transfer(client);
    client->responses_due++;
    return ENAD_OK;
}

static EnadResult send_request(EnadClient *client, const Enad__V1__Request *request, size_t size)
{
    enad__v1__request__pack(request, start_frame(client, size));
    return send_frame(client);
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
    return result == ENAD_OK ? send_request(client, request, size) : result;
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
    if (result != ENAD_OK)
        return result;
    memcpy(start_frame(client, size), request, size);
    return send_frame(client);
}

static EnadResult report_refusal(EnadClient *client, Enad__V1__Response **response)
{
    const Enad__V1__Error *error = (*response)->error;
    if (error->code != ENAD__V1__ERROR_CODE__ERROR_CODE_UNAUTHENTICATED)
        return client_fail(client, ENAD_REFUSED, error->message);
    client_fail_connection(client, ENAD_UNAUTHENTICATED, "not let in by", error->message);
    g_clear_pointer(response, enad_response_free);
    return ENAD_UNAUTHENTICATED;
}

EnadResult enad_receive(EnadClient *client, Enad__V1__Response **response)
{
    *response = NULL;
    if (client->responses_due == 0)
        return client_fail(client, ENAD_MISUSE, "no response is due");
    int64_t deadline = deadline_after(client->call_ms);
    const uint8_t *header = transfer_take(client, FRAME_HEADER_BYTES, deadline);
    if (!header)
        return fail_transfer(client);
    if (is_tls_alert(header) && !client->tls)
        return client_fail_connection(client, ENAD_UNAUTHENTICATED, "not let in by",
                                      "it speaks only TLS");
    uint32_t size = 0;
    memcpy(&size, header, FRAME_HEADER_BYTES);
    size = ntohl(size);
    if (size > MAX_FRAME_BYTES)
        return client_reject_reply(client);
    const uint8_t *body = transfer_take(client, size, deadline);
    if (!body)
        return fail_transfer(client);
    *response = enad__v1__response__unpack(NULL, size, body);
    if (!*response)
        return client_reject_reply(client);
    client->responses_due--;
    client->has_had_reply = true;
    if ((*response)->result_case == ENAD__V1__RESPONSE__RESULT_ERROR)
        return report_refusal(client, response);
    return ENAD_OK;
}

static EnadResult receive_reply_to(EnadClient *client, const Enad__V1__Request *request,
                                   Enad__V1__Response **response)
{
    EnadResult result = enad_receive(client, response);
    if (result != ENAD_OK || ((*response)->id == request->id &&
                              (int)(*response)->result_case == (int)request->call_case))
        return result;
    g_clear_pointer(response, enad_response_free);
    return client_reject_reply(client);
}

EnadResult client_exchange(EnadClient *client, const Enad__V1__Request *request,
                           Enad__V1__Response **response)
{
    EnadResult result = send_request(client, request, enad__v1__request__get_packed_size(request));
    return result == ENAD_OK ? receive_reply_to(client, request, response) : result;
}

static EnadResult call_once(EnadClient *client, const Enad__V1__Request *request,
                            Enad__V1__Response **response)
{
    EnadResult result = enad_send(client, request);
    return result == ENAD_OK ? receive_reply_to(client, request, response) : result;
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
    bool claims_nothing_was_sent = result == ENAD_MISUSE || result == ENAD_UNREACHABLE ||
                                   result == ENAD_UNTRUSTED || result == ENAD_UNAUTHENTICATED;
    return claims_nothing_was_sent ? ENAD_DISCONNECTED : result;
}

const Enad__V1__AuthenticateResponse *enad_identity(const EnadClient *client)
{
    return client->identity ? client->identity->authenticate : NULL;
}
