#include "daemon/planner/habit.h"

static void *tabulate_levels(G_GNUC_UNUSED void *data)
{
    static double levels[TABULATED_VOTES];
    for (uint32_t vote = 0; vote < TABULATED_VOTES; vote++)
        levels[vote] = habit_level(vote);
    return levels;
}

struct poll poll_new(const struct query *query, const struct graph *graph,
                     const struct votes *votes)
{
    static GOnce once = G_ONCE_INIT;
    return (struct poll){
        query->topology->actions_by_node,
        query->topology->positions,
        graph->traits,
        query->vetoed,
        {votes->counts[LAYER_ACTIVE], votes->counts[LAYER_PREFERRED]},
        TRAIT_TIMED | (graph->measured_micrometres ? TRAIT_SURVEYED : 0),
        g_once(&once, tabulate_levels, NULL),
    };
}
