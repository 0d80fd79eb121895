/* Turns the arguments of plan and route into a request. */
#pragma once

#include "client/cli/arguments/command.h"
#include "client/cli/options/context_options.h"
#include "client/cli/options/departure_options.h"
#include "client/cli/options/dispatch_options.h"

typedef struct {
    Enad__V1__PlanStepRequest request;
    char *svg;
    /* The command's own options, or NULL. */
    const GOptionEntry *more_entries;

    /* What the request points to. */
    ContextOptions context;
    DispatchOptions dispatch;
    Enad__V1__EpisodeSet goal_episodes;
    TravellerOptions traveller;
} PlanOptions;

/* `options` starts with an initialised request, and is otherwise zero but for `more_entries`. */
bool parse_plan_arguments(Invocation *invocation, PlanOptions *options, GError **error);
