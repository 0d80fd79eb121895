#include "daemon/planner/published.h"

#include "daemon/planner/column.h"
#include "daemon/planner/evidence.h"

enum {
    MAX_ROUTE_STEPS = 500
};

static bool request_avoids(const struct query *query, const char *action)
{
    const Enad__V1__PlanStepRequest *request = query->request;
    for (size_t i = 0; i < request->n_avoid_actions; i++)
        if (g_str_equal(request->avoid_actions[i]->name, action) &&
            g_str_equal(request->avoid_actions[i]->node, query->journey.node))
            return true;
    return false;
}

/* Adds the available actions that no episode took but that name a node. */
static void add_untried(const struct query *query, GArray *options)
{
    const Enad__V1__PlanStepRequest *request = query->request;
    g_autoptr(GArray) ends = id_array_new();
    for (size_t i = 0; i < request->n_available_actions; i++)
        if (!memory_find_action(query->memory, query->node, request->available_actions[i]))
            id_array_add(ends, memory_find_node(query->memory, request->available_actions[i]));
    id_array_make_set(ends);
    FOR_EACH_ID (end, ids_of(ends)) {
        if (end == NOWHERE || end == query->node)
            continue;
        struct option option = {query->node, 0, node_name(query->memory, end), end, .chance = 1};
        if (!barriers_close_untried(query, query->node, end) && !request_avoids(query, option.name))
            g_array_append_val(options, option);
    }
}

bool published_cite(const struct query *query, struct claim *claim, size_t max_terms,
                    struct evidence *evidence)
{
    if (!*query->goal_column && !(*query->goal_column = column_obtain(query, query->goal_moves)))
        return false;
    claim->set = (*query->goal_column)->episodes;
    return evidence_gather(query, claim, max_terms, evidence);
}

static bool count_votes(const struct query *query, GArray *options, enum layer layer)
{
    FOR_EACH_OPTION (option, options) {
        struct evidence evidence = {0};
        struct claim claim = claim_new(query, option->action, option->next, layer);
        if (option->next != NOWHERE && !published_cite(query, &claim, 0, &evidence))
            return false;
        option->vote = evidence.utility;
        option->layer = layer;
    }
    return true;
}

static const struct option *best_arriving(const GArray *options)
{
    const struct option *best = NULL;
    FOR_EACH_OPTION (option, options)
        if (!option->veto && option->arrives && (!best || option_beats(option, best, NULL)))
            best = option;
    return best;
}

/* A route takes no action twice, and a leg of a tour enters no node twice. */
static bool is_tabu(const struct query *query, const GArray *route, const struct option *option)
{
    FOR_EACH_OPTION (step, route)
        if (query->request->visit_all ? step->node == option->next : step->action == option->action)
            return true;
    return false;
}

/* `route` holds the steps so far, or is NULL at the request's own node. */
static bool choose(const struct guide *guide, uint32_t node, const GArray *route, GArray *options,
                   const struct option **winner)
{
    const struct query *query = guide->query;
    bool now = !route && !query->journey.later;
    options_list(guide, node, now, options);
    if (now && query_links_ends(query) && !query->memory->site.map)
        add_untried(query, options);
    FOR_EACH_OPTION (option, options) {
        if (option->action)
            option_find_end(guide, option);
        option->arrives = query_is_goal(query, option->next);
        if (!option->veto && (option->next == NOWHERE || (route && is_tabu(query, route, option))))
            option->veto = VETO(DEAD_END);
    }
    bool takes_adjacent_goal =
        query->request->want_route || query->request->rule == ENAD__V1__RULE__RULE_PAIR_COUNT;
    uint32_t last_layer = query->selection.has_models ? LAYER_PREFERRED : LAYER_ACTIVE;
    *winner = NULL;
    for (uint32_t layer = selection_layer_count(&query->selection);
         layer-- > last_layer && !*winner;) {
        if (!count_votes(query, options, layer))
            return false;
        const struct option *adjacent = takes_adjacent_goal ? best_arriving(options) : NULL;
        const struct option *best = adjacent ? adjacent : options_winner(options);
        if (best && (best->vote > 0 || (adjacent && layer == last_layer)))
            *winner = best;
    }
    return true;
}

bool published_choose(const struct guide *guide, GArray *options, const struct option **winner)
{
    return choose(guide, guide->query->node, NULL, options, winner);
}

bool published_complete_route(const struct guide *guide, GArray *route)
{
    g_autoptr(GArray) options = options_new();
    for (const struct option *step = option_at(route, 0);
         step && !step->arrives && route->len < MAX_ROUTE_STEPS;) {
        if (!choose(guide, step->next, route, options, &step))
            return false;
        if (step)
            g_array_append_vals(route, step, 1);
    }
    return true;
}
