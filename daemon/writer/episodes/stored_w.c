#include "daemon/writer/episodes/stored_w.h"

#include "daemon/base/scratch.h"
#include "daemon/writer/episodes/episodes.h"
#include "storage/segment_table.h"

static bool fits_catalog(const struct segment *segment, struct catalog_sizes sizes)
{
    const struct packed *moves = &segment->columns[COLUMN_INDEXED_MOVE];
    uint64_t last_annotation = 0;
    for (uint32_t i = 0; i < segment->episode_count; i++)
        last_annotation = MAX(last_annotation, segment_get(segment, COLUMN_ANNOTATION, i));
    return moves->count > 0 && packed_get(moves, moves->count - 1) < sizes.of[TABLE_MOVES] &&
           last_annotation < sizes.of[TABLE_ANNOTATIONS];
}

/* Takes `bytes` over. They must follow the segments read so far. */
static struct segment *open_segment(struct writer *writer, GBytes *bytes)
{
    struct segment *segment = segment_open(bytes);
    if (segment && fits_catalog(segment, catalog_sizes(writer->working.catalog)) &&
        segment_first_sequence(segment) > writer->episodes->last_in_stored_w) {
        writer->episodes->last_in_stored_w = segment_last_sequence(segment);
        return segment;
    }
    segment_table_damaged(&writer->sql);
    g_clear_pointer(&segment, segment_unref);
    return NULL;
}

/* `gaps` are the indexes of those of its episodes that have been forgotten. */
typedef void visit_fn(struct writer *writer, struct segment *segment, struct ids gaps);

/* Returns the number of episodes that the stored segments cover. */
static uint64_t visit_segments(struct writer *writer, const GArray *forgotten, visit_fn *visit)
{
    struct sql *sql = &writer->sql;
    g_autoptr(Rows) rows = segment_table_rows(sql);
    uint64_t episodes = 0;
    struct segment *segment;
    for (GBytes *bytes;
         (bytes = segment_table_next(sql, rows)) && (segment = open_segment(writer, bytes));) {
        g_autoptr(GArray) gaps = segment_find_all(segment, forgotten);
        episodes += segment->episode_count - gaps->len;
        visit(writer, segment, ids_of(gaps));
        segment_unref(segment);
    }
    return episodes;
}

static void keep_segment(struct writer *writer, struct segment *segment,
                         G_GNUC_UNUSED struct ids gaps)
{
    segment->stored = true;
    working_copy_add_segment(&writer->working, segment);
}

uint64_t stored_w_load(struct writer *writer)
{
    g_autoptr(GArray) forgotten = sequences_new();
    gap_table_list(&writer->sql, forgotten);
    uint64_t covered = visit_segments(writer, forgotten, keep_segment);
    if (forgotten->len)
        working_copy_forget(&writer->working, forgotten);
    writer->episodes->replayed = episodes_replay(writer, writer->episodes->last_in_stored_w);
    return covered + writer->episodes->replayed;
}

static void compare_with_episodes(struct writer *writer, struct segment *segment, struct ids gaps)
{
    struct segment *marked = segment_forget(segment, gaps);
    struct segment *rest = gaps.count ? draft_remainder(marked) : segment_ref(segment);
    segment_unref(marked);
    if (!rest)
        return;
    g_autoptr(GPtrArray) rebuilt = episodes_rebuild(writer, rest);
    if (rebuilt->len != 1 ||
        !g_bytes_equal(((struct segment *)rebuilt->pdata[0])->bytes, rest->bytes))
        sql_damaged(&writer->sql, "the episodes do not match the stored W");
    segment_unref(rest);
}

static void check_segment(struct writer *writer, struct segment *segment, struct ids gaps)
{
    scratch_reserve(draft_bytes_for(segment));
    compare_with_episodes(writer, segment, gaps);
    scratch_release(draft_bytes_for(segment));
}

uint64_t stored_w_check(struct writer *writer)
{
    g_autoptr(GArray) forgotten = sequences_new();
    gap_table_list(&writer->sql, forgotten);
    uint64_t covered = visit_segments(writer, forgotten, check_segment);
    return covered + episodes_replay(writer, writer->episodes->last_in_stored_w);
}

static void insert_segment(struct sql *sql, const struct segment *segment)
{
    segment_table_insert(sql, segment_first_sequence(segment), segment_last_sequence(segment),
                         segment->bytes);
}

/* The stored segments always come first. */
static uint32_t count_stored(const GPtrArray *segments)
{
    uint32_t count = 0;
    while (count < segments->len && ((const struct segment *)segments->pdata[count])->stored)
        count++;
    return count;
}

void stored_w_drop_outdated(struct writer *writer)
{
    const GPtrArray *segments = writer->working.segments;
    uint32_t stored = count_stored(segments);
    writer->episodes->last_in_stored_w =
        stored ? segment_last_sequence(segments->pdata[stored - 1]) : 0;
    segment_table_delete(&writer->sql, writer->episodes->last_in_stored_w + 1, INT64_MAX);
}

void stored_w_replace(struct writer *writer, const struct segment *segment,
                      struct segment *remainder)
{
    if (!segment->stored)
        return;
    uint64_t first = segment_first_sequence(segment);
    segment_table_delete(&writer->sql, first, first);
    if (remainder) {
        insert_segment(&writer->sql, remainder);
        remainder->stored = true;
    }
}

bool stored_w_save(struct writer *writer, bool all, GError **error)
{
    struct segment **segments = (struct segment **)writer->working.segments->pdata;
    uint32_t begin = count_stored(writer->working.segments);
    uint32_t end = writer->working.segments->len;
    while (!all && end > 0 && !segment_is_full(segments[end - 1]))
        end--;
    if (begin >= end)
        return true;

    transaction_begin(writer);
    stored_w_drop_outdated(writer);
    for (uint32_t i = begin; i < end; i++)
        insert_segment(&writer->sql, segments[i]);
    if (!transaction_commit(writer, error))
        return false;
    for (uint32_t i = begin; i < end; i++)
        segments[i]->stored = true;
    writer->episodes->last_in_stored_w = segment_last_sequence(segments[end - 1]);
    return true;
}
