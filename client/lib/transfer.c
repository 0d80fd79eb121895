#include "client/lib/transfer.h"

#include <errno.h>
#include <poll.h>

#include "client/lib/socket.h"

enum {
    READ_BYTES = 64 << 10,
};

/* Appends what has arrived to `input`, or hands it to TLS. */
static bool receive_bytes(EnadClient *client)
{
    GString *input = client->input;
    g_string_erase(input, 0, (gssize)client->input_used);
    client->input_used = 0;
    size_t held = input->len;
    g_string_set_size(input, held + READ_BYTES);
    ssize_t count = recv(client->fd, input->str + held, READ_BYTES, 0);
    if (client->tls && count > 0)
        tls_feed(client->tls, input->str + held, (size_t)count);
    g_string_truncate(input, held + (client->tls ? 0 : (size_t)MAX(count, 0)));
    if (count == 0)
        errno = ECONNRESET;
    return count > 0 || errno == EAGAIN || errno == EINTR;
}

bool transfer_read(EnadClient *client)
{
    if (!receive_bytes(client))
        return false;
    size_t held = client->input->len;
    /* Replies that came together with the session's end still count. */
    if (!client->tls || tls_decrypt(client->tls, client->input) || client->input->len > held)
        return true;
    errno = ECONNRESET;
    return false;
}

/* Reads while it waits, because the daemon stops reading from a client that does not. */
static bool send_bytes(EnadClient *client, bool (*read)(EnadClient *client), int64_t deadline)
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
        if (events < 0 || ((events & POLLIN) && !read(client)))
            return false;
    }
    return true;
}

bool transfer_send(EnadClient *client, int64_t deadline)
{
    if (!client->tls || tls_encrypt(client->tls, client->output))
        return send_bytes(client, transfer_read, deadline);
    errno = ECONNRESET;
    return false;
}

const uint8_t *transfer_take(EnadClient *client, size_t size, int64_t deadline)
{
    while (client->input->len - client->input_used < size)
        if (socket_wait(client->fd, POLLIN, deadline) < 0 || !transfer_read(client))
            return NULL;
    client->input_used += size;
    return (const uint8_t *)client->input->str + client->input_used - size;
}

bool transfer_handshake(EnadClient *client, int64_t deadline, GError **error)
{
    for (;;) {
        Handshake state = tls_handshake(client->tls, client->output, error);
        /* After a failure this sends the alert, so that the server can log the cause. */
        if (!send_bytes(client, receive_bytes, deadline) || state == HANDSHAKE_FAILED)
            return false;
        if (state == HANDSHAKE_DONE)
            return transfer_read(client);
        if (socket_wait(client->fd, POLLIN, deadline) < 0 || !receive_bytes(client))
            return false;
    }
}
