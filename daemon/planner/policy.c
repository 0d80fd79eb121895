#include "daemon/planner/policy.h"

#include "daemon/planner/chain.h"

enum {
    MAX_POLICY_ROUNDS = 100,
    /* A pass is much cheaper than an exact evaluation. */
    PASSES_PER_ROUND = 6,
};

/* A smaller gain than this share of the cost is rounding. */
static const double MIN_GAIN = 1e-12;

struct outcome {
    uint32_t state;
    double chance;
};

/* A usable action, with its outcomes that lead on. */
struct choice {
    /* The price and the expected penalty of one try. */
    double charge;
    double onward;
    struct range outcomes;
};

/* The problem, copied into compact arrays for the many passes over it. State
 * 0 stands for the goals, and state i + 1 for the order's node i. */
struct solver {
    uint32_t state_count;
    struct range *choices_of;
    struct choice *choices;
    struct outcome *outcomes;
    /* Per state. */
    const struct choice **policy;
};

static double cost_of(const struct solver *solver, const struct choice *choice, const double *costs)
{
    double total = choice->charge;
    for (uint32_t i = choice->outcomes.begin; i < choice->outcomes.end; i++)
        total += solver->outcomes[i].chance * costs[solver->outcomes[i].state];
    return total / choice->onward;
}

static bool descends(const struct solver *solver, const struct choice *choice, const double *costs,
                     uint32_t state)
{
    for (uint32_t i = choice->outcomes.begin; i < choice->outcomes.end; i++)
        if (costs[solver->outcomes[i].state] < costs[state])
            return true;
    return false;
}

static void copy_problem(struct solver *solver, const struct guide *guide, struct ids order,
                         const double *cost_to_go)
{
    const struct topology *topology = guide->query->topology;
    g_autofree uint32_t *states = g_new0(uint32_t, topology->node_count);
    for (uint32_t i = 0; i < order.count; i++)
        states[order.at[i]] = i + 1;
    uint32_t choices = 0;
    uint32_t outcomes = 0;
    for (uint32_t node = 0; node < topology->node_count; node++) {
        if (!states[node])
            continue;
        struct standing standing = guide_standing(guide, node);
        uint32_t first = choices;
        FOR_EACH_ID (action, actions_at(topology, node)) {
            if (!guide_can_use(guide, action))
                continue;
            struct choice choice = {guide_price(guide, standing, action), 0, {outcomes, outcomes}};
            FOR_EACH_ID (move, moves_of(topology, action)) {
                uint32_t end = topology->moves[move].to;
                double chance = graph_chance(guide->graph, move);
                if (isinf(cost_to_go[end])) {
                    choice.charge += chance * guide_penalty(guide, end);
                } else if (chance > 0 && end != node) {
                    solver->outcomes[choice.outcomes.end++] = (struct outcome){states[end], chance};
                    choice.onward += chance;
                }
            }
            outcomes = choice.outcomes.end;
            if (choice.onward > 0)
                solver->choices[choices++] = choice;
        }
        solver->choices_of[states[node]] = (struct range){first, choices};
    }
}

/* Each state begins with a choice that can lower the search's cost, so that all arrive. */
static void begin_policy(struct solver *solver, const double *costs)
{
    for (uint32_t state = 1; state < solver->state_count; state++) {
        double lowest = INFINITY;
        for (uint32_t i = solver->choices_of[state].begin; i < solver->choices_of[state].end; i++) {
            const struct choice *choice = &solver->choices[i];
            double cost = cost_of(solver, choice, costs);
            if (cost <= lowest && descends(solver, choice, costs, state)) {
                lowest = cost;
                solver->policy[state] = choice;
            }
        }
    }
}

static bool evaluate_policy(const struct solver *solver, double *costs, struct effort *effort)
{
    g_autoptr(Chain) chain = chain_new();
    g_autofree double *gain = g_new0(double, solver->state_count);
    chain_add_state(chain, 1);
    for (uint32_t state = 1; state < solver->state_count; state++) {
        const struct choice *choice = solver->policy[state];
        chain_add_state(chain, 0);
        gain[state] = choice->charge;
        for (uint32_t i = choice->outcomes.begin; i < choice->outcomes.end; i++)
            chain_add_link(chain, solver->outcomes[i].state, solver->outcomes[i].chance);
    }
    return chain_solve(chain, gain, costs, effort);
}

static bool policy_descends(const struct solver *solver, const double *costs)
{
    for (uint32_t state = 1; state < solver->state_count; state++)
        if (isinf(costs[state]) || !descends(solver, solver->policy[state], costs, state))
            return false;
    return true;
}

/* Lowers `costs` as it goes, so that one pass carries a gain far. */
static bool improve_policy(struct solver *solver, double *costs)
{
    bool changed = false;
    for (uint32_t state = 1; state < solver->state_count; state++) {
        const struct choice *before = solver->policy[state];
        for (uint32_t i = solver->choices_of[state].begin; i < solver->choices_of[state].end; i++) {
            double cost = cost_of(solver, &solver->choices[i], costs);
            if (cost < costs[state] * (1 - MIN_GAIN)) {
                solver->policy[state] = &solver->choices[i];
                costs[state] = cost;
            }
        }
        changed |= solver->policy[state] != before;
    }
    return changed;
}

/* Policy iteration. Costs replace the search's only if they descend to a goal from everywhere, so
 * arrival does not depend on convergence. */
static bool iterate(struct solver *solver, struct ids order, double *cost_to_go,
                    struct effort *effort)
{
    g_autofree double *costs = g_new0(double, solver->state_count);
    for (uint32_t i = 0; i < order.count; i++)
        costs[i + 1] = cost_to_go[order.at[i]];
    begin_policy(solver, costs);
    for (int round = 0; round < MAX_POLICY_ROUNDS; round++) {
        if (!effort_spend(effort, (uint64_t)order.count * EFFORT_PER_STATE) ||
            !evaluate_policy(solver, costs, effort))
            return false;
        if (policy_descends(solver, costs))
            for (uint32_t i = 0; i < order.count; i++)
                cost_to_go[order.at[i]] = costs[i + 1];
        int passes = 0;
        while (passes < PASSES_PER_ROUND && improve_policy(solver, costs))
            passes++;
        if (passes == 0)
            break;
    }
    return true;
}

bool policy_iterate(const struct guide *guide, struct ids order, double *cost_to_go)
{
    const struct topology *topology = guide->query->topology;
    g_autofree struct range *choices_of = g_new(struct range, order.count + 1);
    g_autofree struct choice *choices = g_new(struct choice, topology->action_count);
    g_autofree struct outcome *outcomes = g_new(struct outcome, topology->move_count);
    g_autofree const struct choice **policy = g_new0(const struct choice *, order.count + 1);
    struct solver solver = {order.count + 1, choices_of, choices, outcomes, policy};
    copy_problem(&solver, guide, order, cost_to_go);
    return iterate(&solver, order, cost_to_go, guide->query->effort);
}
