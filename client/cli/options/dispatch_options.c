#include "client/cli/options/dispatch_options.h"

#include "client/cli/arguments/values.h"

void dispatch_options_init(DispatchOptions *options)
{
    *options = (DispatchOptions){
        .entries = {
            LIST_OPTION("via", &options->via, "NODE", "Stop here on the way, in the order given"),
            INT_OPTION("alternatives", &options->alternatives, "Show up to 3 other routes too"),
            LIST_OPTION("extra", &options->slow_nodes, "NODE=SPAN",
                        "Arriving there takes this much longer"),
            LIST_OPTION("extra-edge", &options->slow_edges, "ACTION=SPAN",
                        "This action takes this much longer"),
            LIST_OPTION("extra-from", &options->edge_starts, "NODE",
                        "Where each such action is (default: FROM)"),
            TEXT_OPTION("on-edge", &options->edge, "ACTION",
                        "The robot has left FROM by this action"),
            TEXT_OPTION("progress", &options->progress, "SHARE",
                        "How much of that edge lies behind it, from 0 to 1"),
            FLAG_OPTION("may-turn-back", &options->may_turn_back, "It can turn round there"),
            G_OPTION_ENTRY_NULL,
        }};
}

/* Cuts the text short, which leaves the name. That may hold an = too. */
static bool take_span(const char *option, char *text, double *seconds, GError **error)
{
    char *equals = strrchr(text, '=');
    if (!equals)
        return USAGE_ERROR(error, "%s '%s' is not a name and a time, such as lift=90s", option,
                           text);
    *equals = '\0';
    return parse_span(option, equals + 1, seconds, error);
}

static bool read_extra_seconds(const DispatchOptions *options, Invocation *invocation,
                               Enad__V1__PlanStepRequest *request, GError **error)
{
    size_t edges = count_of(options->slow_edges);
    size_t starts = count_of(options->edge_starts);
    if ((starts || !*request->node) && starts != edges)
        return USAGE_ERROR(error, "give one --extra-from NODE for each --extra-edge");
    request->n_extra_seconds = edges + count_of(options->slow_nodes);
    Enad__V1__ExtraSeconds **extra = request->extra_seconds =
        new_messages(invocation, &enad__v1__extra_seconds__descriptor, request->n_extra_seconds);
    for (size_t i = 0; options->slow_edges && i < edges; i++, extra++) {
        (*extra)->node = options->edge_starts ? options->edge_starts[i] : request->node;
        (*extra)->action = options->slow_edges[i];
        if (!take_span("--extra-edge", (*extra)->action, &(*extra)->seconds, error))
            return false;
        if (!*(*extra)->action)
            return USAGE_ERROR(error, "--extra-edge needs an action before the =");
    }
    for (char **node = options->slow_nodes; node && *node; node++, extra++) {
        (*extra)->node = *node;
        if (!take_span("--extra", *node, &(*extra)->seconds, error))
            return false;
    }
    return true;
}

static bool read_position(DispatchOptions *options, Enad__V1__PlanStepRequest *request,
                          GError **error)
{
    if (!options->edge && !options->progress && !options->may_turn_back)
        return true;
    if (!options->edge || !options->progress)
        return USAGE_ERROR(error, "for a robot on an edge, give both --on-edge and --progress");
    Enad__V1__EdgePosition *position = request->on_edge = &options->position;
    enad__v1__edge_position__init(position);
    position->action = options->edge;
    position->may_turn_back = options->may_turn_back;
    return parse_finite("--progress", options->progress, &position->progress, error);
}

bool dispatch_options_finish(DispatchOptions *options, Invocation *invocation,
                             Enad__V1__PlanStepRequest *request, GError **error)
{
    if (options->alternatives < 0)
        return USAGE_ERROR(error, "--alternatives cannot be negative");
    request->max_alternatives = (uint32_t)options->alternatives;
    request->via = options->via;
    request->n_via = count_of(options->via);
    return read_extra_seconds(options, invocation, request, error) &&
           read_position(options, request, error);
}
