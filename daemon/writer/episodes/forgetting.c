#include "daemon/writer/episodes/forgetting.h"

#include "daemon/memory/selection.h"
#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/episodes/imports.h"
#include "daemon/writer/episodes/removal.h"
#include "proto/contract.h"
#include "storage/sharing/imprint_tables.h"

enum {
    SURPLUS_SHARE = 100,
    /* A date that would take most of the memory is believed once one episode in so many bears it.
     */
    WITNESS_SHARE = 10,
};

typedef bool choice_fn(struct episode episode, const void *data);

/* Returns their number, and lists them unless `sequences` is NULL. */
static uint64_t find_chosen(const struct memory *memory, choice_fn *is_chosen, const void *data,
                            GArray *sequences)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < memory->segments->len; i++) {
        for (struct episode episode = {memory->segments->pdata[i], 0};
             episode.index < episode.segment->episode_count; episode.index++) {
            if (!is_chosen(episode, data))
                continue;
            count++;
            if (sequences)
                g_array_append_vals(sequences, &(uint64_t){episode_get(episode, COLUMN_SEQUENCE)},
                                    1);
        }
    }
    return count;
}

enum motive {
    MOTIVE_RETENTION,
    /* An import must not bring these back. */
    MOTIVE_REQUEST,
    MOTIVE_FRESH_START,
};

static bool forget(struct writer *writer, const GArray *sequences, enum motive motive,
                   GError **error)
{
    transaction_begin(writer);
    if (motive == MOTIVE_FRESH_START) {
        forgotten_table_clear(&writer->sql);
        writer_announce(writer, (struct edit){.kind = EDIT_FORGET_WAITING});
    }
    FOR_EACH_ELEMENT (uint64_t, sequence, sequences) {
        struct edit edit = {EDIT_FORGET, .sequence = *sequence};
        if (motive == MOTIVE_REQUEST)
            edit.run = imports_note_forgotten(writer, *sequence);
        writer_announce(writer, edit);
    }
    removal_add(writer, (const uint64_t *)sequences->data, sequences->len);
    if (!transaction_commit(writer, error))
        return false;
    removal_give_space_back(writer);
    return true;
}

/* A former ID stands for the present one. */
static uint64_t *present_ids(struct writer *writer, const uint64_t *ids, size_t count,
                             struct pool *pool)
{
    uint64_t *present = POOL_ARRAY(pool, uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        uint64_t sequence = episodes_find_id(writer, ids[i]);
        present[i] = sequence ? episode_table_id(&writer->sql, sequence) : ids[i];
    }
    return present;
}

struct filter {
    struct selection selection;
    struct window dates;
};

static bool is_selected(struct episode episode, const void *data)
{
    const struct filter *filter = data;
    return window_holds(filter->dates, episode_stated_start(episode)) &&
           selection_depth(&filter->selection, episode) >=
               selection_layer_count(&filter->selection);
}

bool forgetting_apply_request(struct writer *writer, const Enad__V1__ForgetEpisodesRequest *request,
                              struct pool *pool, Enad__V1__ForgetEpisodesResponse *response,
                              GError **error)
{
    const struct memory *memory = writer->memory;
    const Enad__V1__Context *context = request->context;
    for (size_t i = 0; context && i < context->n_none; i++)
        if (!memory_find_tag(memory, context->none[i]))
            return FAIL(error, INVALID_ARGUMENT,
                        "no episode has the tag '%s', so it would spare none", context->none[i]);
    Enad__V1__EpisodeSet named = ENAD__V1__EPISODE_SET__INIT;
    named.ids = present_ids(writer, request->episode_ids, request->n_episode_ids, pool);
    named.n_ids = request->n_episode_ids;
    struct selection selection;
    selection_init(&selection, memory, context, named.n_ids ? &named : NULL, pool);
    bool filters =
        named.n_ids || selection_is_hard(&selection) || selection_limits_time(&selection);
    if (!filters && !request->everything)
        return FAIL(error, INVALID_ARGUMENT,
                    "there is no filter: set `everything` to forget all episodes");
    response->unknown_tags =
        selection_unknown_tags(memory, context, NULL, pool, &response->n_unknown_tags);
    g_autoptr(GArray) chosen = sequences_new();
    uint64_t waiting = filters ? 0 : waiting_table_count_episodes(&writer->sql);
    struct window dates = selection_take_dates(&selection);
    response->forgotten =
        find_chosen(memory, is_selected, &(struct filter){selection, dates}, chosen) + waiting;
    return request->dry_run ||
           (response->forgotten == 0 && (filters || forgotten_table_is_empty(&writer->sql))) ||
           forget(writer, chosen, filters ? MOTIVE_REQUEST : MOTIVE_FRESH_START, error);
}

static bool is_older(struct episode episode, const void *oldest_kept)
{
    return is_newer(*(const struct recency *)oldest_kept, episode_recency(episode));
}

static int newest_first(const void *left, const void *right)
{
    const struct recency *a = left;
    const struct recency *b = right;
    return is_newer(*b, *a) - is_newer(*a, *b);
}

static struct recency find_nth_newest(const struct memory *memory, uint64_t n)
{
    g_autofree struct recency *all = g_new(struct recency, memory->episode_count);
    struct recency *next = all + memory->episode_count;
    for (uint32_t i = 0; i < memory->segments->len; i++)
        for (struct episode episode = {memory->segments->pdata[i], 0};
             episode.index < episode.segment->episode_count; episode.index++)
            *--next = episode_recency(episode);
    qsort(all, memory->episode_count, sizeof(*all), newest_first);
    return all[n - 1];
}

/* One episode stamped by a wrong clock must not make all the others old. */
static void allow_for_wrong_clock(const struct memory *memory, int64_t age_us,
                                  struct recency *oldest_kept)
{
    if (find_chosen(memory, is_older, oldest_kept, NULL) <= memory->episode_count / 2)
        return;
    struct recency witness = find_nth_newest(memory, 1 + memory->episode_count / WITNESS_SHARE);
    oldest_kept->start_us = MIN(oldest_kept->start_us, witness.start_us - age_us);
}

bool forgetting_apply_retention(struct writer *writer, struct retention retention, bool exact,
                                GError **error)
{
    const struct memory *memory = writer->memory;
    struct recency oldest_kept = {INT64_MIN, 0};
    if (retention.age_us)
        oldest_kept.start_us = MIN(g_get_real_time(), memory->version.newest_us) - retention.age_us;
    bool too_old = false;
    for (uint32_t i = 0; i < memory->segments->len && retention.age_us; i++)
        too_old |= segment_earliest_start(memory->segments->pdata[i]) <
                   oldest_kept.start_us - (exact ? 0 : retention.age_us / SURPLUS_SHARE);
    if (too_old)
        allow_for_wrong_clock(memory, retention.age_us, &oldest_kept);
    bool too_many = retention.episodes &&
                    memory->episode_count >
                        retention.episodes + (exact ? 0 : retention.episodes / SURPLUS_SHARE);
    if (too_many) {
        struct recency last = find_nth_newest(memory, retention.episodes);
        oldest_kept = is_newer(last, oldest_kept) ? last : oldest_kept;
    }
    if (!too_old && !too_many)
        return true;
    g_autoptr(GArray) chosen = sequences_new();
    if (find_chosen(memory, is_older, &oldest_kept, chosen) == 0)
        return FAIL(error, CONFLICT, "the date would make nine in ten too old: check the clock");
    return forget(writer, chosen, MOTIVE_RETENTION, error);
}
