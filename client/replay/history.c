#include "client/replay/history.h"

#include "client/import/import.h"
#include "client/replay/clock.h"

typedef struct {
    int64_t end_us;
    const Episode *episode;
} Run;

bool start_with_map(PrivateDaemon *daemon, SiteMap *map, GError **error)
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

bool replay_read(Replay *replay, Log *log, const ReplayOptions *options, GError **error)
{
    g_auto(PrivateDaemon) daemon = {0};
    if (!start_with_map(&daemon, options->map, error))
        return false;
    g_auto(Import) import;
    size_t added = 0;
    int64_t began_us = g_get_real_time();
    if (!import_prepare(&import, log, daemon.client, error) ||
        !spool_send(import.spool, daemon.client, log, &added, error) ||
        !fetch_episodes(replay, daemon.client, error))
        return false;
    put_runs_in_order(replay->episodes, began_us, g_get_real_time());
    return true;
}

static int compare_ends(const void *one, const void *other)
{
    return COMPARE(((const Run *)one)->end_us, ((const Run *)other)->end_us);
}

History *history_new(const GPtrArray *episodes, EnadClient *client, Roads *roads)
{
    History *history = g_new(History, 1);
    *history = (History){client, roads, .runs = g_array_new(false, false, sizeof(Run))};
    for (unsigned i = 0; i < episodes->len; i++) {
        Run run = {run_end_us(episodes->pdata[i]), episodes->pdata[i]};
        g_array_append_val(history->runs, run);
    }
    g_array_sort(history->runs, compare_ends);
    return history;
}

void history_free(History *history)
{
    g_array_unref(history->runs);
    g_free(history);
}

bool history_advance(History *history, int64_t time_us, const Log *log, GError **error)
{
    g_autoptr(Spool) spool = spool_new(error);
    if (!spool)
        return false;
    for (; history->learnt < history->runs->len; history->learnt++) {
        const Run *run = &g_array_index(history->runs, Run, history->learnt);
        if (run->end_us > time_us)
            break;
        roads_learn(history->roads, run->episode);
        if (!spool_add(spool, episode_copy(run->episode), error))
            return false;
    }
    size_t added = 0;
    return spool_send(spool, history->client, log, &added, error);
}
