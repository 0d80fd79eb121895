#include "daemon/report/periods.h"

#include "daemon/memory/scan.h"

static struct period period_new(const struct memory *memory, struct pool *pool)
{
    struct episode_set set = episode_set_new(memory);
    g_free(set.words);
    set.words = pool_zeros(pool, episode_set_bytes(set));
    return (struct period){.members = set};
}

static void period_add(struct period *period, struct episode episode)
{
    int64_t start_us = episode_recency(episode).start_us;
    period->first_us = period->episodes ? MIN(period->first_us, start_us) : start_us;
    period->last_us = period->episodes ? MAX(period->last_us, start_us) : start_us;
    period->episodes++;
    episode_set_add(period->members, episode_get(episode, COLUMN_SEQUENCE));
}

struct period period_within(const struct period *whole, const struct selection *selection,
                            struct pool *pool)
{
    struct period period = period_new(selection->memory, pool);
    struct scan scan;
    scan_begin(&scan,
               (struct scan_filter){selection->memory, .every_episode = true, .set = whole->members,
                                    .selection = selection, .headers_only = true});
    for (struct episode episode; scan_next(&scan, &episode);)
        period_add(&period, episode);
    return period;
}

struct period period_select(const struct selection *selection, struct pool *pool)
{
    return period_within(&(struct period){0}, selection, pool);
}

struct period period_ending(struct selection selection, int64_t end_us, int64_t length_us,
                            struct pool *pool)
{
    selection.since_us = MAX(selection.since_us, end_us - length_us + 1);
    selection.before_us = MIN(selection.before_us, end_us + 1);
    return period_select(&selection, pool);
}

void periods_separate(const struct memory *memory, struct period *a, struct period *b,
                      struct pool *pool)
{
    struct period *larger = a->episodes > b->episodes ? a : b;
    struct episode_set taken = (larger == a ? b : a)->members;
    struct scan scan;
    scan_begin(&scan, (struct scan_filter){memory, .every_episode = true, .set = larger->members,
                                           .headers_only = true});
    *larger = period_new(memory, pool);
    for (struct episode episode; scan_next(&scan, &episode);)
        if (!episode_set_has(taken, episode_get(episode, COLUMN_SEQUENCE)))
            period_add(larger, episode);
}

Enad__V1__Period *period_describe(const struct period *period, struct pool *pool)
{
    Enad__V1__Period *message = NEW_MESSAGE(pool, Period, period);
    message->episodes = period->episodes;
    message->first_us = period->first_us;
    message->last_us = period->last_us;
    return message;
}
