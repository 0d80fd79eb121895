/* Computes the expected cost to go from every node. */
#include "daemon/planner/chain.h"
#include "daemon/planner/frontier.h"
#include "daemon/planner/guide.h"

enum {
    MAX_POLICY_ROUNDS = 100
};

/* A smaller gain than this share of the cost is rounding. */
static const double MIN_GAIN = 1e-12;

struct solver {
    const struct guide *guide;
    const struct topology *topology;
    /* Per action; 0 if it cannot be used. */
    double *prices;
    /* Per node. The policy is 0 at a goal and where there is no way on. */
    double *cost_to_go;
    uint32_t *policy;
    /* The nodes that have a way on, nearest first. */
    GArray *order;
};

static void price_actions(struct solver *solver)
{
    const struct guide *guide = solver->guide;
    bool all_timed = guide->graph->timed_actions == guide->graph->taken_actions;
    for (uint32_t node = 1; node < solver->topology->node_count; node++) {
        struct standing standing = all_timed ? (struct standing){0} : guide_standing(guide, node);
        FOR_EACH_ID (action, actions_at(solver->topology, node))
            if (guide_can_use(guide, action))
                solver->prices[action] = guide_price(guide, standing, action);
    }
}

/* The cost of trying an action until it makes this move, if no other outcome takes the robot
 * anywhere. That is exact unless the action forks. */
static double cost_of_insisting(const struct solver *solver, uint32_t move, uint32_t action)
{
    const struct graph *graph = solver->guide->graph;
    double cost = solver->prices[action];
    if (graph->chances[move] == 1)
        return cost;
    FOR_EACH_ID (other, moves_of(solver->topology, action))
        if (solver->topology->moves[other].to == NOWHERE)
            cost += graph->chances[other] * guide_penalty(solver->guide, NOWHERE);
    return graph->chances[move] > 0 ? cost / graph->chances[move] : INFINITY;
}

/* Dijkstra's search, backward from the goals. */
static void search(struct solver *solver)
{
    const struct topology *topology = solver->topology;
    double *cost_to_go = solver->cost_to_go;
    for (uint32_t node = 0; node < topology->node_count; node++)
        cost_to_go[node] = INFINITY;
    g_autofree struct frontier_entry *room =
        g_new(struct frontier_entry, topology->move_count * 2UL);
    struct frontier frontier = {room, 0};
    FOR_EACH_ID (goal, solver->guide->query->goals) {
        cost_to_go[goal] = 0;
        frontier_push(&frontier, 0, goal);
    }
    while (frontier.count) {
        struct frontier_entry settled = frontier_pop(&frontier);
        if (settled.cost > cost_to_go[settled.node])
            continue;
        if (solver->order && settled.cost > 0)
            id_array_add(solver->order, settled.node);
        FOR_EACH_ID (move, moves_into(topology, settled.node)) {
            uint32_t action = topology->moves[move].action;
            uint32_t origin = topology->actions[action].node;
            if (solver->prices[action] == 0 || cost_to_go[origin] <= settled.cost)
                continue;
            double cost = settled.cost + cost_of_insisting(solver, move, action);
            /* A tiny step must not vanish in a huge sum. */
            cost = cost > settled.cost ? cost : nextafter(cost, INFINITY);
            if (cost < cost_to_go[origin]) {
                cost_to_go[origin] = cost;
                solver->policy[origin] = action;
                frontier_push(&frontier, cost, origin);
            }
        }
    }
}

