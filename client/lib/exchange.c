#include "client/lib/exchange.h"

#include <arpa/inet.h>
#include <errno.h>
#include <string.h>

#include "client/lib/socket.h"
#include "client/lib/transfer.h"
#include "proto/contract.h"

static EnadResult fail_transfer(EnadClient *client)
{
    if (errno == ETIMEDOUT)
        return client_fail_connection(client, ENAD_TIMEOUT, "no answer from", "timed out");
    /* A TLS server or proxy may hang up on clear text without a word. */
    const char *hint = client->tls || client->has_had_reply ? "" : " (does it expect TLS?)";
    g_autofree char *cause = g_strconcat(g_strerror(errno), hint, NULL);
    return client_fail_connection(client, ENAD_DISCONNECTED, "lost the connection to", cause);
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

EnadResult exchange_send(EnadClient *client, const Enad__V1__Request *request, size_t size)
{
    enad__v1__request__pack(request, start_frame(client, size));
    return send_frame(client);
}

EnadResult exchange_send_packed(EnadClient *client, const uint8_t *request, size_t size)
{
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

EnadResult exchange_receive(EnadClient *client, const Enad__V1__Request *request,
                            Enad__V1__Response **response)
{
    EnadResult result = enad_receive(client, response);
    if (!*response || result != ENAD_OK ||
        ((*response)->id == request->id &&
         (int)(*response)->result_case == (int)request->call_case))
        return result;
    g_clear_pointer(response, enad_response_free);
    return client_reject_reply(client);
}

EnadResult exchange_call(EnadClient *client, const Enad__V1__Request *request,
                         Enad__V1__Response **response)
{
    EnadResult result = exchange_send(client, request, enad__v1__request__get_packed_size(request));
    return result == ENAD_OK ? exchange_receive(client, request, response) : result;
}
