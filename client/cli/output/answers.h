/* The wording of a plan-step's answer, shared by plan, route and explain. */
#pragma once

#include "client/cli/output/print.h"

/* Indexed by Enad__V1__Rule, less one. */
enum {
    RULE_COUNT = 6,
};
extern const char *const RULE_NAMES[RULE_COUNT];

#define TRIAL_NOTE "a trial of a way that has lately been avoided; --no-trial declines it."

void print_answer(const Enad__V1__PlanStepRequest *request,
                  const Enad__V1__PlanStepResponse *answer);
/* The first few of a move, or those that print_answer names beside a route's steps. */
void print_cited_episodes(EnadClient *client, const Enad__V1__PlanStepRequest *request,
                          const Enad__V1__PlanStepResponse *answer);
void print_no_route(const Enad__V1__NoRoute *no_route);
/* Prints nothing without times. */
void print_arrival(double median_seconds, double p90_seconds);
void warn_of_unknown_nodes(Enad__V1__UnknownNode *const *nodes, size_t count);
void warn_of_unknown_attributes(char *const *attributes, size_t count);
void warn_of_unknown_names(const Enad__V1__PlanStepResponse *answer);
const char *phrase_veto(const Enad__V1__Veto *veto);
/* The time and the steps to the goal by this action. Empty if they are not known. */
const char *phrase_way(const Enad__V1__Candidate *candidate);
