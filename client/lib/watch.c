/* The subscription to inhibitions. */
#include <poll.h>

#include "client/lib/client.h"
#include "client/lib/socket.h"

static EnadResult receive_list(EnadClient *watcher, Enad__V1__Response **response)
{
    g_clear_pointer(response, enad_response_free);
    watcher->responses_due = 1;
    EnadResult result = enad_receive(watcher, response);
    if (result == ENAD_REFUSED)
        client_disconnect(watcher);
    if (result != ENAD_OK ||
        (*response)->result_case == ENAD__V1__RESPONSE__RESULT_WATCH_INHIBITIONS)
        return result;
    g_clear_pointer(response, enad_response_free);
    return client_reject_reply(watcher);
}

static bool has_input(const EnadClient *watcher, int wait_ms)
{
    struct pollfd socket = {.fd = watcher->fd, .events = POLLIN};
    return watcher->input->len > watcher->input_used || poll(&socket, 1, wait_ms) > 0;
}

static EnadResult receive_latest(EnadClient *watcher, Enad__V1__Response **response)
{
    EnadResult result = receive_list(watcher, response);
    while (result == ENAD_OK && has_input(watcher, 0))
        result = receive_list(watcher, response);
    return result;
}

static EnadResult subscribe(EnadClient *watcher, Enad__V1__Response **response)
{
    Enad__V1__WatchInhibitionsRequest watch = ENAD__V1__WATCH_INHIBITIONS_REQUEST__INIT;
    Enad__V1__Request request = ENAD__V1__REQUEST__INIT;
    request.call_case = ENAD__V1__REQUEST__CALL_WATCH_INHIBITIONS;
    request.watch_inhibitions = &watch;
    EnadResult result = client_send(watcher, &request);
    if (result != ENAD_OK)
        return result;
    socket_keep_alive(watcher->fd);
    return receive_latest(watcher, response);
}

static EnadResult next_list(EnadClient *watcher, int wait_ms, Enad__V1__Response **response)
{
    if (watcher->fd < 0)
        return subscribe(watcher, response);
    if (!has_input(watcher, wait_ms))
        return ENAD_UNCHANGED;
    EnadResult result = receive_latest(watcher, response);
    return result == ENAD_DISCONNECTED ? subscribe(watcher, response) : result;
}

EnadResult enad_watch(EnadClient *client, int wait_ms, Enad__V1__Response **response)
{
    *response = NULL;
    if (!client->watcher) {
        client->watcher = enad_client_new(client->address);
        client->watcher->security = security_copy(&client->security);
    }
    enad_set_timeouts(client->watcher, client->connect_ms, client->call_ms);
    EnadResult result = next_list(client->watcher, wait_ms, response);
    if (result != ENAD_OK && result != ENAD_UNCHANGED)
        g_string_assign(client->error, enad_last_error(client->watcher));
    return result;
}

int enad_watch_fd(const EnadClient *client)
{
    return client->watcher ? client->watcher->fd : -1;
}
