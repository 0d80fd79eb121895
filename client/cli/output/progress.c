#include "client/cli/output/progress.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static void schedule_update(Progress *progress)
{
    progress->next_update =
        g_get_monotonic_time() + (progress->on_terminal ? G_USEC_PER_SEC / 5 : 2 * G_USEC_PER_SEC);
}

Progress progress_start(void)
{
    Progress progress = {.on_terminal = isatty(STDERR_FILENO)};
    schedule_update(&progress);
    return progress;
}

void progress_update(Progress *progress, const char *phase, size_t done, size_t total)
{
    if (g_get_monotonic_time() < progress->next_update)
        return;
    schedule_update(progress);
    progress->is_showing = progress->on_terminal;
    fprintf(stderr, "%s%s: %zu%%%s", progress->on_terminal ? ERASE_LINE : "", phase,
            100 * done / MAX(total, 1), progress->on_terminal ? "" : "\n");
}

void progress_hide(Progress *progress)
{
    if (progress->is_showing)
        fputs(ERASE_LINE, stderr);
    progress->is_showing = false;
}
