/* What the daemon has learnt about edges, and the files in which another router can use it. */
#pragma once

#include <stdio.h>

#include "client/maps/site.h"

typedef Enad__V1__EdgeEstimate EdgeEstimate;

typedef struct {
    /* The daemon's map, or NULL. */
    const SiteMap *map;
    /* EdgeEstimates, which belong to the pages. */
    GPtrArray *edges;
    GPtrArray *pages;
    Response *map_reply;
} LearntTimes;

bool fetch_learnt_times(LearntTimes *times, EnadClient *client, Enad__V1__Context *context,
                        GError **error);
void learnt_times_clear(LearntTimes *times);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LearntTimes, learnt_times_clear)

/* For each edge of the graph its estimate, or NULL. The graph need not be the daemon's map. */
const EdgeEstimate **match_estimates(const LearntTimes *times, const SiteMap *graph);

typedef struct {
    size_t edges;
    size_t timed;
    /* Closed to the vehicle, which a Nav2 graph cannot say. */
    size_t left_out;
    /* Timed, but with a cost that Nav2 does not let a scorer override. */
    size_t fixed_cost;
    /* In a new Nav2 graph, which lays them over each other. */
    size_t floors;
    /* The routing costs that an openTCS model had, and that are now other ones. */
    size_t replaced_costs;
} ExportCounts;

typedef struct {
    /* Also write times that are only guessed from the map. */
    gboolean with_estimates;
    char *vehicle_type;
    char *floor;
} ExportOptions;

void write_times_csv(const LearntTimes *times, FILE *file, ExportCounts *counts);

/* Writes the graph's source with the times added, or else a new file from its nodes and edges. */
bool write_times_nav2(const LearntTimes *times, const SiteMap *graph, const ExportOptions *options,
                      FILE *file, ExportCounts *counts, GError **error);

/* Writes the graph's source, with a routing cost for each way along each path. */
bool write_times_opentcs(const LearntTimes *times, const SiteMap *graph,
                         const ExportOptions *options, FILE *file, ExportCounts *counts,
                         GError **error);
