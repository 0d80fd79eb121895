#include "daemon/writer/episodes/retention.h"

#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/episodes/forgetting.h"

enum {
    SURPLUS_SHARE = 100,
    /* A date that would take most of the memory is believed once one episode in so many bears it.
     */
    WITNESS_SHARE = 10,
    /* Estimates take in a step in a few milliseconds. Over one episode in so many go at once. */
    STEP_EPISODES = 8,
    STEP_PAUSE_US = 5 * 1000,
    BULK_SHARE = 25,
    AGE_CHECK_US = G_USEC_PER_SEC,
    /* After a check that found nothing to forget. */
    IDLE_AGE_CHECK_US = 10 * G_USEC_PER_SEC,
    RETRY_US = 60 * G_USEC_PER_SEC,
};

struct aged {
    struct recency recency;
    uint64_t sequence;
};

/* Keeps the `limit` oldest episodes that are older than `bound`. */
struct search {
    GArray *found;
    uint64_t limit;
    struct recency bound;
};

static int oldest_first(const void *left, const void *right)
{
    struct recency a = ((const struct aged *)left)->recency;
    struct recency b = ((const struct aged *)right)->recency;
    return is_newer(a, b) - is_newer(b, a);
}

static void cut_to_limit(struct search *search)
{
    g_array_sort(search->found, oldest_first);
    if (search->found->len <= search->limit)
        return;
    search->bound = g_array_index(search->found, struct aged, search->limit).recency;
    g_array_set_size(search->found, (guint)search->limit);
}

static void offer(struct search *search, struct aged episode)
{
    if (is_newer(search->bound, episode.recency) &&
        g_array_append_val(search->found, episode)->len > 2 * search->limit)
        cut_to_limit(search);
}

static void offer_undated(struct search *search, GArray *undated, int64_t start_us)
{
    FOR_EACH_ELEMENT (struct aged, episode, undated)
        offer(search, (struct aged){{start_us, episode->recency.id}, episode->sequence});
    g_array_set_size(undated, 0);
}

/* Oldest first. Among real dates, an episode without one is as old as the next that came with one.
 */
static GArray *find_oldest(const struct memory *memory, uint64_t limit, int64_t before_us)
{
    struct search search = {g_array_new(false, false, sizeof(struct aged)), limit, {before_us, 0}};
    g_autoptr(GArray) undated = g_array_new(false, false, sizeof(struct aged));
    bool has_real_dates = memory->version.newest_us >= FIRST_REAL_DATE_US;
    for (uint32_t i = 0; i < memory->segments->len; i++) {
        FOR_EACH_EPISODE (episode, memory->segments->pdata[i]) {
            struct aged aged = {episode_recency(episode), episode_get(episode, COLUMN_SEQUENCE)};
            if (has_real_dates && aged.recency.start_us < FIRST_REAL_DATE_US) {
                g_array_append_val(undated, aged);
                continue;
            }
            if (undated->len)
                offer_undated(&search, undated, aged.recency.start_us);
            offer(&search, aged);
        }
    }
    offer_undated(&search, undated, memory->version.newest_us);
    cut_to_limit(&search);
    return search.found;
}

static bool has_older(const struct memory *memory, int64_t start_us)
{
    for (uint32_t i = 0; i < memory->segments->len; i++)
        if (segment_earliest_start(memory->segments->pdata[i]) < start_us)
            return true;
    return false;
}

/* One episode stamped by a wrong clock must not make all the others old. */
static GArray *find_too_old(const struct memory *memory, struct retainer *retainer,
                            int64_t before_us)
{
    int64_t age_us = retainer->limits.age_us;
    uint64_t count = memory->episode_count;
    g_autoptr(GArray) old = find_oldest(memory, count, before_us);
    if (old->len <= count / 2)
        return g_steal_pointer(&old);
    g_autoptr(GArray) most = find_oldest(memory, count - count / WITNESS_SHARE, INT64_MAX);
    int64_t witness_us = g_array_index(most, struct aged, most->len - 1).recency.start_us;
    GArray *borne_out = find_oldest(memory, count, MIN(before_us, witness_us - age_us));
    retainer->next_step_us = borne_out->len ? 0 : g_get_monotonic_time() + RETRY_US;
    if (borne_out->len == 0)
        g_warning("could not forget old episodes: the date would make nine in ten too old: check "
                  "the clock");
    return borne_out;
}

