/* How the routers' plans compare with what was driven. All but arrival is measured on the trips
 * that every router plans, so that none gains by giving up on hard ones. */
#pragma once

#include "client/replay/baselines.h"
#include "client/replay/trips.h"

typedef struct {
    size_t arrived;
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
void scores_add(Scores *scores, const Trip *trip, const Plan *plans, bool predicts_time);

/* NaN if there are none. */
typedef struct {
    double median_absolute;
    double mean_absolute;
    double mean;
} ErrorSummary;

ErrorSummary summarise_errors(const GArray *errors);