static bool evaluate_policy(const struct solver *solver, double *cost_to_go)
{
    const struct topology *topology = solver->topology;
    const struct guide *guide = solver->guide;
    g_autoptr(Chain) chain = chain_new();
    g_autofree double *gain = g_new0(double, topology->node_count);
    for (uint32_t node = 0; node < topology->node_count; node++) {
        uint32_t action = solver->policy[node];
        chain_add_state(chain, action ? 0 : 1);
        if (!action)
            continue;
        gain[node] = solver->prices[action];
        FOR_EACH_ID (move, moves_of(topology, action)) {
            uint32_t end = topology->moves[move].to;
            if (isinf(solver->cost_to_go[end]))
                gain[node] += guide->graph->chances[move] * guide_penalty(guide, end);
            else if (guide->graph->chances[move] > 0)
                chain_add_link(chain, end, guide->graph->chances[move]);
        }
    }
    if (!chain_solve(chain, gain, cost_to_go, guide->query->effort))
        return false;
    for (uint32_t node = 0; node < topology->node_count; node++)
        if (isinf(solver->cost_to_go[node]))
            cost_to_go[node] = INFINITY;
    return true;
}

static bool policy_descends(const struct solver *solver, const double *cost_to_go)
{
    FOR_EACH_ID (node, ids_of(solver->order)) {
        struct spread spread = guide_spread(solver->guide, cost_to_go, solver->policy[node]);
        if (!(spread.lowest_cost_to_go < cost_to_go[node]) || isinf(cost_to_go[node]))
            return false;
    }
    return true;
}

/* Lowers `cost_to_go` as it goes, so that one pass carries a gain far. */
static bool improve_policy(struct solver *solver, double *cost_to_go)
{
    bool changed = false;
    FOR_EACH_ID (node, ids_of(solver->order)) {
        FOR_EACH_ID (action, actions_at(solver->topology, node)) {
            if (solver->prices[action] == 0)
                continue;
            struct spread spread = guide_spread(solver->guide, cost_to_go, action);
            double cost = guide_cost(solver->prices[action], spread);
            if (cost < cost_to_go[node] * (1 - MIN_GAIN)) {
                changed |= solver->policy[node] != action;
                solver->policy[node] = action;
                cost_to_go[node] = cost;
            }
        }
    }
    return changed;
}

/* Policy iteration. Costs replace the search's only if they descend to a goal from everywhere, so
 * arrival does not depend on convergence. */
static bool iterate_policy(struct solver *solver)
{
    size_t bytes = solver->topology->node_count * sizeof(double);
    g_autofree double *trial = g_memdup2(solver->cost_to_go, bytes);
    for (int round = 0; round < MAX_POLICY_ROUNDS; round++) {
        if (!effort_spend(solver->guide->query->effort,
                          (uint64_t)solver->topology->node_count * EFFORT_PER_STATE) ||
            !evaluate_policy(solver, trial))
            return false;
        if (policy_descends(solver, trial))
            memcpy(solver->cost_to_go, trial, bytes);
        if (!improve_policy(solver, trial))
            break;
    }
    return true;
}

void *derive_field(const void *old_field, G_GNUC_UNUSED struct version then, void *data)
{
    const struct guide *guide = data;
    const struct topology *topology = guide->query->topology;
    const struct field *old = old_field;
    if (old && old->graph_serial == guide->graph->derived.serial &&
        old->votes_serial == guide->votes->derived.serial &&
        old->veto_signature == guide->query->veto_signature)
        return derived_ref(old);
    if (!effort_spend(guide->query->effort,
                      (uint64_t)topology->move_count * EFFORT_PER_MOVE_SEARCHED))
        return NULL;

    struct field *field = derived_new(sizeof(*field) + topology->node_count * sizeof(double), NULL);
    field->graph_serial = guide->graph->derived.serial;
    field->votes_serial = guide->votes->derived.serial;
    field->veto_signature = guide->query->veto_signature;
    g_autofree double *prices = g_new0(double, topology->action_count);
    g_autofree uint32_t *policy = g_new0(uint32_t, topology->node_count);
    g_autoptr(GArray) order = guide->graph->forking_actions ? id_array_new() : NULL;
    struct solver solver = {guide, topology, prices, field->cost_to_go, policy, order};
    price_actions(&solver);
    search(&solver);
    if (order && !iterate_policy(&solver))
        g_clear_pointer(&field, derived_unref);
    return field;
}
