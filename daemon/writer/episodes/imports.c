#include "daemon/writer/episodes/imports.h"

#include <inttypes.h>

#include "daemon/writer/episodes/comparison.h"
#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/episodes/removal.h"
#include "proto/dated_steps.h"

enum {
    PAGE_DIGEST_BYTES = 1 << 20
};

static Enad__V1__ForgottenSteps *describe_steps(const Enad__V1__Episode *episode, struct pool *pool)
{
    uint64_t owner = 0;
    int64_t span = 0;
    if (!read_stamp(episode->key, &owner, &span))
        return NULL;
    Enad__V1__ForgottenSteps *steps = NEW_MESSAGE(pool, ForgottenSteps, forgotten_steps);
    steps->owner = owner;
    steps->first_us = episode->start_time_us;
    steps->last_us = episode->start_time_us + span;
    steps->digests = comparison_digest_steps(episode, pool);
    return steps;
}

void imports_keep_out(struct writer *writer, uint64_t id, struct forgotten_run run)
{
    forgotten_table_insert(&writer->sql, run);
    uint64_t of_id = comparison_identity("", id);
    if (of_id != run.identity)
        forgotten_table_insert(&writer->sql, (struct forgotten_run){.identity = of_id});
}

struct forgotten_run imports_note_forgotten(struct writer *writer, uint64_t sequence,
                                            struct pool *pool)
{
    const Enad__V1__Episode *episode = episodes_read(writer, sequence, pool);
    if (!episode)
        return (struct forgotten_run){0};
    size_t steps = episode_step_count(episode);
    struct forgotten_run run = {comparison_identity(episode->key, episode->id), steps,
                                comparison_digest_beginning(episode, steps),
                                describe_steps(episode, pool)};
    imports_keep_out(writer, episode->id, run);
    return run;
}

static bool is_forgotten_id(struct writer *writer, uint64_t id)
{
    g_autoptr(Rows) rows = forgotten_table_rows(&writer->sql, comparison_identity("", id));
    return forgotten_table_next(&writer->sql, rows, &(struct forgotten_run){0});
}

bool imports_is_forgotten(struct writer *writer, const Enad__V1__Episode *episode)
{
    /* An export may have other names than were stored, so its steps prove nothing. */
    if (episode->id && is_forgotten_id(writer, episode->id))
        return true;
    g_autoptr(Rows) rows =
        forgotten_table_rows(&writer->sql, comparison_identity(episode->key, episode->id));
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

void imports_list_forgotten(struct writer *writer, const Enad__V1__Context *context,
                            uint64_t first_id, struct pool *pool,
                            Enad__V1__ListEpisodesResponse *response)
{
    response->forgotten_steps = POOL_ARRAY(pool, Enad__V1__ForgottenSteps *, MAX_PAGE_SIZE);
    g_autoptr(Rows) rows = forgotten_steps_rows(
        &writer->sql, context && context->since_us ? context->since_us : INT64_MIN,
        context && context->before_us ? context->before_us : INT64_MAX, first_id);
    size_t bytes = 0;
    uint64_t id = 0;
    for (Enad__V1__ForgottenSteps row; forgotten_steps_next(&writer->sql, rows, &id, &row);) {
        if (response->n_forgotten_steps == MAX_PAGE_SIZE || bytes >= PAGE_DIGEST_BYTES) {
            response->next_page_token = pool_printf(pool, "%" PRIu64, id);
            return;
        }
        Enad__V1__ForgottenSteps *steps = NEW_MESSAGE(pool, ForgottenSteps, forgotten_steps);
        *steps = row;
        steps->digests.data =
            memcpy(POOL_ARRAY(pool, uint8_t, row.digests.len), row.digests.data, row.digests.len);
        bytes += row.digests.len;
        response->forgotten_steps[response->n_forgotten_steps++] = steps;
    }
}
