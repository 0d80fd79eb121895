#include "daemon/writer/episodes/removal.h"

#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/episodes/key_index.h"
#include "daemon/writer/episodes/stored_w.h"
#include "storage/site_tables.h"

struct cut {
    uint32_t index;
    struct segment *remainder;
};

void removal_add(struct writer *writer, const uint64_t *sequences, size_t count)
{
    for (size_t first = 0, i = 0; i < count; i++) {
        if (i + 1 < count && sequences[i + 1] == sequences[i] + 1)
            continue;
        episode_table_delete(&writer->sql, sequences[first], sequences[i]);
        first = i + 1;
    }
    if (!writer->transaction.removed)
        writer->transaction.removed = g_array_new(false, false, sizeof(uint64_t));
    g_array_append_vals(writer->transaction.removed, sequences, (guint)count);
    writer->working.version.number++;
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

static void thin_out_draft(struct writer *writer, const uint64_t *removed)
{
    g_autoptr(GPtrArray) segments = draft_finish(writer->transaction.draft);
    writer->transaction.draft = draft_new();
    for (uint32_t i = 0; i < segments->len; i++)
        removed = copy_others(writer->transaction.draft, segments->pdata[i], removed);
}

static void clear_cut(void *cut)
{
    g_clear_pointer(&((struct cut *)cut)->remainder, segment_unref);
}

GArray *removal_prepare(struct writer *writer)
{
    g_autoptr(GArray) sequences = g_steal_pointer(&writer->transaction.removed);
    if (!sequences || writer->sql.failure)
        return NULL;
    site_table_add(&writer->sql, COUNTER_EPISODES, -(uint64_t)sequences->len);
    stored_w_drop_outdated(writer);
    g_array_sort(sequences, compare_u64);
    const uint64_t end = UINT64_MAX;
    const uint64_t *removed = (const uint64_t *)g_array_append_val(sequences, end)->data;
    GArray *cuts = g_array_new(false, false, sizeof(struct cut));
    g_array_set_clear_func(cuts, clear_cut);
    for (uint32_t index = 0; index < writer->working.segments->len; index++) {
        const struct segment *segment = writer->working.segments->pdata[index];
        if (*removed > segment_last_sequence(segment))
            continue;
        struct draft *draft = draft_new();
        removed = copy_others(draft, segment, removed);
        g_autoptr(GPtrArray) remainder = draft_finish(draft);
        struct cut cut = {index, remainder->len ? segment_ref(remainder->pdata[0]) : NULL};
        stored_w_replace(writer, segment, cut.remainder);
        g_array_append_val(cuts, cut);
    }
    if (*removed != end)
        thin_out_draft(writer, removed);
    return cuts;
}

void removal_finish(struct working_copy *working, GArray *cuts)
{
    for (uint32_t i = cuts ? cuts->len : 0; i-- > 0;) {
        struct cut *cut = &g_array_index(cuts, struct cut, i);
        working_copy_shrink_segment(working, cut->index, g_steal_pointer(&cut->remainder));
    }
}

void removal_give_space_back(struct writer *writer)
{
    g_clear_pointer(&writer->episodes->keys, key_index_free);
    sql_give_space_back(&writer->sql);
    /* The episodes are gone either way. */
    (void)sql_finish(&writer->sql, NULL);
}
