#include "client/import/import.h"

/* Fetches what the log's poses, if it has any, will need. */
static bool fetch_site(Import *import, GError **error)
{
    Log *log = import->log;
    if (log->shape != SHAPE_POSES && log->shape != SHAPE_EPISODES)
        return true;
    bool needs_map = log->shape == SHAPE_POSES && !log->options->poses.as_trajectories;
    Enad__V1__GetMapRequest map = ENAD__V1__GET_MAP_REQUEST__INIT;
    Enad__V1__GetArenaRequest arena = ENAD__V1__GET_ARENA_REQUEST__INIT;
    g_autoptr(GError) failure = NULL;
    import->site = call_daemon(import->client,
                               needs_map ? REQUEST(GET_MAP, get_map, &map)
                                         : REQUEST(GET_ARENA, get_arena, &arena),
                               &failure);
    if (failure && failure->code != ENAD__V1__ERROR_CODE__ERROR_CODE_NOT_FOUND) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (import->site && needs_map)
        log->map = import->site->get_map->map;
    else if (import->site)
        log->arena = import->site->get_arena->arena->bounds;
    return log->arena || !log->options->poses.as_trajectories ||
           FAIL(error, INVALID_ARGUMENT, "--trajectories needs an arena: define one first");
}

bool import_prepare(Import *import, Log *log, EnadClient *client, GError **error)
{
    *import = (Import){.log = log, .client = client};
    g_autoptr(Response) status = fetch_status(client, error);
    if (!status)
        return false;
    import->daemon_is_empty = status->get_status->episodes == 0;
    import->spool = spool_new(error);
    if (!import->spool || !fetch_site(import, error))
        return false;
    return log->shape == SHAPE_EPISODES ? merge_episode_rows(import, error)
                                        : merge_step_rows(import, error);
}

void import_clear(Import *import)
{
    g_clear_pointer(&import->spool, spool_free);
    g_clear_pointer(&import->site, enad_response_free);
}

bool import_add(Import *import, OwnedEpisode *episode, GError **error)
{
    import->counts.new_episodes++;
    import->counts.new_steps += episode_step_count(&episode->episode);
    return spool_add(import->spool, episode, error);
}

void import_weigh_agreement(const Import *import, const Agreement *agreement, bool is_same_log)
{
    if (agreement->same == 0 || (is_same_log && import->log->options->source))
        return;
    log_note(import->log,
             is_same_log ? "it has no dates and begins like a stored log, so it is taken for that "
                           "log; if it is another, give it a --source"
                         : "it has no dates and agrees with a stored log only in part, so it is "
                           "taken for another log, and the runs that agree count for both");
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
