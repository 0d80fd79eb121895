#include "daemon/planner/forecast.h"

#include "daemon/planner/chain.h"
#include "daemon/planner/option.h"
#include "daemon/planner/routes.h"

/* A chain whose first states are the given steps. The nodes that they lead to follow. */
struct outlook {
    const struct guide *guide;
    struct chain *chain;
    uint32_t step_count;
    GArray *nodes;
    /* From node to state, which is never 0. NULL if the states are all nodes, in order. */
    GHashTable *states;
    /* Of struct part, per state. */
    GArray *parts;
};

/* What a state adds to a trip: a try of so many seconds, or an end. */
struct part {
    bool is_try;
    double seconds;
    struct prospect end;
};

static struct outlook outlook_new(const struct guide *guide, uint32_t step_count)
{
    return (struct outlook){guide,
                            chain_new(),
                            step_count,
                            id_array_new(),
                            step_count ? g_hash_table_new(NULL, NULL) : NULL,
                            g_array_new(false, false, sizeof(struct part))};
}

static void outlook_clear(struct outlook *outlook)
{
    chain_free(outlook->chain);
    g_array_unref(outlook->nodes);
    g_clear_pointer(&outlook->states, g_hash_table_unref);
    g_array_unref(outlook->parts);
}

static uint32_t state_of(struct outlook *outlook, uint32_t node)
{
    if (!outlook->states)
        return node;
    uint32_t state = GPOINTER_TO_UINT(g_hash_table_lookup(outlook->states, GUINT_TO_POINTER(node)));
    if (!state) {
        state = outlook->step_count + outlook->nodes->len;
        id_array_add(outlook->nodes, node);
        g_hash_table_insert(outlook->states, GUINT_TO_POINTER(node), GUINT_TO_POINTER(state));
    }
    return state;
}

static void add_end(struct outlook *outlook, struct prospect prospect)
{
    chain_add_state(outlook->chain, 1);
    g_array_append_vals(outlook->parts, &(struct part){.end = prospect}, 1);
}

/* `planned` is the state after the expected outcome, or 0 for that node's own. */
static void add_try(struct outlook *outlook, const struct option *option, uint32_t planned)
{
    const struct topology *topology = outlook->guide->query->topology;
    const struct graph *graph = outlook->guide->graph;
    struct part part = {.is_try = true, .seconds = graph_seconds(graph, option->action)};
    g_array_append_val(outlook->parts, part);
    chain_add_state(outlook->chain, 0);
    chain_add_link(outlook->chain, planned ? planned : state_of(outlook, option->next),
                   option->chance);
    if (option->chance == 1)
        return;
    double total = 0;
    FOR_EACH_ID (move, moves_of(topology, option->action)) {
        uint32_t end = topology->moves[move].to;
        double chance = graph_true_chance(graph, option->action, move);
        total += chance;
        if (end != option->next && chance > 0)
            chain_add_link(outlook->chain, state_of(outlook, end), chance);
    }
    /* The retries of an edge of the map are not among its chances. */
    if (clearly_less(total, 1))
        chain_add_link(outlook->chain, state_of(outlook, option->node), 1 - total);
}

static bool add_node(struct outlook *outlook, uint32_t node)
{
    const struct guide *guide = outlook->guide;
    if (!effort_spend(guide->query->effort, 2UL * EFFORT_PER_STATE))
        return false;
    double cost_to_go = guide->field->cost_to_go[node];
    if (cost_to_go == 0 || isinf(cost_to_go)) {
        add_end(outlook, (struct prospect){.arrival = cost_to_go == 0});
        return true;
    }
    uint32_t move = routes_next_move(guide, node);
    if (!move)
        return false;
    struct option option = option_of_move(guide, move);
    add_try(outlook, &option, 0);
    return true;
}

/* Returns the prospect of each state, or NULL on giving up. */
static struct prospect *solve(const struct outlook *outlook)
{
    struct effort *effort = outlook->guide->query->effort;
    const struct part *parts = (const struct part *)outlook->parts->data;
    size_t count = outlook->parts->len;
    g_autofree double *gain = g_new0(double, 4 * count);
    double *arrival = gain + count;
    double *steps = arrival + count;
    double *seconds = steps + count;

