/* Follows VDA 5050 vehicles from state to state, and gathers their steps into runs. */
#pragma once

#include "client/import/log/time_tags.h"
#include "client/vda5050/hindrance.h"
#include "client/vda5050/step_clock.h"
#include "client/vda5050/vehicle_run.h"
#include "client/vda5050/whereabouts.h"

typedef struct {
    char **tags;
    char **tag_fields;
    const TimeTags *time_tags;
    char *source;
    char **hold_actions;
    /* May be NULL. */
    const SiteMap *map;
    gboolean names_actions_by_edge;
    /* A run ends when it has had no step for this long, by the messages' times or by the clock. */
    int64_t idle_micros;
} FleetOptions;

typedef struct {
    const FleetOptions *options;
    GHashTable *vehicles;
    KnownPlaces places;
    ActionTypes action_types;
    /* Where finished VehicleRuns go. */
    GQueue *finished;
    /* Messages no newer than one before them. */
    size_t repeats;
    /* Changes of node for which the way is not known. */
    size_t gaps;
    size_t steps;
    /* Kept up to date until the first step. */
    Hindrance hindrance;
} Fleet;

void fleet_init(Fleet *fleet, const FleetOptions *options, GQueue *finished);
void fleet_clear(Fleet *fleet);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fleet, fleet_clear)

/* Takes the state. Fails, and ignores it, if it gives a tag that cannot be stored. */
bool fleet_observe(Fleet *fleet, VdaState *state, GError **error);

void fleet_finish_idle_runs(Fleet *fleet);
void fleet_finish_all_runs(Fleet *fleet);
