#include "client/lib/enad.h"

#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "client/lib/connection.h"
#include "client/lib/repeatable.h"
#include "client/lib/socket.h"
#include "proto/contract.h"

enum {
    DEFAULT_CONNECT_MS = 5000,
    DEFAULT_CALL_MS = 30000,
    RECONNECT_PAUSE_US = 50000,
    READ_BYTES = 64 << 10,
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

static EnadResult fail(EnadClient *client, EnadResult result, const char *message)
{
    g_string_assign(client->error, message);
    return result;
}

static EnadResult fail_connection(EnadClient *client, EnadResult result, const char *what,
                                  const char *cause)
{
    g_string_printf(client->error, "%s %s: %s", what, client->address, cause);
    client_disconnect(client);
    return result;
}

static EnadResult fail_transfer(EnadClient *client)
{
    if (errno == ETIMEDOUT)
        return fail_connection(client, ENAD_TIMEOUT, "no answer from", "timed out");
    return fail_connection(client, ENAD_DISCONNECTED, "lost the connection to", g_strerror(errno));
}

EnadResult client_reject_reply(EnadClient *client)
{
    return fail_connection(client, ENAD_BAD_REPLY, "bad reply from", "is it an enad daemon?");
}

static EnadResult open_connection(EnadClient *client)
{
    g_autofree char *host = NULL;
    g_autofree char *port = NULL;
    g_autoptr(GError) error = NULL;
    if (!split_address(client->address, &host, &port, &error))
        return fail(client, ENAD_MISUSE, error->message);
    struct addrinfo *addresses = NULL;
    int code = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (code)
        return fail_connection(client, ENAD_UNREACHABLE, "cannot resolve", gai_strerror(code));

    /* A daemon that was there before is probably restarting, and so worth waiting for. */
    int64_t deadline = deadline_after(client->connect_ms);
    while ((client->fd = socket_connect(addresses, deadline)) < 0 && client->has_connected &&
           g_get_monotonic_time() + 2L * RECONNECT_PAUSE_US < deadline)
        g_usleep(RECONNECT_PAUSE_US);
    int failure = errno;
    freeaddrinfo(addresses);
    if (client->fd < 0)
        return fail_connection(client, ENAD_UNREACHABLE, "cannot connect to", g_strerror(failure));
    client->has_connected = true;
    return ENAD_OK;
}

/* Noticing a closed connection before sending lets even an unrepeatable call outlive a restart. */
static EnadResult ensure_connected(EnadClient *client)
{
    struct pollfd watch = {.fd = client->fd, .events = POLLIN};
    if (client->fd >= 0 && client->responses_due == 0 && poll(&watch, 1, 0) > 0)
        client_disconnect(client);
    return client->fd >= 0 ? ENAD_OK : open_connection(client);
}

static bool read_available(EnadClient *client)
{
    GString *input = client->input;
    g_string_erase(input, 0, (gssize)client->input_used);
    client->input_used = 0;
    size_t held = input->len;
    g_string_set_size(input, held + READ_BYTES);
    ssize_t count = recv(client->fd, input->str + held, READ_BYTES, 0);
    g_string_truncate(input, held + (size_t)MAX(count, 0));
    if (count == 0)
        errno = ECONNRESET;
    return count > 0 || errno == EAGAIN || errno == EINTR;
}

/* Reads while it waits, because the daemon stops reading from a client that does not. */
static bool write_output(EnadClient *client, int64_t deadline)
{
    const GString *output = client->output;
    for (size_t sent = 0; sent < output->len;) {
        ssize_t count = send(client->fd, output->str + sent, output->len - sent, MSG_NOSIGNAL);
        if (count >= 0) {
            sent += (size_t)count;
            continue;
        }
        if (errno != EAGAIN && errno != EINTR)
            return false;
        int events = socket_wait(client->fd, POLLIN | POLLOUT, deadline);
        if (events < 0 || ((events & POLLIN) && !read_available(client)))
            return false;
    }
    return true;
}

/* Returns where the frame's body goes, or NULL. */
static uint8_t *start_frame(EnadClient *client, size_t size)
{
    if (size > MAX_FRAME_BYTES) {
        fail(client, ENAD_MISUSE, "the request is larger than the 16 MiB that a frame holds");
        return NULL;
    }
    uint32_t header = htonl((uint32_t)size);
    g_string_set_size(client->output, FRAME_HEADER_BYTES + size);
    memcpy(client->output->str, &header, FRAME_HEADER_BYTES);
    return (uint8_t *)client->output->str + FRAME_HEADER_BYTES;
}

static EnadResult send_frame(EnadClient *client)
{
    EnadResult result = ensure_connected(client);
    if (result != ENAD_OK)
        return result;
    if (!write_output(client, deadline_after(client->call_ms)))
        return fail_transfer(client);
    client->responses_due++;
    return ENAD_OK;
}

EnadResult client_send(EnadClient *client, const Enad__V1__Request *request)
{
    uint8_t *body = start_frame(client, enad__v1__request__get_packed_size(request));
    if (!body)
        return ENAD_MISUSE;
    enad__v1__request__pack(request, body);
    return send_frame(client);
}

EnadResult enad_send(EnadClient *client, const Enad__V1__Request *request)
{
    if (request->call_case == ENAD__V1__REQUEST__CALL_WATCH_INHIBITIONS)
        return fail(client, ENAD_MISUSE, "a subscription has many replies: use enad_watch");
    return client_send(client, request);
}

EnadResult enad_send_packed(EnadClient *client, const uint8_t *request, size_t size)
{
    uint8_t *body = start_frame(client, size);
    if (!body)
        return ENAD_MISUSE;
    memcpy(body, request, size);
    return send_frame(client);
}

/* Returns the next `size` bytes of input, valid until the next read, or NULL. */
static const uint8_t *take_input(EnadClient *client, size_t size, int64_t deadline)
{
    while (client->input->len - client->input_used < size)
        if (socket_wait(client->fd, POLLIN, deadline) < 0 || !read_available(client))
            return NULL;
    client->input_used += size;
    return (const uint8_t *)client->input->str + client->input_used - size;
}

EnadResult enad_receive(EnadClient *client, Enad__V1__Response **response)
{
    *response = NULL;
    if (client->responses_due == 0)
        return fail(client, ENAD_MISUSE, "no response is due");
    int64_t deadline = deadline_after(client->call_ms);
    const uint8_t *header = take_input(client, FRAME_HEADER_BYTES, deadline);
    if (!header)
        return fail_transfer(client);
    uint32_t size = 0;
    memcpy(&size, header, FRAME_HEADER_BYTES);
    size = ntohl(size);
    if (size > MAX_FRAME_BYTES)
        return client_reject_reply(client);
    const uint8_t *body = take_input(client, size, deadline);
    if (!body)
        return fail_transfer(client);
    *response = enad__v1__response__unpack(NULL, size, body);
    if (!*response)
        return client_reject_reply(client);
    client->responses_due--;
    if ((*response)->result_case == ENAD__V1__RESPONSE__RESULT_ERROR)
        return fail(client, ENAD_REFUSED, (*response)->error->message);
    return ENAD_OK;
}

static EnadResult call_once(EnadClient *client, const Enad__V1__Request *request,
                            Enad__V1__Response **response)
{
    EnadResult result = enad_send(client, request);
    if (result == ENAD_OK)
        result = enad_receive(client, response);
    if (result != ENAD_OK || ((*response)->id == request->id &&
                              (int)(*response)->result_case == (int)request->call_case))
        return result;
    g_clear_pointer(response, enad_response_free);
    return client_reject_reply(client);
}

EnadResult enad_call(EnadClient *client, const Enad__V1__Request *request,
                     Enad__V1__Response **response)
{
    *response = NULL;
    if (client->responses_due > 0)
        return fail(client, ENAD_MISUSE, "receive the pipelined responses before making a call");
    EnadResult result = call_once(client, request, response);
    if (result != ENAD_DISCONNECTED || !is_repeatable(request))
        return result;
    result = call_once(client, request, response);
    /* ENAD_UNREACHABLE would claim that nothing was sent. */
    return result == ENAD_UNREACHABLE ? ENAD_DISCONNECTED : result;
}
