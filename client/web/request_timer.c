#include "client/web/request_timer.h"

#include <glib.h>
#include <sys/socket.h>

enum {
    REQUEST_SECONDS = 30,
};

typedef struct {
    GSource source;
    /* -1 once the connection has ended, after which the number may belong to another. */
    int socket;
} Timer;

G_LOCK_DEFINE_STATIC(sockets);

static gboolean hang_up(GSource *source, G_GNUC_UNUSED GSourceFunc callback,
                        G_GNUC_UNUSED void *data)
{
    const Timer *timer = (Timer *)source;
    g_source_set_ready_time(source, -1);
    G_LOCK(sockets);
    if (timer->socket >= 0)
        shutdown(timer->socket, SHUT_RDWR);
    G_UNLOCK(sockets);
    return G_SOURCE_CONTINUE;
}

static void restart(GSource *source)
{
    g_source_set_ready_time(source, g_get_monotonic_time() + REQUEST_SECONDS * G_TIME_SPAN_SECOND);
}

static Timer *timer_new(int socket)
{
    static GSourceFuncs functions = {.dispatch = hang_up};
    Timer *timer = (Timer *)g_source_new(&functions, sizeof(Timer));
    timer->socket = socket;
    restart(&timer->source);
    g_source_attach(&timer->source, NULL);
    return timer;
}

static void timer_free(Timer *timer)
{
    G_LOCK(sockets);
    timer->socket = -1;
    G_UNLOCK(sockets);
    g_source_destroy(&timer->source);
    g_source_unref(&timer->source);
}

void request_timer_on_connection(G_GNUC_UNUSED void *unused, struct MHD_Connection *connection,
                                 void **timer, enum MHD_ConnectionNotificationCode event)
{
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *timer = timer_new(
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else
        timer_free(*timer);
}

static GSource *source_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

void request_timer_restart(struct MHD_Connection *connection)
{
    restart(source_of(connection));
}

void request_timer_stop(struct MHD_Connection *connection)
{
    g_source_set_ready_time(source_of(connection), -1);
}
