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

static const char *cause_of_no_steps(const Log *log)
{
    if (log->rows == 0)
        return "no row follows the line that was taken for its header";
    if (log->shape == SHAPE_EPISODES)
        return "no row lists more than one node";
    if (log->shape == SHAPE_POSES && !log->options->poses.as_trajectories)
        return "no run goes from one place to the next; check the unit of x and y, and --gap";
    return "no two rows are of one robot and run, and within --gap of each other";
}

bool import_prepare(Import *import, Log *log, EnadClient *client, GError **error)
{
    *import = (Import){.log = log,
                       .client = client,
                       .withdrawn = g_array_new(false, false, sizeof(uint64_t)),
                       .unfinished = g_hash_table_new(NULL, NULL),
                       .renamed = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(Response) status = fetch_status(client, error);
    if (!status)
        return false;
    import->daemon_is_empty = status->get_status->episodes == 0;
    import->spool = spool_new(error);
    if (!import->spool || !fetch_site(import, error) ||
        !find_outgrown_episodes(client, log->text, import->withdrawn, import->unfinished, error))
        return false;
    import->spool->settings.dry_run = log->options->dry_run;
    import->spool->settings.skip_forgotten = !log->options->restore_forgotten;
    if (!(log->shape == SHAPE_EPISODES ? merge_episode_rows : merge_step_rows)(import, error))
        return false;
    if (!log->bad_rows && !import->counts.new_steps && !import->counts.known_steps &&
        !import->spool->skipped)
        log_note(log, "it gives no steps: %s", cause_of_no_steps(log));
    return true;
}

void import_clear(Import *import)
{
    g_clear_pointer(&import->spool, spool_free);
    g_clear_pointer(&import->withdrawn, g_array_unref);
    g_clear_pointer(&import->unfinished, g_hash_table_unref);
    g_clear_pointer(&import->renamed, g_ptr_array_unref);
    g_clear_pointer(&import->site, enad_response_free);
}
