#include "storage/forgetting.h"

#include "daemon/memory/selection.h"
#include "proto/contract.h"
#include "storage/weights.h"

enum {
    SURPLUS_SHARE = 100,
    /* A date that would take most of the memory is believed once one episode in so many bears it.
     */
    WITNESS_SHARE = 10,
};

typedef bool doom_fn(struct episode episode, const void *data);

static uint64_t count_doomed(const struct segment *segment, doom_fn *is_doomed, const void *data)
{
    uint64_t count = 0;
    for (struct episode episode = {segment, 0}; episode.index < segment->episode_count;
         episode.index++)
        count += is_doomed(episode, data);
    return count;
}

static uint64_t count_all_doomed(const struct memory *memory, doom_fn *is_doomed, const void *data)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < memory->segments->len; i++)
        count += count_doomed(memory->segments->pdata[i], is_doomed, data);
    return count;
}

static void delete_rows(struct sql *sql, uint64_t first, uint64_t last)
{
    SQL_RUN(sql, "DELETE FROM episodes WHERE sequence BETWEEN ? AND ?", SQL_INT(first),
            SQL_INT(last));
    SQL_RUN(sql, "DELETE FROM revisions WHERE sequence BETWEEN ? AND ?", SQL_INT(first),
            SQL_INT(last));
    SQL_RUN(sql, "DELETE FROM trajectories WHERE sequence BETWEEN ? AND ?", SQL_INT(first),
            SQL_INT(last));
}

/* Deletes the rows of the doomed, and returns a segment of the others or NULL. */
static struct segment *thin_out(struct database *database, const struct segment *segment,
                                doom_fn *is_doomed, const void *data)
{
    struct draft *draft = draft_new();
    uint64_t run_start = 0;
    for (struct episode episode = {segment, 0}; episode.index < segment->episode_count;
         episode.index++) {
        uint64_t sequence = episode_get(episode, COLUMN_SEQUENCE);
        if (is_doomed(episode, data)) {
            run_start = run_start ? run_start : sequence;
            continue;
        }
        if (run_start)
            delete_rows(&database->sql, run_start, sequence - 1);
        run_start = 0;
        draft_copy(draft, episode);
    }
    if (run_start)
        delete_rows(&database->sql, run_start, segment_last_sequence(segment));
    g_autoptr(GPtrArray) remainder = draft_finish(draft);
    return remainder->len ? segment_ref(remainder->pdata[0]) : NULL;
}

struct cut {
    uint32_t index;
    struct segment *remainder;
};

static void give_space_back(struct database *database)
{
    g_clear_pointer(&database->keys, g_hash_table_unref);
    sql_script(&database->sql, "PRAGMA incremental_vacuum");
    sql_empty_log(&database->sql);
    /* The episodes are gone either way. */
    (void)sql_finish(&database->sql, NULL);
}

static bool forget(struct database *database, doom_fn *is_doomed, const void *data, GError **error)
{
    struct head *head = &database->head;
    g_autoptr(GArray) cuts = g_array_new(false, false, sizeof(struct cut));
    database_begin(database);
    weights_drop_outdated(database);
    uint64_t total = 0;
    for (uint32_t index = head->segments->len; index-- > 0;) {
        const struct segment *segment = head->segments->pdata[index];
        uint64_t count = count_doomed(segment, is_doomed, data);
        if (count == 0)
            continue;
        total += count;
        struct cut cut = {index, thin_out(database, segment, is_doomed, data)};
        weights_replace(database, segment, cut.remainder);
        g_array_append_val(cuts, cut);
    }
    /* The version that the table gets is the one published below. */
    SQL_RUN(&database->sql, "UPDATE site SET version = version + 1, episodes = episodes - ?",
            SQL_INT(total));
    bool committed = database_commit(database, error);
    for (uint32_t i = 0; i < cuts->len; i++) {
        struct cut *cut = &g_array_index(cuts, struct cut, i);
        if (committed)
            head_shrink_segment(head, cut->index, cut->remainder);
        else
            g_clear_pointer(&cut->remainder, segment_unref);
    }
    if (!committed)
        return false;
    head->version.number++;
    database_publish(database);
    give_space_back(database);
    return true;
}

static bool is_selected(struct episode episode, const void *data)
{
    const struct selection *selection = data;
    return selection_depth(selection, episode) >= selection_layer_count(selection);
}

bool forget_episodes(struct database *database, const Enad__V1__ForgetEpisodesRequest *request,
                     struct arena *arena, Enad__V1__ForgetEpisodesResponse *response,
                     GError **error)
{
    const struct memory *memory = database->memory;
    const Enad__V1__Context *context = request->context;
    for (size_t i = 0; context && i < context->n_none; i++)
        if (!memory_find_tag(memory, context->none[i]))
            return FAIL(error, INVALID_ARGUMENT,
                        "no episode has the tag '%s', so it would spare none", context->none[i]);
    Enad__V1__EpisodeSet named = ENAD__V1__EPISODE_SET__INIT;
    named.ids = request->episode_ids;
    named.n_ids = request->n_episode_ids;
    struct selection selection;
    selection_init(&selection, memory, context, named.n_ids ? &named : NULL, arena);
    if (!named.n_ids && !selection_is_hard(&selection) && !selection.limits_time &&
        !request->everything)
        return FAIL(error, INVALID_ARGUMENT,
                    "there is no filter: set `everything` to forget all episodes");
    response->unknown_tags =
        selection_unknown_tags(memory, context, NULL, arena, &response->n_unknown_tags);
    response->forgotten = count_all_doomed(memory, is_selected, &selection);
    return request->dry_run || response->forgotten == 0 ||
           forget(database, is_selected, &selection, error);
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
static void doubt_the_date(const struct memory *memory, int64_t age_us, struct recency *oldest_kept)
{
    if (count_all_doomed(memory, is_older, oldest_kept) <= memory->episode_count / 2)
        return;
    struct recency witness = find_nth_newest(memory, 1 + memory->episode_count / WITNESS_SHARE);
    oldest_kept->start_us = MIN(oldest_kept->start_us, witness.start_us - age_us);
}

bool forget_surplus(struct database *database, struct retention retention, bool exact,
                    GError **error)
{
    const struct memory *memory = database->memory;
    struct recency oldest_kept = {INT64_MIN, 0};
    if (retention.age_us)
        oldest_kept.start_us = MIN(g_get_real_time(), memory->version.newest_us) - retention.age_us;
    bool too_old = false;
    for (uint32_t i = 0; i < memory->segments->len && retention.age_us; i++)
        too_old |= segment_earliest_start(memory->segments->pdata[i]) <
                   oldest_kept.start_us - (exact ? 0 : retention.age_us / SURPLUS_SHARE);
    if (too_old)
        doubt_the_date(memory, retention.age_us, &oldest_kept);
    bool too_many = retention.episodes &&
                    memory->episode_count >
                        retention.episodes + (exact ? 0 : retention.episodes / SURPLUS_SHARE);
    if (too_many) {
        struct recency last = find_nth_newest(memory, retention.episodes);
        oldest_kept = is_newer(last, oldest_kept) ? last : oldest_kept;
    }
    if (!too_old && !too_many)
        return true;
    if (count_all_doomed(memory, is_older, &oldest_kept) == 0)
        return FAIL(error, CONFLICT, "the date would make nine in ten too old: check the clock");
    return forget(database, is_older, &oldest_kept, error);
}
