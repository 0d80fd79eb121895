#include "daemon/writer/episodes/clocks.h"

#include "daemon/writer/episodes/episodes.h"
#include "storage/site_tables.h"

/* Clocks that are this close agree. */
#define TOLERANCE_US (10 * G_TIME_SPAN_MINUTE)
/* A simulation may run so far ahead at once, and further in strides. */
#define SIMULATION_US (180 * G_TIME_SPAN_DAY)
#define STRIDE_US (7 * G_TIME_SPAN_DAY)
/* No simulation keeps to the real time for so long. */
#define LIVE_US (10 * G_TIME_SPAN_MINUTE)
/* No gateway is switched off for so long. */
#define DECADE_US (3650 * G_TIME_SPAN_DAY)
/* 2020. schema_3.sql has it too. */
#define SET_CLOCK_US (1577836800 * G_TIME_SPAN_SECOND)
/* 2000, at which many clock chips start again when their battery is flat. */
#define RESET_CLOCK_US (946684800 * G_TIME_SPAN_SECOND)

enum {
    MAX_BALANCE = 1000
};

void clocks_note_broker(struct writer *writer, int64_t date_us)
{
    int64_t *offset_us = &writer->episodes->broker_offset_us;
    if (date_us >= SET_CLOCK_US)
        *offset_us = MAX(*offset_us, date_us - g_get_monotonic_time());
}

/* The broker's clock may be the wrong one, so the memory must bear it out. */
static int64_t find_present(const struct writer *writer, int64_t own_us)
{
    int64_t broker_us = writer->episodes->broker_offset_us + g_get_monotonic_time();
    bool is_outvoted = writer->episodes->broker_offset_us && own_us > broker_us + STRIDE_US &&
                       writer->working.version.newest_us <= broker_us + TOLERANCE_US;
    return is_outvoted ? broker_us : own_us;
}

struct clocks clocks_begin(struct writer *writer)
{
    int64_t own_us = g_get_real_time();
    int64_t now_us = find_present(writer, own_us);
    int64_t last_us = (int64_t)site_table_get(&writer->sql, COUNTER_CLOCK);
    return (struct clocks){
        .writer = writer,
        .own_us = own_us,
        .now_us = now_us,
        .is_credible = now_us >= SET_CLOCK_US && (!last_us || now_us - last_us < DECADE_US),
        .balance = (int64_t)site_table_get(&writer->sql, COUNTER_ON_TIME_BALANCE),
        .on_time_since_us = (int64_t)site_table_get(&writer->sql, COUNTER_ON_TIME_SINCE),
    };
}

void clocks_end(const struct clocks *clocks)
{
    struct sql *sql = &clocks->writer->sql;
    if (!clocks->is_credible)
        return;
    int64_t balance = clocks->balance + (clocks->saw_ahead ? -1 : clocks->saw_on_time);
    site_table_set(sql, COUNTER_CLOCK, (uint64_t)clocks->now_us);
    site_table_set(sql, COUNTER_ON_TIME_BALANCE, (uint64_t)CLAMP(balance, 0, MAX_BALANCE));
    if (clocks->balance == 0)
        site_table_set(sql, COUNTER_ON_TIME_SINCE, (uint64_t)clocks->now_us);
}

static bool goes_by_broker(const struct clocks *clocks)
{
    return clocks->now_us != clocks->own_us;
}

static int64_t latest_believable(const struct clocks *clocks, int64_t newest_us)
{
    if (!clocks->is_credible)
        return newest_us >= SET_CLOCK_US ? newest_us + DECADE_US : INT64_MAX;
    bool is_live = clocks->balance > 0 && clocks->now_us - clocks->on_time_since_us >= LIVE_US;
    if (is_live || goes_by_broker(clocks))
        return MAX(clocks->now_us, newest_us) + TOLERANCE_US;
    return MAX(clocks->now_us + SIMULATION_US, newest_us + STRIDE_US);
}

static int64_t duration_of(const Enad__V1__Episode *episode)
{
    double seconds = 0;
    for (size_t i = 0; i < episode->n_seconds; i++)
        seconds += episode->seconds[i];
    return MIN((int64_t)(seconds * G_USEC_PER_SEC), G_TIME_SPAN_DAY);
}

static bool is_known_as_wrong(const struct wrong_clocks *list, const char *robot)
{
    for (uint32_t i = 0; *robot && i < list->count; i++)
        if (g_str_equal(list->at[i].robot, robot))
            return true;
    return false;
}

