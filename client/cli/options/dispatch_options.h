/* The options of a plan for stops, extra seconds, other routes and a position on an edge. */
#pragma once

#include "client/cli/arguments/command.h"

typedef struct {
    GOptionEntry entries[9];

    /* As they were typed. */
    char **via;
    char **slow_nodes;
    char **slow_edges;
    char **edge_starts;
    char *edge;
    char *progress;
    gboolean may_turn_back;
    int alternatives;

    /* What the request points to. */
    Enad__V1__EdgePosition position;
} DispatchOptions;

void dispatch_options_init(DispatchOptions *options);

/* The request has its start already. */
bool dispatch_options_finish(DispatchOptions *options, Invocation *invocation,
                             Enad__V1__PlanStepRequest *request, GError **error);