    for (size_t i = 0; i < count; i++) {
        gain[i] = parts[i].end.arrival;
        /* Without dead ends this guess is the solution. */
        arrival[i] = 1;
    }
    if (!chain_solve(outlook->chain, gain, arrival, effort))
        return NULL;
    for (size_t i = 0; i < count; i++)
        gain[i] = parts[i].is_try ? arrival[i] : parts[i].end.steps;
    if (!chain_solve(outlook->chain, gain, steps, effort))
        return NULL;
    for (size_t i = 0; i < count; i++)
        gain[i] = parts[i].is_try ? arrival[i] * parts[i].seconds : parts[i].end.seconds;
    if (!chain_solve(outlook->chain, gain, seconds, effort))
        return NULL;
    struct prospect *prospects = g_new(struct prospect, count);
    for (size_t i = 0; i < count; i++)
        prospects[i] = (struct prospect){arrival[i], steps[i], seconds[i]};
    return prospects;
}

/* One solution serves every start. */
static const struct prospect *obtain_prospects(const struct guide *guide)
{
    struct prospect *known = guide->field->prospects;
    if (known)
        return known;
    uint32_t count = guide->query->topology->node_count;
    if (!effort_spend(guide->query->effort, (uint64_t)count * EFFORT_PER_STATE))
        return NULL;
    struct outlook outlook = outlook_new(guide, 0);
    uint32_t node = 0;
    while (node < count && add_node(&outlook, node))
        node++;
    struct prospect *prospects = node == count ? solve(&outlook) : NULL;
    outlook_clear(&outlook);
    if (!prospects || atomic_compare_exchange_strong(&guide->field->prospects, &known, prospects))
        return prospects;
    g_free(prospects);
    return known;
}

static bool explore(struct outlook *outlook, const struct option *steps)
{
    const struct prospect *known = NULL;
    if (graph_forks_widely(outlook->guide->graph) && !(known = obtain_prospects(outlook->guide)))
        return false;
    for (uint32_t i = 0; i < outlook->step_count; i++)
        add_try(outlook, &steps[i], i + 1 < outlook->step_count ? i + 1 : 0);
    for (uint32_t i = 0; i < outlook->nodes->len; i++) {
        uint32_t node = g_array_index(outlook->nodes, uint32_t, i);
        if (known)
            add_end(outlook, known[node]);
        else if (!add_node(outlook, node))
            return false;
    }
    return true;
}

bool forecast(const struct guide *guide, const struct option *steps, uint32_t step_count,
              Enad__V1__PlanStepResponse *response)
{
    struct outlook outlook = outlook_new(guide, step_count);
    g_autofree struct prospect *first = explore(&outlook, steps) ? solve(&outlook) : NULL;
    outlook_clear(&outlook);
    if (first && first->arrival > 0) {
        response->arrival_chance = clearly_less(first->arrival, 1) ? first->arrival : 1;
        response->expected_steps = first->steps / first->arrival;
        response->expected_seconds = first->seconds / first->arrival;
    }
    return first;
}

static inline void add_step(const struct guide *guide, uint32_t move, struct prospect *total)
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
        total->arrival *= onward / leaving;
    }
    total->steps += tries;
    total->seconds += tries * graph_seconds(graph, action);
}

void forecast_prefetch(const struct guide *guide, struct ids moves)
{
    FOR_EACH_ID (move, moves)
        prefetch(graph_estimate(guide->graph, guide->query->topology->moves[move].action));
}

void forecast_route(const struct guide *guide, const struct option *first, struct ids moves,
                    Enad__V1__PlanStepResponse *response)
{
    struct prospect total = {.arrival = 1};
    add_step(guide, first->move, &total);
    FOR_EACH_ID (move, moves)
        add_step(guide, move, &total);
    response->arrival_chance = total.arrival;
    response->expected_steps = total.steps;
    response->expected_seconds = total.seconds;
}
