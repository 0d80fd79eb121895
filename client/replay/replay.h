/* Goes through a log in time. Each router plans a trip from the runs that ended before it. */
#pragma once

#include "client/import/log/log.h"
#include "client/replay/arrivals.h"
#include "client/replay/disagreements.h"

typedef struct {
    /* The share of the episodes whose trips are not planned. */
    double learn_share;
    /* 0 chooses by the size of the site. */
    unsigned max_trips;
    size_t max_disagreements;
    /* Each plan prefers the tags of its trip. */
    gboolean prefer_tags;
    /* Either may be NULL. */
    SiteMap *map;
    char *vehicle_type;
} ReplayOptions;

typedef struct {
    /* In the order of their start. They belong to the pages. */
    GPtrArray *episodes;
    GPtrArray *pages;
    size_t learnt_episodes;
    /* How many trips the other episodes have, and those of them that are planned. */
    size_t later_trips;
    GPtrArray *trips;
    Scores scores;
    Arrivals arrivals;
    Disagreements disagreements;
} Replay;

void replay_init(Replay *replay);
void replay_clear(Replay *replay);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replay, replay_clear)

/* Reads the log exactly as import would. Bad rows are reported through the log. */
bool replay_read(Replay *replay, Log *log, const ReplayOptions *options, GError **error);
/* The log gives the time zone, and gets the progress. */
bool replay_run(Replay *replay, const Log *log, const ReplayOptions *options, GError **error);
