#include "client/import/import.h"

bool import_prepare(Import *import, Log *log, EnadClient *client, GError **error)
{
    *import = (Import){.log = log, .client = client};
    g_autoptr(Response) status = fetch_status(client, error);
    if (!status)
        return false;
    import->daemon_is_empty = status->get_status->episodes == 0;
    import->spool = spool_new(error);
    if (!import->spool)
        return false;
    return log->shape == SHAPE_EPISODES ? merge_episode_rows(import, error)
                                        : merge_step_rows(import, error);
}

void import_clear(Import *import)
{
    g_clear_pointer(&import->spool, spool_free);
}

bool import_add(Import *import, OwnedEpisode *episode, GError **error)
{
    import->counts.new_episodes++;
    import->counts.new_steps += episode_step_count(&episode->episode);
    return spool_add(import->spool, episode, error);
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
