#include "daemon/planner/forecast.h"

#include "daemon/planner/chain.h"
#include "daemon/planner/guided.h"

/* The given steps are the first states of the chain. The nodes that they lead to follow. */
struct outlook {
    const struct guide *guide;
    struct chain *chain;
    uint32_t step_count;
    GArray *nodes;
    /* From node to state, which is never 0. */
    GHashTable *states;
    /* Of double, per state: the seconds of a try, or -1 at a goal. */
    GArray *seconds;
};

static uint32_t state_of(struct outlook *outlook, uint32_t node)
{
    uint32_t state = GPOINTER_TO_UINT(g_hash_table_lookup(outlook->states, GUINT_TO_POINTER(node)));
    if (!state) {
        state = outlook->step_count + outlook->nodes->len;
        id_array_add(outlook->nodes, node);
        g_hash_table_insert(outlook->states, GUINT_TO_POINTER(node), GUINT_TO_POINTER(state));
    }
    return state;
}

static void add_end(struct outlook *outlook, bool arrived)
{
    double seconds = arrived ? -1 : 0;
    chain_add_state(outlook->chain, 1);
    g_array_append_val(outlook->seconds, seconds);
}

/* `planned` is the state after the expected outcome, or 0 for that node's own. */
static void add_try(struct outlook *outlook, const struct option *option, uint32_t planned)
{
    const struct topology *topology = outlook->guide->query->topology;
    const struct graph *graph = outlook->guide->graph;
    double seconds = graph_seconds(graph, option->action);
    g_array_append_val(outlook->seconds, seconds);
    chain_add_state(outlook->chain, 0);
    chain_add_link(outlook->chain, planned ? planned : state_of(outlook, option->next),
                   option->chance);
    if (option->chance == 1)
        return;
    FOR_EACH_ID (move, moves_of(topology, option->action)) {
        uint32_t end = topology->moves[move].to;
        double chance = graph_true_chance(graph, option->action, move);
        if (end != option->next && chance > 0)
            chain_add_link(outlook->chain, state_of(outlook, end), chance);
    }
}

static bool explore(struct outlook *outlook, const struct option *steps)
{
    const struct guide *guide = outlook->guide;
    for (uint32_t i = 0; i < outlook->step_count; i++)
        add_try(outlook, &steps[i], i + 1 < outlook->step_count ? i + 1 : 0);
    for (uint32_t i = 0; i < outlook->nodes->len; i++) {
        if (!effort_spend(guide->query->effort, 2UL * EFFORT_PER_STATE))
            return false;
        uint32_t node = g_array_index(outlook->nodes, uint32_t, i);
        double cost_to_go = guide->field->cost_to_go[node];
        if (cost_to_go == 0 || isinf(cost_to_go)) {
            add_end(outlook, cost_to_go == 0);
            continue;
        }
        uint32_t move = guided_next_move(guide, node);
        if (!move)
            return false;
        struct option option = option_of_move(guide, move);
        add_try(outlook, &option, 0);
    }
    return true;
}

static bool solve(const struct outlook *outlook, Enad__V1__PlanStepResponse *response)
{
    struct effort *effort = outlook->guide->query->effort;
    const double *seconds = (const double *)outlook->seconds->data;
    size_t count = outlook->seconds->len;
    g_autofree double *gain = g_new0(double, 4 * count);
    double *arrival = gain + count;
    double *steps = arrival + count;
    double *time = steps + count;

    for (size_t i = 0; i < count; i++)
        gain[i] = seconds[i] < 0;
    if (!chain_solve(outlook->chain, gain, arrival, effort))
        return false;
    if (arrival[0] == 0)
        return true;
    /* A try counts as far as the trip that it belongs to arrives. */
    for (size_t i = 0; i < count; i++)
        gain[i] = seconds[i] < 0 ? 0 : arrival[i];
    if (!chain_solve(outlook->chain, gain, steps, effort))
        return false;
    for (size_t i = 0; i < count; i++)
        gain[i] *= MAX(seconds[i], 0);
    if (!chain_solve(outlook->chain, gain, time, effort))
        return false;
    response->arrival_chance = clearly_less(arrival[0], 1) ? arrival[0] : 1;
    response->expected_steps = steps[0] / arrival[0];
    response->expected_seconds = time[0] / arrival[0];
    return true;
}

bool forecast(const struct guide *guide, const struct option *steps, uint32_t step_count,
              Enad__V1__PlanStepResponse *response)
{
    g_autoptr(Chain) chain = chain_new();
    g_autoptr(GArray) nodes = id_array_new();
    g_autoptr(GHashTable) states = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) seconds = g_array_new(false, false, sizeof(double));
    struct outlook outlook = {guide, chain, step_count, nodes, states, seconds};
    return explore(&outlook, steps) && solve(&outlook, response);
}

static inline void add_step(const struct guide *guide, uint32_t move,
                            Enad__V1__PlanStepResponse *response)
{
    const struct topology *topology = guide->query->topology;
    const struct graph *graph = guide->graph;
    uint32_t action = topology->moves[move].action;
    const struct estimate *estimate = graph_estimate(graph, action);
    double tries = 1;
    if (estimate->outcome_count > 1 || estimate->has_forgiven) {
        double onward = graph_true_chance(graph, action, move);
        double leaving = onward;
        FOR_EACH_ID (other, moves_of(topology, action))
            leaving +=
                topology->moves[other].to == NOWHERE ? graph_true_chance(graph, action, other) : 0;
        tries = 1 / leaving;
        response->arrival_chance *= onward / leaving;
    }
    response->expected_steps += tries;
    response->expected_seconds += tries * graph_seconds(graph, action);
}

void forecast_route(const struct guide *guide, const struct option *first, struct ids moves,
                    Enad__V1__PlanStepResponse *response)
{
    response->arrival_chance = 1;
    add_step(guide, first->move, response);
    FOR_EACH_ID (move, moves)
        add_step(guide, move, response);
}
