#include "daemon/report/survey.h"

#include "daemon/memory/scan.h"

enum {
    /* Shared among the edges. */
    SAMPLED_TIMES = 1 << 21,
    MIN_ROOM = 15,
    /* With more, it is quicker to read every episode than to look up which made them. */
    MAX_LOOKED_UP_MOVES = 1024,
};

struct move_meaning {
    /* From 1; 0 for an action that was not ordered. */
    uint32_t edge : 31;
    uint32_t failed : 1;
};

static void record(const struct survey *survey, uint32_t edge, const struct tries *tries)
{
    struct tally *tally = &survey->tallies[edge];
    if (tries->success_ms) {
        uint32_t place = reservoir_place(tally->timed_successes, survey->room);
        if (place < survey->room)
            survey->times[(size_t)edge * survey->room + place] = tries->success_ms;
    }
    tally_add(tally, tally_of(tries));
}

static void read_episode(const struct survey_order *order, struct survey survey,
                         const struct move_meaning *meanings, struct episode episode)
{
    const struct packed moves = episode.segment->columns[COLUMN_MOVE];
    const struct packed durations = episode.segment->columns[COLUMN_DURATION];
    struct range range = episode_moves(episode);
    int64_t time_us = episode_recency(episode).start_us;
    for (uint32_t i = range.begin + 1; i < range.end;) {
        struct move_meaning meaning = meanings[packed_get(&moves, i)];
        uint32_t edge = meaning.edge;
        struct tries tries = {.time_us = time_us};
        do {
            uint32_t milliseconds = (uint32_t)milliseconds_of(packed_get(&durations, i));
            tries.count++;
            tries.failures += meaning.failed;
            tries.timed += milliseconds > 0;
            tries.success_ms = meaning.failed ? 0 : milliseconds;
            tries.total_ms += milliseconds;
        } while (++i < range.end && (meaning = meanings[packed_get(&moves, i)]).edge == edge);
        time_us += (int64_t)tries.total_ms * G_TIME_SPAN_MILLISECOND;
        if (!edge)
            continue;
        record(&survey, edge - 1, &tries);
        if (order->watch) {
            struct tries copy = tries;
            order->watch(order->data, edge - 1, episode, &copy);
        }
    }
}

struct survey survey_run(const struct survey_order *order)
{
    const struct topology *topology = order->memory->topology;
    uint32_t count = order->actions.count;
    if (!count)
        return (struct survey){0};
    uint32_t room = MAX(SAMPLED_TIMES / count, MIN_ROOM);
    struct survey survey = {g_new0(struct tally, count), g_new(uint32_t, (size_t)count * room),
                            room};
    g_autofree struct move_meaning *meanings = g_new0(struct move_meaning, topology->move_count);
    g_autoptr(GArray) moves = id_array_new();
    for (uint32_t edge = 0; edge < count; edge++) {
        FOR_EACH_ID (move, moves_of(topology, order->actions.at[edge])) {
            meanings[move] = (struct move_meaning){edge + 1, topology->failures[move]};
            id_array_add(moves, move);
        }
    }
    struct scan scan;
    scan_begin(&scan,
               (struct scan_filter){order->memory, ids_of(moves), moves->len > MAX_LOOKED_UP_MOVES,
                                    .set = order->episodes});
    for (struct episode episode; !*order->cancelled && scan_next(&scan, &episode);)
        read_episode(order, survey, meanings, episode);
    return survey;
}

void survey_clear(struct survey *survey)
{
    g_free(survey->tallies);
    g_free(survey->times);
}
