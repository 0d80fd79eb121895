#include "daemon/writer/failure_log.h"

#include <inttypes.h>

void failure_log_note_failure(struct failure_log *failures, const char *message)
{
    g_free(failures->message);
    failures->message = g_strdup(message);
    if (g_get_monotonic_time() < failures->quiet_until) {
        failures->unlogged++;
        return;
    }
    if (failures->unlogged)
        g_warning("%s (and %" PRIu64 " more failures since the last report)", message,
                  failures->unlogged);
    else
        g_warning("%s", message);
    failures->announced = true;
    failures->unlogged = 0;
    failures->quiet_until = g_get_monotonic_time() + G_TIME_SPAN_MINUTE;
}

void failure_log_note_success(struct failure_log *failures)
{
    if (failures->announced)
        g_message("the database can be written again");
    failures->announced = false;
    failure_log_clear(failures);
}

void failure_log_clear(struct failure_log *failures)
{
    g_clear_pointer(&failures->message, g_free);
}
