#include "daemon/plan/leg.h"

#include "daemon/route/search.h"

struct solution {
    /* Per action; NULL where the context's prices hold. */
    double *per_try;
    /* Per node. */
    _Atomic uint32_t *moves;
    double cost_to_go[];
};

static struct result *derive_votes(const void *old, struct version then, const void *data)
{
    const struct leg *leg = data;
    struct votes *new = votes_update(old, then, &leg->query->selection, &leg->marks);
    return new ? result_new(new, new->bytes, (GDestroyNotify)votes_free) : NULL;
}

static struct network network_of(const struct leg *leg, const struct solution *solution)
{
    struct network network = network_within(leg->query, &leg->barriers);
    network.per_try = solution->per_try ? solution->per_try : network.per_try;
    return network;
}

static void free_solution(void *data)
{
    struct solution *solution = data;
    g_free(solution->per_try);
    g_free(solution->moves);
    g_free(solution);
}

static struct result *derive_solution(G_GNUC_UNUSED const void *old,
                                      G_GNUC_UNUSED struct version then, const void *data)
{
    const struct leg *leg = data;
    const struct topology *topology = leg->query->memory->topology;
    size_t nodes = topology->node_count;
    struct solution *solution = g_malloc(sizeof(*solution) + nodes * sizeof(double));
    solution->moves = g_new0(_Atomic uint32_t, nodes);
    solution->per_try = vote_prices_new(topology, leg->query->costs.prices, leg->barriers.vetoed,
                                        &leg->votes->counts);
    struct network network = network_of(leg, solution);
    search_costs_to_go(&network, leg->goals, solution->cost_to_go);
    size_t bytes = nodes * (sizeof(double) + sizeof(uint32_t)) +
                   (solution->per_try ? topology->action_count * sizeof(double) : 0);
    return result_new(solution, bytes, free_solution);
}

static struct result *derive_forecasts(G_GNUC_UNUSED const void *old,
                                       G_GNUC_UNUSED struct version then, const void *data)
{
    const struct leg *leg = data;
    return result_new(forecast_everywhere(&leg->policy),
                      leg->query->memory->topology->node_count * sizeof(struct forecast), g_free);
}

static const struct recipe VOTES = {.derive = derive_votes};
static const struct recipe SOLUTION = {derive_solution, .has_sources = true};
static const struct recipe FORECASTS = {derive_forecasts, .has_sources = true};

static const struct result *obtain(const struct leg *leg, const struct recipe *recipe)
{
    return workspace_obtain(leg->query->workspace,
                            (struct cache_key){recipe, leg->key.bytes, leg->key.length},
                            leg->sources, leg);
}

static struct cache_key make_key(const struct leg *leg)
{
    g_autoptr(GByteArray) key = g_byte_array_sized_new(128);
    selection_append_context_key(&leg->query->selection, key);
    selection_append_goal_key(&leg->query->selection, key);
    key_append_ids(key, leg->goals);
    barriers_append_key(&leg->barriers, key);
    return (struct cache_key){
        .bytes = memcpy(pool_alloc(leg->query->pool, key->len), key->data, key->len),
        .length = key->len};
}

static struct ids list_moves_into(const struct topology *topology, struct ids nodes,
                                  struct pool *pool)
{
    g_autoptr(GArray) moves = id_array_new();
    FOR_EACH_ID (node, nodes)
        g_array_append_vals(moves, moves_into(topology, node).at, moves_into(topology, node).count);
    return (struct ids){pool_copy_array(pool, moves), moves->len};
}

bool leg_open(struct leg *leg, const struct query *query, struct journey journey)
{
    const struct topology *topology = query->memory->topology;
    *leg = (struct leg){query, journey, .goals = journey_goal_nodes(journey, query->pool)};
    leg->barriers = barriers_raise(query->memory, &query->restrictions, leg->goals, query->pool);
    leg->marks = marks_new(topology, list_moves_into(topology, leg->goals, query->pool),
                           leg->barriers.blocked_moves, query->pool);
    leg->key = make_key(leg);
    const struct result *votes = obtain(leg, &VOTES);
    if (!votes)
        return false;
    leg->votes = votes->value;
    leg->sources = (struct sources){{query->costs.serial, votes->serial, leg->barriers.signature}};
    const struct result *solved = obtain(leg, &SOLUTION);
    if (!solved)
        return false;
    const struct solution *solution = solved->value;
    leg->policy = (struct policy){network_of(leg, solution), &leg->votes->counts,
                                  solution->cost_to_go, solution->moves};
    return true;
}

static bool forecast_with(const struct leg *leg, const struct forecast *everywhere,
                          const struct option *steps, uint32_t count, struct forecast *forecast)
{
    return count ? forecast_after_steps(&leg->policy, everywhere, steps, count, forecast)
                 : forecast_from(&leg->policy, everywhere, leg->journey.start, forecast);
}

bool leg_forecast(const struct leg *leg, const struct option *steps, uint32_t count,
                  struct forecast *forecast)
{
    if (forecast_with(leg, NULL, steps, count, forecast))
        return true;
    const struct result *everywhere = obtain(leg, &FORECASTS);
    return everywhere && forecast_with(leg, everywhere->value, steps, count, forecast);
}
