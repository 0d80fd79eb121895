/* Hangs up on a client that takes too long over a request. libmicrohttpd only limits silence, which
 * a byte now and then defeats. The timers need the default main context to run. */
#pragma once

#include <microhttpd.h>

/* For MHD_OPTION_NOTIFY_CONNECTION. A new connection's timer is running. */
void request_timer_on_connection(void *unused, struct MHD_Connection *connection, void **timer,
                                 enum MHD_ConnectionNotificationCode event);

void request_timer_restart(struct MHD_Connection *connection);
void request_timer_stop(struct MHD_Connection *connection);
