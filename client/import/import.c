#include "client/import/import.h"

#include "client/import/episode_log/episode_merge.h"
#include "client/import/step_log/step_merge.h"
#include "client/maps/site.h"

/* Fetches what the log's poses, if it has any, will need. */
static bool fetch_site(Import *import, GError **error)
{
    Log *log = import->log;
    if (log->shape == SHAPE_POSES && !log->options->poses.as_trajectories) {
        bool fetched = fetch_map(import->client, &import->site, error);
        log->map = import->site ? import->site->get_map->map : NULL;
        return fetched;
    }
    if (log->shape != SHAPE_POSES && log->shape != SHAPE_EPISODES)
        return true;
    g_autoptr(GError) failure = NULL;
    import->site = fetch_arena(import->client, &failure);
    if (import->site) {
        log->arena = import->site->get_arena->arena->bounds;
    } else if (!g_error_matches(failure, ENAD_ERROR, ENAD__V1__ERROR_CODE__ERROR_CODE_NOT_FOUND)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    return log->arena || !log->options->poses.as_trajectories ||
           FAIL(error, INVALID_ARGUMENT, "--trajectories needs an arena: define one first");
}

bool import_prepare(Import *import, Log *log, EnadClient *client, GError **error)
{
    *import = (Import){
        .log = log, .client = client, .nodes = similar_names_new(), .tags = similar_names_new()};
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
    g_hash_table_unref(import->nodes);
    g_hash_table_unref(import->tags);
    g_clear_pointer(&import->spool, spool_free);
    g_clear_pointer(&import->site, enad_response_free);
}
