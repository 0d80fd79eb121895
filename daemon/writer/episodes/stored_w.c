#include "daemon/writer/episodes/stored_w.h"

#include "daemon/writer/episodes/episodes.h"
#include "proto/contract.h"
#include "storage/checksum.h"

static uint64_t columns_checksum(GBytes *bytes)
{
    return checksum(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0);
}

/* Reads straight into the memory where the bytes will stay. */
static GBytes *read_columns(struct sql *sql, int64_t first_sequence)
{
    sqlite3_blob *blob = NULL;
    if (!sql_check(sql, sqlite3_blob_open(sql->connection, "main", "w_segments", "columns",
                                          first_sequence, false, &blob)))
        return NULL;
    int length = sqlite3_blob_bytes(blob);
    void *bytes = packed_allocate((size_t)length);
    sql_check(sql, sqlite3_blob_read(blob, bytes, length, 0));
    sqlite3_blob_close(blob);
    return g_bytes_new_take(bytes, (size_t)length);
}

static bool fits_catalog(const struct segment *segment, struct catalog_sizes sizes)
{
    const struct packed *moves = &segment->columns[COLUMN_INDEXED_MOVE];
    uint64_t last_annotation = 0;
    for (uint32_t i = 0; i < segment->episode_count; i++)
        last_annotation = MAX(last_annotation, segment_get(segment, COLUMN_ANNOTATION, i));
    return moves->count > 0 && packed_get(moves, moves->count - 1) < sizes.of[TABLE_MOVES] &&
           last_annotation < sizes.of[TABLE_ANNOTATIONS];
}

static void refuse_segment(struct sql *sql)
{
    if (sql->failure)
        return;
    sql->cause = SQLITE_CORRUPT;
    (void)FAIL(&sql->failure, STORAGE,
               "the stored W is damaged: with enad stopped, have it rebuilt with sqlite3 FILE "
               "'DELETE FROM w_segments', or restore a backup");
}

/* The row is that of the segment after `w_sequence`. */
static struct segment *read_segment(struct writer *writer, Rows *rows)
{
    struct sql *sql = &writer->sql;
    g_autoptr(GBytes) bytes = read_columns(sql, sqlite3_column_int64(rows, 0));
    if (sql->failure)
        return NULL;
    bool intact = columns_checksum(bytes) == (uint64_t)sqlite3_column_int64(rows, 1);
    struct segment *segment = intact ? segment_open(g_bytes_ref(bytes)) : NULL;
    if (segment && fits_catalog(segment, catalog_sizes(writer->working.catalog)) &&
        segment_first_sequence(segment) > writer->w_sequence) {
        writer->w_sequence = segment_last_sequence(segment);
        return segment;
    }
    refuse_segment(sql);
    g_clear_pointer(&segment, segment_unref);
    return NULL;
}

/* Returns the number of episodes that the stored segments cover. */
static uint64_t visit_segments(struct writer *writer,
                               void (*visit)(struct writer *writer, struct segment *segment))
{
    struct sql *sql = &writer->sql;
    g_autoptr(Rows) rows =
        SQL_QUERY(sql, "SELECT first_sequence, checksum FROM w_segments ORDER BY first_sequence");
    uint64_t episodes = 0;
    for (struct segment *segment; sql_next(sql, rows) && (segment = read_segment(writer, rows));) {
        episodes += segment->episode_count;
        visit(writer, segment);
        segment_unref(segment);
    }
    return episodes;
}

static void keep_segment(struct writer *writer, struct segment *segment)
{
    segment->stored = true;
    working_copy_add_segment(&writer->working, segment);
}

uint64_t stored_w_load(struct writer *writer)
{
    uint64_t covered = visit_segments(writer, keep_segment);
    writer->episodes_replayed = episodes_replay(writer, writer->w_sequence);
    return covered + writer->episodes_replayed;
}

static void compare_with_episodes(struct writer *writer, struct segment *segment)
{
    g_autoptr(GPtrArray) rebuilt = episodes_rebuild(writer, segment);
    if (rebuilt->len != 1 ||
        !g_bytes_equal(((struct segment *)rebuilt->pdata[0])->bytes, segment->bytes))
        sql_damaged(&writer->sql, "the episodes do not match the stored W");
}

uint64_t stored_w_check(struct writer *writer)
{
    uint64_t covered = visit_segments(writer, compare_with_episodes);
    return covered + episodes_replay(writer, writer->w_sequence);
}

static void insert_segment(struct sql *sql, const struct segment *segment)
{
    GBytes *bytes = segment->bytes;
    SQL_RUN(sql, "INSERT INTO w_segments VALUES (?, ?, ?, ?)",
            SQL_INT(segment_first_sequence(segment)), SQL_INT(segment_last_sequence(segment)),
            SQL_INT(columns_checksum(bytes)),
            SQL_BLOB(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)));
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
    writer->w_sequence = stored ? segment_last_sequence(segments->pdata[stored - 1]) : 0;
    SQL_RUN(&writer->sql, "DELETE FROM w_segments WHERE first_sequence > ?",
            SQL_INT(writer->w_sequence));
}

void stored_w_replace(struct writer *writer, const struct segment *segment,
                      struct segment *remainder)
{
    if (!segment->stored)
        return;
    SQL_RUN(&writer->sql, "DELETE FROM w_segments WHERE first_sequence = ?",
            SQL_INT(segment_first_sequence(segment)));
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

    writer_begin(writer);
    stored_w_drop_outdated(writer);
    for (uint32_t i = begin; i < end; i++)
        insert_segment(&writer->sql, segments[i]);
    if (!writer_commit(writer, error))
        return false;
    for (uint32_t i = begin; i < end; i++)
        segments[i]->stored = true;
    writer->w_sequence = segment_last_sequence(segments[end - 1]);
    return true;
}
