#include "storage/removal.h"

#include "storage/weights.h"

struct cut {
    uint32_t index;
    struct segment *remainder;
};

static void delete_rows(struct sql *sql, uint64_t first, uint64_t last)
{
    SQL_RUN(sql, "DELETE FROM episodes WHERE sequence BETWEEN ? AND ?", SQL_INT(first),
            SQL_INT(last));
    SQL_RUN(sql, "DELETE FROM revisions WHERE sequence BETWEEN ? AND ?", SQL_INT(first),
            SQL_INT(last));
    SQL_RUN(sql, "DELETE FROM trajectories WHERE sequence BETWEEN ? AND ?", SQL_INT(first),
            SQL_INT(last));
}

void removal_add(struct database *database, const uint64_t *sequences, size_t count)
{
    for (size_t first = 0, i = 0; i < count; i++) {
        if (i + 1 < count && sequences[i + 1] == sequences[i] + 1)
            continue;
        delete_rows(&database->sql, sequences[first], sequences[i]);
        first = i + 1;
    }
    if (!database->removed)
        database->removed = g_array_new(false, false, sizeof(uint64_t));
    g_array_append_vals(database->removed, sequences, (guint)count);
    database->head.version.number++;
}

/* Copies the segment's episodes, but for those in the list. Returns the rest of the list. */
static const uint64_t *copy_others(struct draft *draft, const struct segment *segment,
                                   const uint64_t *removed)
{
    for (struct episode episode = {segment, 0}; episode.index < segment->episode_count;
         episode.index++) {
        if (episode_get(episode, COLUMN_SEQUENCE) == *removed)
            removed++;
        else
            draft_copy(draft, episode);
    }
    return removed;
}

static void thin_out_draft(struct database *database, const uint64_t *removed)
{
    g_autoptr(GPtrArray) segments = draft_finish(database->draft);
    database->draft = draft_new();
    for (uint32_t i = 0; i < segments->len; i++)
        removed = copy_others(database->draft, segments->pdata[i], removed);
}

static void clear_cut(void *cut)
{
    g_clear_pointer(&((struct cut *)cut)->remainder, segment_unref);
}

GArray *removal_prepare(struct database *database)
{
    g_autoptr(GArray) sequences = g_steal_pointer(&database->removed);
    if (!sequences || database->sql.failure)
        return NULL;
    SQL_RUN(&database->sql, "UPDATE site SET episodes = episodes - ?", SQL_INT(sequences->len));
    weights_drop_outdated(database);
    g_array_sort(sequences, compare_u64);
    const uint64_t end = UINT64_MAX;
    const uint64_t *removed = (const uint64_t *)g_array_append_val(sequences, end)->data;
    GArray *cuts = g_array_new(false, false, sizeof(struct cut));
    g_array_set_clear_func(cuts, clear_cut);
    for (uint32_t index = 0; index < database->head.segments->len; index++) {
        const struct segment *segment = database->head.segments->pdata[index];
        if (*removed > segment_last_sequence(segment))
            continue;
        struct draft *draft = draft_new();
        draft_reserve(draft, segment_move_count(segment));
        removed = copy_others(draft, segment, removed);
        g_autoptr(GPtrArray) remainder = draft_finish(draft);
        struct cut cut = {index, remainder->len ? segment_ref(remainder->pdata[0]) : NULL};
        weights_replace(database, segment, cut.remainder);
        g_array_append_val(cuts, cut);
    }
    if (*removed != end)
        thin_out_draft(database, removed);
    return cuts;
}

void removal_finish(struct head *head, GArray *cuts)
{
    for (uint32_t i = cuts ? cuts->len : 0; i-- > 0;) {
        struct cut *cut = &g_array_index(cuts, struct cut, i);
        head_shrink_segment(head, cut->index, g_steal_pointer(&cut->remainder));
    }
}

void removal_give_space_back(struct database *database)
{
    g_clear_pointer(&database->keys, key_index_free);
    sql_script(&database->sql, "PRAGMA incremental_vacuum");
    sql_empty_log(&database->sql);
    /* The episodes are gone either way. */
    (void)sql_finish(&database->sql, NULL);
}
