#include "daemon/paper/rules.h"

enum {
    MAX_ROUTE_STEPS = 500
};

static void count_votes(const struct paper_query *query, GArray *options, enum layer layer)
{
    FOR_EACH_OPTION (option, options) {
        struct subject subject = subject_new(query, option->action, option->next, layer);
        option->vote = option->next != NOWHERE ? paper_evidence(query, &subject, 0).utility : 0;
        option->layer = layer;
    }
}

static const struct option *best_arriving(const GArray *options)
{
    const struct option *best = NULL;
    FOR_EACH_OPTION (option, options)
        if (!option->exclusion && option->arrives && (!best || option_beats(option, best, NULL)))
            best = option;
    return best;
}

static bool is_tabu(const struct paper_walk *walk, const GArray *route, const struct option *option)
{
    FOR_EACH_OPTION (step, route)
        if (walk->is_tour ? step->node == option->next : step->action == option->action)
            return true;
    return false;
}

/* `route` holds the steps so far, or is NULL at the start. */
static const struct option *choose(const struct paper_walk *walk, const GArray *route,
                                   GArray *options)
{
    const struct paper_query *query = walk->query;
    FOR_EACH_OPTION (option, options) {
        if (option->action)
            option_find_end(walk->network, option);
        option->arrives = id_set_has(walk->goals, option->next);
        if (!option->exclusion &&
            (option->next == NOWHERE || (route && is_tabu(walk, route, option))))
            option->exclusion = EXCLUDED_AS_DEAD_END;
    }
    /* The matrix of pairs counts only returns to a goal. */
    bool takes_adjacent_goal =
        walk->is_whole_route || query->rule.kind == ENAD__V1__RULE__RULE_PAIR_COUNT;
    uint32_t last_layer = query->selection->has_goal_episodes ? LAYER_PREFERRED : LAYER_ACTIVE;
    for (uint32_t layer = selection_layer_count(query->selection); layer-- > last_layer;) {
        count_votes(query, options, layer);
        const struct option *adjacent = takes_adjacent_goal ? best_arriving(options) : NULL;
        const struct option *best = adjacent ? adjacent : options_winner(options);
        if (best && (best->vote > 0 || (adjacent && layer == last_layer)))
            return best;
    }
    return NULL;
}

const struct option *paper_choose(const struct paper_walk *walk, uint32_t node,
                                  const struct ids *available, struct ids untried_ends,
                                  GArray *options)
{
    options_list(walk->network, node, available, options);
    FOR_EACH_ID (end, untried_ends) {
        struct option option = {node, 0, walk->network->topology->node_names[end], end,
                                .chance = 1};
        g_array_append_val(options, option);
    }
    return choose(walk, NULL, options);
}

void paper_complete_route(const struct paper_walk *walk, GArray *route)
{
    g_autoptr(GArray) options = options_new();
    for (const struct option *step = option_at(route, 0);
         step && !step->arrives && route->len < MAX_ROUTE_STEPS;) {
        options_list(walk->network, step->next, NULL, options);
        step = choose(walk, route, options);
        if (step)
            g_array_append_vals(route, step, 1);
    }
}
