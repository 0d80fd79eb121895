/* enactl status. */
#include "client/cli/print.h"

bool run_status(Invocation *invocation, GError **error)
{
    if (!parse_arguments(invocation, NULL, error))
        return false;
    g_autoptr(Response) response = fetch_status(invocation->client, error);
    if (!response || print_if_json(invocation, &response->get_status->base))
        return response != NULL;
    const Enad__V1__GetStatusResponse *status = response->get_status;
    say("enad %s, up %s, %s", status->daemon_version, phrase_seconds(status->uptime_seconds),
        phrase_count(status->connections, "connection"));
    say("Memory:       %s, %s, %s, %s (version %s)", phrase_count(status->episodes, "episode"),
        phrase_count(status->steps, "step"), phrase_count(status->nodes, "node"),
        phrase_count(status->actions, "action"), phrase_id(status->memory_version));
    if (status->map_nodes)
        say("Site map:     %s, %s", phrase_count(status->map_nodes, "node"),
            phrase_count(status->map_edges, "edge"));
    else
        say("Site map:     none");
    say("Inhibitions:  %s%s", phrase_id(status->inhibitions),
        status->inhibitions_not_durable ? " (not durable)" : "");
    say("Decisions:    %s kept, %s lost", phrase_id(status->decisions),
        phrase_id(status->decisions_lost));
    say("Size:         %.1f MB on disk, %.1f MB resident", (double)status->database_bytes / 1e6,
        (double)status->resident_bytes / 1e6);
    say("At the start: %s replayed", phrase_count(status->episodes_replayed, "episode"));
    if (*status->storage_error)
        say("CANNOT WRITE: %s", status->storage_error);
    return true;
}