/* One robot's backlog must not outvote the fleet. */
static void count_vote(struct clocks *clocks, const Enad__V1__Episode *episode, int64_t stated_us)
{
    int64_t lead_us = stated_us - clocks->now_us;
    clocks->saw_ahead |=
        lead_us > TOLERANCE_US && lead_us <= SIMULATION_US &&
        !is_known_as_wrong(&clocks->writer->episodes->wrong_clocks, episode->robot);
    clocks->saw_on_time |=
        lead_us <= TOLERANCE_US && lead_us + duration_of(episode) >= -TOLERANCE_US;
}

void clocks_note_shared(struct writer *writer, const Enad__V1__Episode *episode)
{
    /* Catching up must not pay for this. */
    if (episode->start_time_us < g_get_real_time() - TOLERANCE_US - duration_of(episode))
        return;
    struct clocks clocks = clocks_begin(writer);
    count_vote(&clocks, episode, episode->start_time_us);
    clocks_end(&clocks);
}

static bool is_from_unset_clock(int64_t stated_us)
{
    return stated_us < FIRST_REAL_DATE_US ||
           (stated_us >= RESET_CLOCK_US && stated_us < RESET_CLOCK_US + 366 * G_TIME_SPAN_DAY);
}

int64_t clocks_believe(struct clocks *clocks, const Enad__V1__Episode *episode, int64_t stated_us)
{
    /* 0 in an empty memory. */
    int64_t newest_us = clocks->writer->working.version.newest_us;
    count_vote(clocks, episode, stated_us);
    bool is_unset = is_from_unset_clock(stated_us) && newest_us >= SET_CLOCK_US;
    if (!is_unset && stated_us <= latest_believable(clocks, newest_us))
        return stated_us;
    /* In a memory of old logs, or in a simulation, the present is not that of the clock. */
    clocks->saw_on_time |= !newest_us || goes_by_broker(clocks);
    bool follows_clock = clocks->is_credible && (clocks->balance > 0 || clocks->saw_on_time) &&
                         newest_us < clocks->now_us - TOLERANCE_US;
    return follows_clock ? clocks->now_us - duration_of(episode) : newest_us;
}

int64_t clocks_believe_unjudged(int64_t stated_us)
{
    int64_t now_us = g_get_real_time();
    return now_us >= SET_CLOCK_US && stated_us > now_us + DECADE_US ? 1 : stated_us;
}

static void log_wrong_clock(const struct wrong_clock *clock)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(clock->stated_us / G_USEC_PER_SEC);
    g_autofree char *text = date ? g_date_time_format_iso8601(date) : g_strdup("out of range");
    g_autofree char *who = clock->is_gateway ? g_strdup("this gateway")
                                             : g_strdup_printf("robot '%s' with token '%s'",
                                                               clock->robot, clock->author);
    g_warning("wrong clock: %s dated an episode %s; its time of arrival counts instead", who, text);
}

void wrong_clocks_note(struct wrong_clocks *list, const Enad__V1__Episode *episode,
                       int64_t stated_us, int64_t believed_us)
{
    struct wrong_clock clock = {
        .is_gateway = !episode->start_time_us, .stated_us = stated_us, .believed_us = believed_us};
    if (!clock.is_gateway) {
        g_strlcpy(clock.robot, episode->robot, sizeof(clock.robot));
        g_strlcpy(clock.author, episode->author, sizeof(clock.author));
    }
    uint32_t place = 0;
    while (place < list->count && !(list->at[place].is_gateway == clock.is_gateway &&
                                    g_str_equal(list->at[place].robot, clock.robot) &&
                                    g_str_equal(list->at[place].author, clock.author)))
        place++;
    bool is_new = place == list->count;
    clock.episodes = is_new ? 1 : list->at[place].episodes + 1;
    if (is_new && (place < MAX_WRONG_CLOCKS || g_get_monotonic_time() >= list->quiet_until)) {
        log_wrong_clock(&clock);
        list->quiet_until = g_get_monotonic_time() + G_TIME_SPAN_MINUTE;
    }
    list->count = MIN(list->count + is_new, MAX_WRONG_CLOCKS);
    memmove(list->at + 1, list->at, MIN(place, MAX_WRONG_CLOCKS - 1) * sizeof(clock));
    list->at[0] = clock;
}
