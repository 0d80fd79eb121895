/* The trips for which enad has another plan than the driven one, or none. */
#pragma once

#include "client/replay/scores.h"

/* The trips that share both routes. */
typedef struct {
    /* The first of them. */
    const Trip *example;
    /* NULL if enad has no route. */
    GPtrArray *planned;
    /* The baselines that took the driven route every time. */
    bool agrees[ROUTER_COUNT];
    size_t trips;
    double planned_seconds_sum;
    size_t timed_trips;
    double driven_seconds_sum;
    /* enad's route, and the driven one. */
    Matchup judged;
    /* enad's dry run for the example, from the node where the routes part. */
    Response *explanation;
} Disagreement;

typedef struct {
    GPtrArray *list;
    /* By the bytes of the driven route, and of enad's. */
    GHashTable *by_routes;
} Disagreements;

void disagreements_init(Disagreements *disagreements);
void disagreements_clear(Disagreements *disagreements);
/* NULL if enad took the driven route. */
Disagreement *disagreements_add(Disagreements *disagreements, const Contest *contest);
/* Leaves the largest in the list, largest first. */
void disagreements_keep_largest(Disagreements *disagreements, size_t count);

/* The index, on the driven route, of the node where the routes part. */
unsigned disagreement_fork(const Disagreement *disagreement);