/* Returns NULL if no limit has been passed. */
static GArray *find_surplus(const struct memory *memory, struct retainer *retainer, bool exact)
{
    struct retention limits = retainer->limits;
    int64_t now = g_get_monotonic_time();
    int64_t before_us = MIN(g_get_real_time(), memory->version.newest_us) - limits.age_us;
    uint64_t slack = exact ? 0 : limits.episodes / SURPLUS_SHARE;
    uint64_t excess = limits.episodes && memory->episode_count > limits.episodes + slack
                          ? memory->episode_count - limits.episodes
                          : 0;
    if (limits.age_us && now >= retainer->next_age_check_us &&
        has_older(memory, before_us - (exact ? 0 : limits.age_us / SURPLUS_SHARE))) {
        g_autoptr(GArray) old = find_too_old(memory, retainer, before_us);
        retainer->next_age_check_us = now + (old->len ? AGE_CHECK_US : IDLE_AGE_CHECK_US);
        if (old->len > excess)
            return g_steal_pointer(&old);
    }
    return excess ? find_oldest(memory, excess, INT64_MAX) : NULL;
}

static GArray *list_surplus(const struct memory *memory, struct retainer *retainer, bool exact)
{
    g_autoptr(GArray) found = find_surplus(memory, retainer, exact);
    if (!found)
        return NULL;
    GArray *sequences = sequences_new();
    FOR_EACH_ELEMENT (struct aged, episode, found)
        g_array_append_val(sequences, episode->sequence);
    sequences_make_set(sequences);
    return sequences;
}

static uint64_t count_forgotten(const struct memory *memory)
{
    return memory->version.imprints - memory->episode_count;
}

/* Or imprints have outrun the steps. */
static bool is_outdated(const struct retainer *retainer, const struct memory *memory)
{
    uint64_t limit = retainer->limits.episodes;
    return retainer->forgotten != count_forgotten(memory) ||
           (limit && memory->episode_count > limit + 2 * limit / BULK_SHARE);
}

int64_t retention_go_on(struct writer *writer, struct retainer *retainer, bool exact)
{
    if (g_get_monotonic_time() < retainer->next_step_us)
        return retainer->next_step_us;
    if (is_outdated(retainer, writer->memory))
        retainer_clear(retainer);
    if (!retainer->surplus)
        retainer->surplus = list_surplus(writer->memory, retainer, exact);
    GArray *surplus = retainer->surplus;
    if (!surplus)
        return retainer->next_age_check_us > g_get_monotonic_time() ? retainer->next_age_check_us
                                                                    : INT64_MAX;
    bool at_once = exact || surplus->len > writer->memory->episode_count / BULK_SHARE;
    uint32_t count = at_once ? surplus->len : MIN(surplus->len, STEP_EPISODES);
    g_autoptr(GArray) step = g_array_append_vals(sequences_new(), surplus->data, count);
    g_autoptr(GError) error = NULL;
    if (forgetting_remove(writer, step, MOTIVE_RETENTION, &error))
        writer->episodes->tidying.expired += count;
    else
        g_warning("could not forget old episodes: %s", error->message);
    if (error || g_array_remove_range(surplus, 0, count)->len == 0)
        retainer_clear(retainer);
    retainer->forgotten = count_forgotten(writer->memory);
    retainer->next_step_us = g_get_monotonic_time() + (error ? RETRY_US : STEP_PAUSE_US);
    return retainer->next_step_us;
}

void retainer_clear(struct retainer *retainer)
{
    g_clear_pointer(&retainer->surplus, g_array_unref);
}
