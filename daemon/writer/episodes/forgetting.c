#include "daemon/writer/episodes/forgetting.h"

#include "daemon/memory/selection.h"
#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/episodes/imports.h"
#include "daemon/writer/episodes/removal.h"
#include "proto/contract.h"
#include "storage/sharing/imprint_tables.h"

bool forgetting_remove(struct writer *writer, const GArray *sequences, enum motive motive,
                       GError **error)
{
    transaction_begin(writer);
    if (motive == MOTIVE_FRESH_START) {
        forgotten_table_clear(&writer->sql);
        writer_announce(writer, (struct edit){.kind = EDIT_FORGET_WAITING});
    }
    FOR_EACH_ELEMENT (uint64_t, sequence, sequences) {
        struct edit edit = {EDIT_FORGET, .sequence = *sequence};
        struct pool scratch = {0};
        if (motive == MOTIVE_REQUEST)
            edit.run = imports_note_forgotten(writer, *sequence, &scratch);
        writer_announce(writer, edit);
        pool_clear(&scratch);
    }
    removal_add(writer, (const uint64_t *)sequences->data, sequences->len);
    return transaction_commit(writer, error);
}

/* Takes the dates out of the selection. */
static GArray *find_chosen(struct writer *writer, const Enad__V1__ForgetEpisodesRequest *request,
                           struct selection *selection)
{
    const struct memory *memory = writer->memory;
    g_autoptr(GArray) named = sequences_new();
    for (size_t i = 0; i < request->n_episode_ids; i++)
        g_array_append_vals(named, &(uint64_t){episodes_find_id(writer, request->episode_ids[i])},
                            1);
    sequences_make_set(named);
    GArray *chosen = sequences_new();
    struct window dates = selection_take_dates(selection);
    for (uint32_t i = 0; i < memory->segments->len; i++) {
        const struct segment *segment = memory->segments->pdata[i];
        g_autoptr(GArray) indexes = named->len ? segment_find_all(segment, named) : NULL;
        for (uint32_t j = 0; j < (indexes ? indexes->len : segment->episode_count); j++) {
            struct episode episode = {segment, indexes ? g_array_index(indexes, uint32_t, j) : j};
            if (!episode_is_forgotten(episode) &&
                window_holds(dates, episode_stated_start(episode)) &&
                selection_depth(selection, episode))
                g_array_append_vals(chosen, &(uint64_t){episode_get(episode, COLUMN_SEQUENCE)}, 1);
        }
    }
    return chosen;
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
    struct selection selection;
    selection_init(&selection, memory, context, NULL, pool);
    bool filters = request->n_episode_ids || selection_is_hard(&selection) ||
                   selection_limits_time(&selection);
    if (!filters && !request->everything)
        return FAIL(error, INVALID_ARGUMENT,
                    "there is no filter: set `everything` to forget all episodes");
    response->unknown_tags =
        selection_unknown_tags(memory, context, NULL, pool, &response->n_unknown_tags);
    g_autoptr(GArray) chosen = find_chosen(writer, request, &selection);
    response->forgotten = chosen->len + (filters ? 0 : waiting_table_count_episodes(&writer->sql));
    return request->dry_run ||
           (response->forgotten == 0 && (filters || forgotten_table_is_empty(&writer->sql))) ||
           forgetting_remove(writer, chosen, filters ? MOTIVE_REQUEST : MOTIVE_FRESH_START, error);
}
