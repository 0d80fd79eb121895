#include "client/replay/history.h"

#include "client/import/store/spool.h"
#include "client/replay/clock.h"

typedef struct {
    int64_t end_us;
    const Episode *episode;
} Run;

bool start_with_map(PrivateDaemon *daemon, SiteMap *map, GError **error)
{
    if (!private_daemon_start(daemon, error))
        return false;
    g_autoptr(Response) loaded = map ? send_map(daemon->client, map, error) : NULL;
    return !map || loaded;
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
