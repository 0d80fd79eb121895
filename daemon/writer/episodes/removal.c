#include "daemon/writer/episodes/removal.h"

#include "daemon/writer/episodes/episodes.h"
#include "storage/segment_table.h"
#include "storage/site_tables.h"

enum {
    /* A larger file waits for the tidying, so that the reply does not. */
    SMALL_FILE_BYTES = 16 << 20
};

void removal_add(struct writer *writer, const uint64_t *sequences, size_t count)
{
    for (size_t first = 0, i = 0; i < count; i++) {
        if (i + 1 < count && sequences[i + 1] == sequences[i] + 1)
            continue;
        episode_table_delete(&writer->sql, sequences[first], sequences[i]);
        gap_table_insert(&writer->sql, sequences[first], sequences[i]);
        first = i + 1;
    }
    site_table_add(&writer->sql, COUNTER_EPISODES, -(uint64_t)count);
    if (!writer->transaction.removed)
        writer->transaction.removed = g_array_new(false, false, sizeof(uint64_t));
    g_array_append_vals(writer->transaction.removed, sequences, (guint)count);
    writer->working.version.number++;
}

void removal_finish(struct writer *writer, GArray *sequences)
{
    if (!sequences || sequences->len == 0)
        return;
    sequences_make_set(sequences);
    working_copy_forget(&writer->working, sequences);
    tidying_note_removal(&writer->episodes->tidying, sequences->len, writer->memory->episode_count);
    if (sql_file_bytes(&writer->sql) <= SMALL_FILE_BYTES)
        sql_give_space_back(&writer->sql);
    /* The episodes are gone either way. */
    (void)sql_finish(&writer->sql, NULL);
}
