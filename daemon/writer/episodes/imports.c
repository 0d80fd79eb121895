#include "daemon/writer/episodes/imports.h"

#include "daemon/writer/episodes/comparison.h"
#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/episodes/removal.h"

struct forgotten_run imports_note_forgotten(struct writer *writer, uint64_t sequence)
{
    struct pool scratch = {0};
    struct forgotten_run run = {0};
    const Enad__V1__Episode *episode = episodes_read(writer, sequence, &scratch);
    if (episode) {
        size_t steps = episode_step_count(episode);
        run = (struct forgotten_run){comparison_identity(episode), steps,
                                     comparison_digest_beginning(episode, steps)};
        forgotten_table_insert(&writer->sql, run);
    }
    pool_clear(&scratch);
    return run;
}

bool imports_is_forgotten(struct writer *writer, const Enad__V1__Episode *episode)
{
    g_autoptr(Rows) rows = forgotten_table_rows(&writer->sql, comparison_identity(episode));
    for (struct forgotten_run run; forgotten_table_next(&writer->sql, rows, &run);)
        if (run.steps <= episode_step_count(episode) &&
            run.digest == comparison_digest_beginning(episode, run.steps))
            return true;
    return false;
}

void imports_withdraw(struct writer *writer, const uint64_t *ids, size_t count, const char *author)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t sequence = episodes_find_id(writer, ids[i]);
        if (!sequence || (author && !episode_table_has_author(&writer->sql, sequence, author)))
            continue;
        writer_announce(writer, (struct edit){EDIT_FORGET, .sequence = sequence});
        removal_add(writer, &sequence, 1);
    }
}

void imports_list_unfinished(struct writer *writer, struct pool *pool,
                             Enad__V1__ListEpisodesResponse *response)
{
    response->unfinished_lines = POOL_ARRAY(pool, Enad__V1__UnfinishedLine *, MAX_PAGE_SIZE);
    g_autoptr(Rows) rows = unfinished_table_rows(&writer->sql, MAX_PAGE_SIZE);
    for (struct unfinished_record record; unfinished_table_next(&writer->sql, rows, &record);) {
        Enad__V1__UnfinishedLine *line = NEW_MESSAGE(pool, UnfinishedLine, unfinished_line);
        line->log_bytes = record.log_bytes;
        line->digest = record.digest;
        line->episode_id = record.episode_id;
        response->unfinished_lines[response->n_unfinished_lines++] = line;
    }
}
