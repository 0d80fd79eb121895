/* The wording of a plan-step's answer, shared by plan, route and explain. */
#pragma once

#include "client/cli/output/print.h"

/* Indexed by Enad__V1__Rule, less one. */
enum {
    RULE_COUNT = 6,
};
extern const char *const RULE_NAMES[RULE_COUNT];

void print_answer(const Enad__V1__PlanStepRequest *request,
                  const Enad__V1__PlanStepResponse *answer);
void warn_of_unknown_names(const Enad__V1__PlanStepResponse *answer);
const char *phrase_veto(const Enad__V1__Veto *veto);
