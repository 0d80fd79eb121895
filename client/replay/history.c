#include "client/replay/history.h"

#include "client/import/import.h"

static bool start_with_map(PrivateDaemon *daemon, SiteMap *map, GError **error)
{
    if (!private_daemon_start(daemon, error))
        return false;
    g_autoptr(Response) loaded = map ? send_map(daemon->client, map, false, error) : NULL;
    return !map || loaded;
}

static bool fetch_episodes(Replay *replay, EnadClient *client, GError **error)
{
    Enad__V1__ListEpisodesRequest query = ENAD__V1__LIST_EPISODES_REQUEST__INIT;
    query.page_size = MAX_PAGE_SIZE;
    do {
        Response *page = call_daemon(client, REQUEST(LIST_EPISODES, list_episodes, &query), error);
        if (!page)
            return false;
        g_ptr_array_add(replay->pages, page);
        for (size_t i = 0; i < page->list_episodes->n_episodes; i++)
            g_ptr_array_add(replay->episodes, page->list_episodes->episodes[i]);
        query.page_token = page->list_episodes->next_page_token;
    } while (*query.page_token);
    return true;
}

static int compare_starts(const void *one, const void *other)
{
    return COMPARE((*(Episode *const *)one)->start_time_us,
                   (*(Episode *const *)other)->start_time_us);
}

bool replay_read(Replay *replay, Log *log, const ReplayOptions *options, GError **error)
{
    g_auto(PrivateDaemon) daemon = {0};
    if (!start_with_map(&daemon, options->map, error))
        return false;
    g_auto(Import) import;
    size_t added = 0;
    if (!import_prepare(&import, log, daemon.client, error) ||
        !spool_send(import.spool, daemon.client, log, &added, error) ||
        !fetch_episodes(replay, daemon.client, error))
        return false;
    /* The sort is stable, so a log without dates keeps its order. */
    g_ptr_array_sort(replay->episodes, compare_starts);
    return true;
}

bool start_learner(PrivateDaemon *daemon, const Replay *replay, const Log *log,
                   const ReplayOptions *options, GError **error)
{
    if (!start_with_map(daemon, options->map, error))
        return false;
    g_autoptr(Spool) spool = spool_new(error);
    if (!spool)
        return false;
    int64_t last_start = INT64_MIN;
    for (size_t i = 0; i < replay->learnt_episodes; i++) {
        Episode episode = *(Episode *)replay->episodes->pdata[i];
        /* Equal starts would be ordered by their random IDs, and the report would vary. */
        last_start = episode.start_time_us = MAX(episode.start_time_us, last_start + 1);
        if (!spool_add(spool, episode_copy(&episode), error))
            return false;
    }
    size_t added = 0;
    return spool_send(spool, daemon->client, log, &added, error);
}
