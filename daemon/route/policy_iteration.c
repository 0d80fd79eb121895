#include "daemon/route/policy_iteration.h"

#include "daemon/route/chain.h"

enum {
    MAX_POLICY_ROUNDS = 100,
    PASSES_PER_ROUND = 6,
};

/* A smaller gain than this share of the cost is rounding. */
static const double MIN_GAIN = 1e-12;

struct outcome {
    uint32_t node;
    double chance;
};

/* A usable action that can end in several other nodes. It holds what network_passage would read, in
 * compact arrays for the many passes. */
struct fork {
    /* The price and the expected penalty of one passage. */
    double charge;
    double onward;
    struct range outcomes;
};

/* What the policy does at a node: a fork, or else a sure step. */
struct pick {
    double step_cost;
    uint32_t next;
    /* An index from 1, or 0. */
    uint32_t fork;
};

struct solver {
    const struct topology *topology;
    struct ids order;
    /* Per arrival; INFINITY for those of forks. */
    const double *step_costs;
    GArray *forks;
    GArray *outcomes;
    /* Per node. */
    struct range *forks_at;
    struct pick *policy;
};

static const struct fork *fork_at(const struct solver *solver, uint32_t index)
{
    return &g_array_index(solver->forks, struct fork, index);
}

static struct outcome outcome_at(const struct solver *solver, uint32_t index)
{
    return g_array_index(solver->outcomes, struct outcome, index);
}

static double cost_of(const struct solver *solver, const struct fork *fork, const double *costs)
{
    struct passage_cost cost = {fork->charge, .onward = fork->onward};
    for (uint32_t i = fork->outcomes.begin; i < fork->outcomes.end; i++)
        cost.onward_cost += outcome_at(solver, i).chance * costs[outcome_at(solver, i).node];
    return cost_through(cost);
}

static bool descends(const struct solver *solver, const struct fork *fork, const double *costs,
                     uint32_t node)
{
    for (uint32_t i = fork->outcomes.begin; i < fork->outcomes.end; i++)
        if (costs[outcome_at(solver, i).node] < costs[node])
            return true;
    return false;
}

static void copy_fork(struct solver *solver, const struct network *network, uint32_t action,
                      double price, const double *cost_to_go, double *step_costs)
{
    const struct topology *topology = solver->topology;
    struct passage_cost cost = network_passage(network, cost_to_go, action, price);
    struct fork fork = {cost.charge, cost.onward, .outcomes.begin = solver->outcomes->len};
    FOR_EACH_ID (move, moves_of(topology, action)) {
        struct outcome outcome = {topology->moves[move].to, network_chance(network, move)};
        step_costs[topology->arrival_places[move]] = INFINITY;
        if (outcome.chance > 0 && !isinf(cost_to_go[outcome.node]))
            g_array_append_val(solver->outcomes, outcome);
    }
    fork.outcomes.end = solver->outcomes->len;
    if (fork.onward > 0)
        g_array_append_val(solver->forks, fork);
}

static void copy_forks(struct solver *solver, const struct network *network, struct ids forks,
                       const double *cost_to_go, double *step_costs)
{
    const struct topology *topology = solver->topology;
    g_autofree bool *is_fork = g_new0(bool, topology->action_count);
    g_autofree bool *has_fork = g_new0(bool, topology->node_count);
    FOR_EACH_ID (action, forks)
        is_fork[action] = has_fork[topology->actions[action].node] = true;
    for (uint32_t node = 1; node < topology->node_count; node++) {
        if (!has_fork[node] || cost_to_go[node] == 0 || isinf(cost_to_go[node]))
            continue;
        struct node_vote vote = network_vote(network, node);
        solver->forks_at[node].begin = solver->forks->len;
        FOR_EACH_ID (action, actions_at(topology, node))
            if (is_fork[action] && network_can_use(network, action))
                copy_fork(solver, network, action, network_price(network, &vote, action),
                          cost_to_go, step_costs);
        solver->forks_at[node].end = solver->forks->len;
    }
}

/* Returns whether that is a change. */
static bool adopt(struct pick *pick, struct pick better)
{
    bool differs = pick->fork != better.fork || pick->next != better.next ||
                   pick->step_cost != better.step_cost;
    *pick = better;
    return differs;
}

/* Picks what lowers the cost to go and beats `lowest`, which it lowers in turn. If that is `costs`
 * itself, one pass carries a gain far: outward from the goals, or else `inward`. */
static bool improve_policy(struct solver *solver, const double *costs, double *lowest, bool inward)
{
    struct groups arrivals = solver->topology->arrivals;
    bool changed = false;
    for (uint32_t rank = 0; rank < solver->order.count; rank++) {
        uint32_t node = solver->order.at[inward ? solver->order.count - 1 - rank : rank];
        for (uint32_t i = solver->forks_at[node].begin; i < solver->forks_at[node].end; i++) {
            double cost = cost_of(solver, fork_at(solver, i), costs);
            if (cost < lowest[node] * (1 - MIN_GAIN) &&
                descends(solver, fork_at(solver, i), costs, node)) {
                changed |= adopt(&solver->policy[node], (struct pick){.fork = i + 1});
                lowest[node] = cost;
            }
        }
        for (uint32_t place = arrivals.first[node]; place < arrivals.first[node + 1]; place++) {
            uint32_t origin = arrivals.members[place];
            double cost = costs[node] + solver->step_costs[place];
            if (cost < lowest[origin] * (1 - MIN_GAIN) && costs[node] < costs[origin]) {
                changed |= adopt(&solver->policy[origin],
                                 (struct pick){solver->step_costs[place], .next = node});
                lowest[origin] = cost;
            }
        }
    }
    return changed;
}

