#include "daemon/planner/policy.h"

#include "daemon/planner/chain.h"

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
    struct ids order;
};

/* Prices a node's actions, and begins with one that gave the search its cost. */
static void prepare_node(struct solver *solver, uint32_t node)
{
    const struct guide *guide = solver->guide;
    struct standing standing = guide_standing(guide, node);
    double lowest = INFINITY;
    FOR_EACH_ID (action, actions_at(solver->topology, node)) {
        if (!guide_can_use(guide, action))
            continue;
        solver->prices[action] = guide_price(guide, standing, action);
        FOR_EACH_ID (move, moves_of(solver->topology, action)) {
            double onward = solver->cost_to_go[solver->topology->moves[move].to];
            double cost = onward + graph_arrival_cost(guide->graph, solver->topology, move,
                                                      solver->prices[action]);
            if (onward < solver->cost_to_go[node] && cost < lowest) {
                lowest = cost;
                solver->policy[node] = action;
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
                gain[node] += graph_chance(guide->graph, move) * guide_penalty(guide, end);
            else if (graph_chance(guide->graph, move) > 0)
                chain_add_link(chain, end, graph_chance(guide->graph, move));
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
    FOR_EACH_ID (node, solver->order) {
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
    FOR_EACH_ID (node, solver->order) {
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
static bool iterate(struct solver *solver)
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

bool policy_iterate(const struct guide *guide, struct ids order, double *cost_to_go)
{
    const struct topology *topology = guide->query->topology;
    g_autofree double *prices = g_new0(double, topology->action_count);
    g_autofree uint32_t *policy = g_new0(uint32_t, topology->node_count);
    struct solver solver = {guide, topology, prices, cost_to_go, policy, order};
    FOR_EACH_ID (node, order)
        prepare_node(&solver, node);
    return iterate(&solver);
}
