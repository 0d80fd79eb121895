#include "client/import/store/additions.h"

#include <inttypes.h>

/* No key leads from the rest of a log to the whole, and equal steps may be driven again. So this
 * can only be pointed out. */
static bool note_cut_start(const Import *import, const Episode *first, GError **error)
{
    uint64_t id = 0;
    if (!find_stored_beginning(import->client, first, &id, error))
        return false;
    if (id)
        log_note(import->log,
                 "it has no dates and is taken for a new log, but episode %" PRIu64
                 " has its first steps; if it is a stored log whose start was cut off or edited, "
                 "the runs in both count twice",
                 id);
    return true;
}

static void note_look_alikes(Log *log, const Episode *episode)
{
    for (size_t i = 0; log->shape != SHAPE_POSES && i < episode->n_nodes; i++)
        log_note_look_alike(log, ROLE_NODE, episode->nodes[i]);
    /* Otherwise actions are named after nodes. */
    for (size_t i = 0; log->filled & ROLE_BIT(ROLE_ACTION) && i < episode->n_actions; i++)
        log_note_look_alike(log, ROLE_ACTION, episode->actions[i]);
    for (size_t i = 0; i < episode->n_tags; i++)
        log_note_look_alike(log, ROLE_TAGS, episode->tags[i]);
}

bool import_add(Import *import, OwnedEpisode *episode, bool has_last_row, GError **error)
{
    ImportCounts *counts = &import->counts;
    size_t steps = episode_step_count(&episode->episode);
    bool starts_a_new_log = steps && !counts->new_steps && !counts->known_steps &&
                            import->is_known_by_its_start && !import->resembles_a_stored_log &&
                            import->withdrawn->len == 0;
    if (starts_a_new_log && !note_cut_start(import, &episode->episode, error)) {
        g_free(episode);
        return false;
    }
    note_look_alikes(import->log, &episode->episode);
    counts->new_episodes++;
    counts->new_steps += steps;
    if (!has_last_row)
        return spool_add(import->spool, episode, error);
    return spool_add_last(import->spool, episode, unfinished_line_of(import->log->text), error);
}

bool import_weigh_agreement(Import *import, const Agreement *agreement, bool has_labels)
{
    bool is_same_log = !is_another_log(agreement, has_labels);
    import->is_known_by_its_start = !has_labels;
    import->resembles_a_stored_log |= agreement->same > 0;
    if (agreement->same == 0 || (is_same_log && import->log->options->source))
        return is_same_log;
    log_note(import->log,
             is_same_log ? "it has no dates and begins like a stored log, so it is taken for that "
                           "log; if it is another, give it a --source"
                         : "it has no dates and agrees with a stored log only in part, so it is "
                           "taken for another log, and the runs that agree count for both");
    return is_same_log;
}

Digest import_root_digest(const Import *import, bool dated)
{
    const LogOptions *options = import->log->options;
    Digest root = digest_text((Digest){0}, options->source ? options->source : "");
    root = digest_number(digest_number(root, import->log->shape), dated);
    /* A sum, so that the order of the options does not matter. */
    uint64_t tags = 0;
    for (char **tag = options->tags; !dated && tag && *tag; tag++)
        tags += digest_text((Digest){0}, *tag).low;
    return digest_number(root, (int64_t)tags);
}