/* Sure steps lead from every node to a goal or a fork, so only those need be states of a chain. */
struct stretch {
    double cost;
    /* 1 + the state where it ends, or 0 if that is not yet known. State 0 stands for the goals. */
    uint32_t end;
};

/* Lists the nodes of the states from 1 on, and all others but the goals, each after its next. */
static void find_stretches(const struct solver *solver, struct stretch *stretches, GArray *states,
                           uint32_t *others)
{
    const struct pick *policy = solver->policy;
    /* The unlisted way ahead waits at the far end of the list. */
    uint32_t *const bottom = others + solver->order.count;
    FOR_EACH_ID (start, solver->order) {
        uint32_t *ahead = bottom;
        uint32_t node = start;
        for (; !stretches[node].end && policy[node].next; node = policy[node].next)
            *--ahead = node;
        if (!stretches[node].end && policy[node].fork)
            id_array_add(states, node);
        if (!stretches[node].end)
            stretches[node].end = 1 + (policy[node].fork ? states->len : 0);
        for (; ahead < bottom; node = *others++ = *ahead++)
            stretches[*ahead] = (struct stretch){stretches[node].cost + policy[*ahead].step_cost,
                                                 stretches[node].end};
    }
    *others = NOWHERE;
}

static void solve_forks(const struct solver *solver, const struct stretch *stretches,
                        struct ids states, double *costs)
{
    g_autoptr(Chain) chain = chain_new();
    g_autofree double *gain = g_new0(double, states.count + 1);
    g_autofree double *solution = g_new0(double, states.count + 1);
    chain_add_state(chain, 1);
    for (uint32_t state = 1; state <= states.count; state++) {
        uint32_t node = states.at[state - 1];
        const struct fork *fork = fork_at(solver, solver->policy[node].fork - 1);
        chain_add_state(chain, 0);
        gain[state] = fork->charge;
        solution[state] = costs[node];
        for (uint32_t i = fork->outcomes.begin; i < fork->outcomes.end; i++) {
            struct outcome outcome = outcome_at(solver, i);
            gain[state] += outcome.chance * stretches[outcome.node].cost;
            chain_add_link(chain, stretches[outcome.node].end - 1, outcome.chance);
        }
    }
    chain_solve(chain, gain, solution);
    for (uint32_t state = 1; state <= states.count; state++)
        costs[states.at[state - 1]] = solution[state];
}

static void evaluate_policy(const struct solver *solver, double *costs)
{
    g_autofree struct stretch *stretches = g_new0(struct stretch, solver->topology->node_count);
    g_autofree uint32_t *others = g_new(uint32_t, solver->order.count);
    g_autoptr(GArray) states = id_array_new();
    find_stretches(solver, stretches, states, others);
    solve_forks(solver, stretches, ids_of(states), costs);
    for (const uint32_t *node = others; *node != NOWHERE; node++)
        costs[*node] =
            cost_before(costs[solver->policy[*node].next], solver->policy[*node].step_cost);
}

static bool policy_descends(const struct solver *solver, const double *costs)
{
    FOR_EACH_ID (node, solver->order) {
        uint32_t fork = solver->policy[node].fork;
        if (!isfinite(costs[node]) ||
            (fork && !descends(solver, fork_at(solver, fork - 1), costs, node)))
            return false;
    }
    return true;
}

/* Policy iteration. Costs replace the search's only if they descend to a goal from everywhere, so
 * arrival does not depend on convergence. */
static void iterate(struct solver *solver, double *cost_to_go)
{
    size_t bytes = solver->topology->node_count * sizeof(double);
    g_autofree double *costs = g_memdup2(cost_to_go, bytes);
    /* Each node begins with a pick that can lower the search's cost, so that all arrive. */
    FOR_EACH_ID (node, solver->order)
        costs[node] = costs[node] > 0 ? INFINITY : 0;
    improve_policy(solver, cost_to_go, costs, false);
    for (int round = 0; round < MAX_POLICY_ROUNDS; round++) {
        evaluate_policy(solver, costs);
        if (policy_descends(solver, costs))
            memcpy(cost_to_go, costs, bytes);
        int passes = 0;
        /* Where the search trusted a bad fork, whole corridors must turn round. */
        while (passes < PASSES_PER_ROUND &&
               improve_policy(solver, costs, costs, passes == PASSES_PER_ROUND - 1))
            passes++;
        if (passes == 0)
            break;
    }
}

void policy_iterate(const struct network *network, struct ids forks, struct ids order,
                    double *arrival_costs, double *cost_to_go)
{
    const struct topology *topology = network->topology;
    g_autoptr(GArray) copies = g_array_new(false, false, sizeof(struct fork));
    g_autoptr(GArray) outcomes = g_array_new(false, false, sizeof(struct outcome));
    g_autofree struct range *forks_at = g_new0(struct range, topology->node_count);
    g_autofree struct pick *policy = g_new0(struct pick, topology->node_count);
    struct solver solver = {topology, order, arrival_costs, copies, outcomes, forks_at, policy};
    copy_forks(&solver, network, forks, cost_to_go, arrival_costs);
    iterate(&solver, cost_to_go);
}
