/* enactl status. */
#include "client/cli/commands/commands.h"
#include "client/cli/output/print.h"

static void print_replication(const Enad__V1__Replication *replication)
{
    say("Replication:  site %s, %s%s", replication->site,
        replication->connected ? "connected" : "CUT OFF: ", replication->error);
    say("Lag:          %s; %s to send, %s to read",
        replication->lag_seconds > 0 ? phrase_seconds(replication->lag_seconds) : "none",
        phrase_count(replication->unsent_changes, "change"),
        phrase_count(replication->unread_records, "record"));
    say("Records:      %s sent, %s received, %s refused; %s, %s",
        phrase_id(replication->records_sent), phrase_id(replication->records_received),
        phrase_id(replication->records_refused), phrase_count(replication->conflicts, "conflict"),
        phrase_count(replication->stream_losses, "refill"));
    if (replication->episodes_waiting)
        say("Kept aside:   %s outside the arena",
            phrase_count(replication->episodes_waiting, "episode"));
}

static void print_wrong_clock(const Enad__V1__WrongClock *clock)
{
    g_autofree char *who =
        clock->gateway ? g_strdup("this gateway")
                       : g_strdup_printf("robot '%s' with token '%s'", clock->robot, clock->author);
    say("WRONG CLOCK:  %s, in %s; the last was dated %s", who,
        phrase_count(clock->episodes, "episode"), phrase_time(clock->start_time_us));
}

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
    say("Time zone:    %s", phrase_time_zone(status));
    say("Inhibitions:  %s%s", phrase_id(status->inhibitions),
        status->inhibitions_not_durable ? " (not durable)" : "");
    say("Decisions:    %s kept, %s lost", phrase_id(status->decisions),
        phrase_id(status->decisions_lost));
    say("Size:         %.1f MB on disk, %.1f MB resident", (double)status->database_bytes / 1e6,
        (double)status->resident_bytes / 1e6);
    say("At the start: %s replayed", phrase_count(status->episodes_replayed, "episode"));
    for (size_t i = 0; i < status->n_wrong_clocks; i++)
        print_wrong_clock(status->wrong_clocks[i]);
    if (status->replication)
        print_replication(status->replication);
    if (status->stalled_seconds > 0)
        say("STALLED:      writes have waited %s for the disk or a long job",
            phrase_seconds(status->stalled_seconds));
    if (*status->storage_error)
        say("CANNOT WRITE: %s", status->storage_error);
    return true;
}
