#include "storage/trouble.h"

#include <inttypes.h>

void trouble_note_failure(struct trouble *trouble, const char *message)
{
    g_free(trouble->message);
    trouble->message = g_strdup(message);
    if (g_get_monotonic_time() < trouble->quiet_until) {
        trouble->unlogged++;
        return;
    }
    if (trouble->unlogged)
        g_warning("%s (and %" PRIu64 " more failures since the last report)", message,
                  trouble->unlogged);
    else
        g_warning("%s", message);
    trouble->announced = true;
    trouble->unlogged = 0;
    trouble->quiet_until = g_get_monotonic_time() + G_TIME_SPAN_MINUTE;
}

void trouble_note_success(struct trouble *trouble)
{
    if (trouble->announced)
        g_message("the database can be written again");
    trouble->announced = false;
    trouble_clear(trouble);
}

void trouble_clear(struct trouble *trouble)
{
    g_clear_pointer(&trouble->message, g_free);
}
