/* How the routers' plans compare with what was driven, and with each other. Agreement and errors
 * are measured on the trips that every router plans, so that none gains by giving up. */
#pragma once

#include "client/replay/baselines.h"
#include "client/replay/trips.h"

/* One trip, as each router planned it and as the judge timed it. */
typedef struct {
    const Trip *trip;
    Plan plans[ROUTER_COUNT];
    double judged_seconds[ROUTER_COUNT];
    double driven_judged_seconds;
    /* Something timed had been learnt. */
    bool predicts_time;
} Contest;

/* The judged seconds of two sides, over the trips on which both routes could be judged. */
typedef struct {
    size_t trips;
    double seconds;
    double other_seconds;
} Matchup;

void matchup_add(Matchup *matchup, double seconds, double other_seconds);

typedef struct {
    size_t arrived;
    /* Routes that the judge could time, and those with an edge whose later tries all failed. */
    size_t judged;
    size_t blocked;
    Matchup against_driven;
    Matchup against_enad;
    size_t same_route;
    size_t same_first_step;
    double edge_f1_sum;
    /* Predicted minus driven seconds, and those of the trips on which all took the driven route. */
    GArray *errors;
    GArray *agreed_errors;
} Score;

typedef struct {
    size_t trips;
    size_t compared;
    Score routers[ROUTER_COUNT];
} Scores;

void scores_init(Scores *scores);
void scores_clear(Scores *scores);
void scores_add(Scores *scores, const Contest *contest);

/* NaN if there are none. */
typedef struct {
    double median_absolute;
    double mean_absolute;
    double mean;
} ErrorSummary;

ErrorSummary summarise_errors(const GArray *errors);
