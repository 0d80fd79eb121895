#include "daemon/cost/recent_trips.h"

#include "daemon/cost/turn.h"
#include "daemon/memory/shortlist.h"

enum {
    /* The newest steps are read, up to either limit. */
    MAX_EPISODES = 256,
    MAX_STEPS = 4096,
    /* Times that come from fewer passages say little but that they fit those. */
    MIN_PASSAGES = 5,
    /* A patrol that never stops counts as several trips. */
    MAX_TRIP_STEPS = 128,
};

static const double ROUNDING_ERROR = 1e-4;

struct trip_reader {
    const struct estimates *estimates;
    const struct memory *memory;
    /* Of struct driven_trip. */
    GArray *trips;
    struct driven_trip trip;
};

/* Trips whose times never vary would only make those of the others look too narrow. */
static void end_trip(struct trip_reader *reader)
{
    if (reader->trip.squared_errors > ROUNDING_ERROR)
        g_array_append_val(reader->trips, reader->trip);
    reader->trip = (struct driven_trip){0};
}

static double hour_factor_at(const struct trip_reader *reader, uint32_t action, int64_t time_us)
{
    if (!summary_of(reader->estimates, action)->has_rhythm)
        return 1;
    return rhythm_factor(PAGES_GET(&reader->estimates->rhythms, struct rhythm, action)->delay,
                         site_hour_of_week(&reader->memory->site, time_us));
}

/* Reads at most so many of the episode's last steps, and returns their number. A trip ends at a
 * standstill, and at a step that was no lone timed try of a well-known action. */
static uint32_t read_trips(struct trip_reader *reader, const struct term *term, uint32_t most)
{
    const struct topology *topology = reader->memory->topology;
    struct episode episode = term->episode;
    struct range range = episode_moves(episode);
    uint32_t first = range.end - MIN(most, range.end - range.begin - 1);
    for (uint32_t i = first; i < range.end; i++) {
        uint32_t action = topology->moves[episode_move_at(episode, i)].action;
        prefetch(step_times_of(reader->estimates, action));
        prefetch(&summary_of(reader->estimates, action)->has_rhythm);
    }
    int64_t time_us = term->recency.start_us;
    for (uint32_t i = range.begin + 1; i < range.end; i++) {
        uint64_t milliseconds = milliseconds_of(segment_get(episode.segment, COLUMN_DURATION, i));
        int64_t began_us = time_us;
        time_us += (int64_t)milliseconds * G_TIME_SPAN_MILLISECOND;
        if (i < first)
            continue;
        uint32_t move = episode_move_at(episode, i);
        uint32_t action = topology->moves[move].action;
        struct turn turn = turn_of(topology, episode_move_at(episode, i - 1), move,
                                   i + 1 < range.end ? episode_move_at(episode, i + 1) : 0);
        const struct step_times *times = step_times_of(reader->estimates, action);
        bool counts = milliseconds && turn.before != action && leads_on(topology, move) &&
                      times->passages >= MIN_PASSAGES;
        if (counts)
            driven_trip_add_step(&reader->trip, times, step_median(times, turn),
                                 (double)milliseconds / 1000 /
                                     hour_factor_at(reader, action, began_us));
        if (!counts || turn.after == STANDSTILL || reader->trip.steps == MAX_TRIP_STEPS)
            end_trip(reader);
    }
    return range.end - first;
}

struct calibration calibrate_on_recent_trips(const struct estimates *estimates,
                                             const struct memory *memory)
{
    g_autoptr(GArray) newest = shortlist_newest(memory, estimates->timed_members, MAX_EPISODES);
    g_autoptr(GArray) trips = g_array_new(false, false, sizeof(struct driven_trip));
    struct trip_reader reader = {estimates, memory, .trips = trips};
    for (uint32_t i = 0, steps = 0; i < newest->len && steps < MAX_STEPS; i++)
        steps += read_trips(&reader, &g_array_index(newest, struct term, i), MAX_STEPS - steps);
    return calibrate((struct driven_trip *)trips->data, trips->len);
}
