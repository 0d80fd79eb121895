/* The wording of places that have no name, in the form that the command line takes. */
#pragma once

#include "client/cli/output/print.h"

const char *phrase_pose(const Enad__V1__Pose *pose);
const char *phrase_region(const Enad__V1__Region *region);
const char *phrase_code(const Enad__V1__Code *code);

/* Where a request starts, and where it wants to go. */
const char *phrase_start(const Enad__V1__PlanStepRequest *request);
const char *phrase_goals(const Enad__V1__PlanStepRequest *request);
