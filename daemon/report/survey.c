#include "daemon/report/survey.h"

#include "daemon/memory/scan.h"

enum {
    /* Shared among the edges. */
    SAMPLED_TIMES = 1 << 21,
    MIN_ROOM = 15,
    END_OF_EPISODE = INT32_MAX,
    /* With more, it is quicker to read every episode than to look up which made them. */
    MAX_LOOKED_UP_MOVES = 1024,
};

struct move_meaning {
    /* The number of edges for an action that was not ordered. */
    uint32_t edge : 31;
    uint32_t failed : 1;
};

struct reader {
    const struct survey_order *order;
    struct survey survey;
    const struct move_meaning *meanings;
    /* Of struct step: those of one episode, and one more. */
    GArray *steps;
};

struct step {
    struct move_meaning meaning;
    uint32_t milliseconds;
};

/* In a loop of its own, so that the tallies are on their way when they are needed. */
static const struct step *unpack_steps(const struct reader *reader, struct episode episode)
{
    const struct packed moves = episode.segment->columns[COLUMN_MOVE];
    const struct packed durations = episode.segment->columns[COLUMN_DURATION];
    const struct move_meaning *meanings = reader->meanings;
    const struct tally *tallies = reader->survey.tallies;
    struct range range = episode_moves(episode);
    if (reader->steps->len < range.end - range.begin)
        g_array_set_size(reader->steps, range.end - range.begin);
    struct step *step = (struct step *)reader->steps->data;
    for (uint32_t i = range.begin + 1; i < range.end; i++, step++) {
        *step = (struct step){meanings[packed_get(&moves, i)],
                              (uint32_t)milliseconds_of(packed_get(&durations, i))};
        __builtin_prefetch(&tallies[step->meaning.edge]);
    }
    step->meaning.edge = END_OF_EPISODE;
    return (const struct step *)reader->steps->data;
}

static inline void record(struct survey survey, uint32_t edge, struct tries tries)
{
    struct tally *tally = &survey.tallies[edge];
    if (tries.success_ms) {
        uint32_t place = reservoir_place(tally->timed_successes, survey.room);
        if (place < survey.room)
            survey.times[(size_t)edge * survey.room + place] = tries.success_ms;
    }
    tally_add(tally, tally_of(&tries));
}

static inline void add_try(struct tries *tries, struct step step)
{
    tries->count++;
    tries->failures += step.meaning.failed;
    tries->timed += step.milliseconds > 0;
    tries->success_ms = step.meaning.failed ? 0 : step.milliseconds;
    tries->total_ms += step.milliseconds;
}

static void read_episode(const struct reader *reader, struct episode episode)
{
    const struct survey_order *order = reader->order;
    const struct survey survey = reader->survey;
    const uint32_t no_edge = order->actions.count;
    const bool is_watched = order->watch;
    int64_t time_us = episode_recency(episode).start_us;
    for (const struct step *step = unpack_steps(reader, episode);
         step->meaning.edge != END_OF_EPISODE;) {
        uint32_t edge = step->meaning.edge;
        /* Nearly every passage is a timed success at once, for which most sums fold away. */
        if (!is_watched && edge != no_edge && step[1].meaning.edge != edge &&
            !step->meaning.failed && step->milliseconds) {
            record(survey, edge,
                   (struct tries){0, 1, 0, 1, step->milliseconds, step->milliseconds});
            step++;
            continue;
        }
        struct tries tries = {.time_us = time_us};
        do
            add_try(&tries, *step);
        while ((++step)->meaning.edge == edge);
        time_us += (int64_t)tries.total_ms * G_TIME_SPAN_MILLISECOND;
        if (edge == no_edge)
            continue;
        record(survey, edge, tries);
        if (is_watched)
            order->watch(order->data, edge, episode, &tries);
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
    g_autofree struct move_meaning *meanings = g_new(struct move_meaning, topology->move_count);
    for (uint32_t move = 0; move < topology->move_count; move++)
        meanings[move] = (struct move_meaning){.edge = count};
    g_autoptr(GArray) moves = id_array_new();
    for (uint32_t edge = 0; edge < count; edge++) {
        FOR_EACH_ID (move, moves_of(topology, order->actions.at[edge])) {
            meanings[move] = (struct move_meaning){edge, topology->failures[move]};
            id_array_add(moves, move);
        }
    }
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(struct step));
    struct reader reader = {order, survey, meanings, steps};
    struct scan scan;
    scan_begin(&scan,
               (struct scan_filter){order->memory, ids_of(moves), moves->len > MAX_LOOKED_UP_MOVES,
                                    .set = order->episodes});
    for (struct episode episode; !*order->cancelled && scan_next(&scan, &episode);)
        read_episode(&reader, episode);
    return survey;
}

void survey_clear(struct survey *survey)
{
    g_free(survey->tallies);
    g_free(survey->times);
}
