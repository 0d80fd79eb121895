#include "daemon/plan/leg.h"

#include "daemon/route/search.h"

struct solution {
    /* Per node. */
    _Atomic struct hop *hops;
    double cost_to_go[];
};

static struct result *derive_votes(const void *old, struct version then, const void *data)
{
    const struct leg *leg = data;
    struct votes *new = votes_update(old, then, &leg->query->selection, &leg->marks);
    return new ? result_new(new, new->bytes, (GDestroyNotify)votes_free) : NULL;
}

static void free_solution(void *data)
{
    struct solution *solution = data;
    g_free(solution->hops);
    g_free(solution);
}

static struct result *derive_solution(G_GNUC_UNUSED const void *old,
                                      G_GNUC_UNUSED struct version then, const void *data)
{
    const struct leg *leg = data;
    const struct topology *topology = leg->query->memory->topology;
    size_t nodes = topology->node_count;
    struct solution *solution = g_malloc(sizeof(*solution) + nodes * sizeof(double));
    solution->hops = g_new0(_Atomic struct hop, nodes);
    search_costs_to_go(&leg->policy.network, leg->goals, solution->cost_to_go);
    return result_new(solution, nodes * (sizeof(double) + sizeof(struct hop)), free_solution);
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
static const struct recipe TRIAL_SOLUTION = {derive_solution, .has_sources = true};
static const struct recipe USUAL_SOLUTION = {derive_solution, .has_sources = true};
static const struct recipe REOPENED_SOLUTION = {derive_solution, .has_sources = true};
static const struct recipe FORECASTS = {derive_forecasts, .has_sources = true};

static void append_journey_key(const struct leg *leg, GByteArray *key)
{
    selection_append_goal_key(&leg->query->selection, key);
    key_append_ids(key, leg->goals);
    barriers_append_key(&leg->barriers, key);
}

/* What a key ends with, since the votes do not depend on it. Which delays there are is among a
 * result's sources instead, so lists that keep changing take turns in one place in the cache. */
struct key_ending {
    int64_t departure;
    /* Left off where there are none. */
    int64_t is_delayed;
};

static struct cache_key make_key(const struct leg *leg)
{
    const struct query *query = leg->query;
    g_autoptr(GByteArray) key = g_byte_array_sized_new(128);
    g_autoptr(GByteArray) family = g_byte_array_new();
    selection_append_context_key(&query->selection, key);
    append_journey_key(leg, key);
    struct key_ending ending = {query->costs.departure_key, true};
    g_byte_array_append(key, (const uint8_t *)&ending, sizeof(ending));
    selection_append_family_key(&query->selection, family);
    if (family->len)
        append_journey_key(leg, family);
    return workspace_key(query->workspace, key, family);
}

static const struct result *obtain_votes(const struct leg *leg)
{
    struct cache_key key = leg->key;
    key.recipe = &VOTES;
    key.length -= sizeof(struct key_ending);
    return workspace_obtain(leg->query->workspace, key, (struct sources){0}, leg);
}

static const struct result *obtain(const struct leg *leg, const struct recipe *recipe,
                                   struct sources sources)
{
    size_t length = leg->key.length - (leg->policy.network.delays.count ? 0 : sizeof(int64_t));
    return workspace_obtain(leg->query->workspace,
                            (struct cache_key){recipe, leg->key.bytes, .length = length}, sources,
                            leg);
}

/* Completes a policy that has only its network. */
static bool solve(struct leg *leg, const struct recipe *recipe, uint64_t prices_serial,
                  uint64_t signature)
{
    const struct result *result =
        obtain(leg, recipe,
               (struct sources){{prices_serial, leg->votes_serial, signature,
                                 leg->policy.network.delays.signature}});
    if (!result)
        return false;
    const struct solution *solution = result->value;
    leg->policy.cost_to_go = solution->cost_to_go;
    leg->policy.hops = solution->hops;
    leg->policy_serial = result->serial;
    return true;
}

static struct ids list_moves_into(const struct topology *topology, struct ids nodes,
                                  struct pool *pool)
{
    g_autoptr(GArray) moves = id_array_new();
    FOR_EACH_ID (node, nodes)
        g_array_append_vals(moves, moves_into(topology, node).at, moves_into(topology, node).count);
    return (struct ids){pool_copy_array(pool, moves), moves->len};
}

bool leg_open_as(struct leg *leg, const struct query *query, struct journey journey,
                 enum voting voting)
{
    static const struct vote_counts NO_VOTES;
    const struct topology *topology = query->memory->topology;
    *leg = (struct leg){query, journey, .goals = journey_goal_nodes(journey, query->pool)};
    leg->barriers = barriers_raise(query->memory, &query->restrictions, leg->goals, query->pool);
    leg->key = make_key(leg);
    if (voting == WITH_VOTES) {
        leg->marks = marks_new(topology, list_moves_into(topology, leg->goals, query->pool),
                               leg->barriers.blocked_moves, query->pool);
        const struct result *votes = obtain_votes(leg);
        if (!votes)
            return false;
        leg->votes = votes->value;
        leg->votes_serial = votes->serial;
    }
    leg->policy.network = network_within(query, &leg->barriers);
    leg->policy.network.votes = leg->votes ? &leg->votes->counts : &NO_VOTES;
    return solve(leg, &SOLUTION, query->costs.serial, leg->barriers.signature);
}

bool leg_on_trial(const struct leg *leg, struct leg *other)
{
    const struct result *prices = costs_on_trial(leg->query->workspace, &leg->query->costs);
    if (!prices)
        return false;
    *other = *leg;
    other->policy.network.other_prices = prices->value;
    return solve(other, &TRIAL_SOLUTION, prices->serial, leg->barriers.signature);
}

static bool solve_reopened(const struct leg *leg, const struct recipe *recipe,
                           const struct result *prices, struct leg *other)
{
    const struct query *query = leg->query;
    const struct topology *topology = query->memory->topology;
    *other = *leg;
    struct network *network = &other->policy.network;
    network->other_prices = prices ? prices->value : NULL;
    network->vetoed = topology->illegal ? topology->illegal
                                        : POOL_ZEROS(query->pool, bool, topology->action_count);
    return solve(other, recipe, query->costs.serial, leg->barriers.signature);
}

bool leg_reopened(const struct leg *leg, struct leg *other)
{
    return solve_reopened(leg, &REOPENED_SOLUTION, NULL, other);
}

bool leg_as_usual(const struct leg *leg, struct leg *other)
{
    const struct result *prices = costs_as_usual(leg->query->workspace, &leg->query->costs);
    return prices && solve_reopened(leg, &USUAL_SOLUTION, prices, other);
}

bool leg_with_delays(const struct leg *leg, struct delays delays, struct leg *other)
{
    *other = *leg;
    other->policy.network.other_prices = NULL;
    other->policy.network.delays = delays;
    return solve(other, &SOLUTION, leg->query->costs.serial, leg->barriers.signature);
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
    const struct result *everywhere =
        obtain(leg, &FORECASTS, (struct sources){{leg->policy_serial}});
    return everywhere && forecast_with(leg, everywhere->value, steps, count, forecast);
}

struct trip_time stretch_time(const struct query *query, struct stretch stretch,
                              double expected_seconds)
{
    double delay = 0;
    FOR_EACH_ID (move, query->delays.count ? stretch.moves : (struct ids){0})
        delay += delay_time(query->delays, query->memory->topology->moves[move].action);
    /* A robot may leave the route before it meets them. */
    delay = MIN(delay, expected_seconds);
    struct trip_time time = trip_time_of(query->costs.prices, &query->costs.knowledge, stretch,
                                         expected_seconds - delay);
    time.extra_seconds = delay;
    return time;
}

struct trip_time leg_time(const struct leg *leg, const GArray *steps, double expected_seconds)
{
    g_autoptr(GArray) moves = g_array_sized_new(false, false, sizeof(uint32_t), steps->len);
    g_array_set_size(moves, steps->len);
    for (uint32_t i = 0; i < steps->len; i++)
        g_array_index(moves, uint32_t, i) = option_at(steps, i)->move;
    policy_list_moves(&leg->policy, option_at(steps, steps->len - 1)->next, moves);
    return stretch_time(leg->query,
                        (struct stretch){ids_of(moves), .earlier = leg->journey.came_by},
                        expected_seconds);
}
