#include "daemon/report/past_trips.h"

enum {
    MAX_SETBACK_STEPS = 16
};

struct trip_cutter trip_cutter_new(const struct topology *topology)
{
    return (struct trip_cutter){
        topology,       g_new0(uint32_t, topology->node_count),
        id_array_new(), id_array_new(),
        id_array_new(), g_array_new(false, false, sizeof(struct past_trip))};
}

void trip_cutter_clear(struct trip_cutter *cutter)
{
    g_free(cutter->visits);
    g_array_unref(cutter->moves);
    g_array_unref(cutter->nodes);
    g_array_unref(cutter->arrivals);
    g_array_unref(cutter->trips);
}

uint32_t find_turning_point(struct ids path, uint32_t *visits)
{
    uint32_t end = 0;
    for (; end < path.count && !visits[path.at[end]]; end++)
        visits[path.at[end]] = end + 1;
    uint32_t turn = end < path.count ? (visits[path.at[end]] - 1 + end) / 2 : end - 1;
    for (uint32_t i = 0; i < end; i++)
        visits[path.at[i]] = 0;
    return turn;
}

/* A robot that a failed try threw back to a node has not turned round. Returns whether it was. */
static bool undo_setback(struct trip_cutter *cutter, uint32_t node)
{
    struct ids nodes = ids_of(cutter->nodes);
    for (uint32_t kept = nodes.count; kept && kept + MAX_SETBACK_STEPS >= nodes.count; kept--)
        if (nodes.at[kept - 1] == node) {
            g_array_set_size(cutter->nodes, kept);
            g_array_set_size(cutter->arrivals, kept);
            return true;
        }
    return false;
}

/* Lists the episode's tries, the nodes that it passed, and how many tries it had made at each. */
static void trace(struct trip_cutter *cutter, struct episode episode)
{
    const struct topology *topology = cutter->topology;
    struct range range = episode_moves(episode);
    uint32_t node = topology->moves[episode_move_at(episode, range.begin)].to;
    g_array_set_size(cutter->moves, range.end - range.begin - 1);
    id_array_add(g_array_set_size(cutter->nodes, 0), node);
    id_array_add(g_array_set_size(cutter->arrivals, 0), 0);
    for (uint32_t i = 1; i <= cutter->moves->len; i++) {
        uint32_t move = canonical_move(topology, episode_move_at(episode, range.begin + i));
        g_array_index(cutter->moves, uint32_t, i - 1) = move;
        uint32_t target = topology->targets[topology->moves[move].action];
        uint32_t next = i == cutter->moves->len && target ? target : topology->moves[move].to;
        if (next == NOWHERE || next == node)
            continue;
        node = next;
        if (next != target && topology->failures[move] && undo_setback(cutter, node))
            continue;
        id_array_add(cutter->nodes, node);
        id_array_add(cutter->arrivals, i);
    }
}

const GArray *cut_into_trips(struct trip_cutter *cutter, struct episode episode)
{
    trace(cutter, episode);
    struct ids nodes = ids_of(cutter->nodes);
    const uint32_t *arrivals = ids_of(cutter->arrivals).at;
    uint32_t first_try = episode_moves(episode).begin + 1;
    g_array_set_size(cutter->trips, 0);
    for (uint32_t from = 0, to; from + 1 < nodes.count; from = to) {
        to = from +
             find_turning_point((struct ids){nodes.at + from, nodes.count - from}, cutter->visits);
        struct past_trip trip = {
            nodes.at[from], nodes.at[to],
            .moves = {ids_of(cutter->moves).at + arrivals[from], arrivals[to] - arrivals[from]}};
        bool is_timed = true;
        for (uint32_t i = arrivals[from]; i < arrivals[to]; i++) {
            uint64_t milliseconds =
                milliseconds_of(segment_get(episode.segment, COLUMN_DURATION, first_try + i));
            is_timed &= milliseconds > 0;
            trip.milliseconds += milliseconds;
        }
        trip.milliseconds *= is_timed;
        g_array_append_val(cutter->trips, trip);
    }
    return cutter->trips;
}
