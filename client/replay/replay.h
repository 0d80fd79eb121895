/* Learns from the earlier episodes of a log, and plans the trips of the later ones. */
#pragma once

#include "client/import/log/log.h"
#include "client/replay/scores.h"

typedef struct {
    /* The share of the episodes to learn from. */
    double learn_share;
    size_t max_disagreements;
    /* Each plan prefers the tags of its trip. */
    gboolean prefer_tags;
    /* Either may be NULL. */
    SiteMap *map;
    char *vehicle_type;
} ReplayOptions;

/* The trips along one route, for which enad has another plan or none. */
typedef struct {
    const Trip *example;
    size_t trips;
    size_t timed_trips;
    double driven_seconds_sum;
    Plan plan;
    /* The baselines that took the driven route. */
    bool agrees[ROUTER_COUNT];
    /* The explanation of enad's choice at the node where the routes part. */
    Response *explanation;
} Disagreement;

typedef struct {
    /* In the order of their start. They belong to the pages. */
    GPtrArray *episodes;
    GPtrArray *pages;
    size_t learnt_episodes;
    GPtrArray *trips;
    bool predicts_time;
    Scores scores;
    /* The largest first. */
    GPtrArray *disagreements;
} Replay;

void replay_init(Replay *replay);
void replay_clear(Replay *replay);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replay, replay_clear)

/* Reads the log exactly as import would. Bad rows are reported through the log. */
bool replay_read(Replay *replay, Log *log, const ReplayOptions *options, GError **error);
/* The log only gets the progress. */
bool replay_run(Replay *replay, const Log *log, const ReplayOptions *options, GError **error);
