#include "daemon/cost/prices.h"

#include "daemon/cost/vote_price.h"

enum {
    PREFETCH_DISTANCE = 16,
};

/* Drivers seldom come back to a node, and seldom slip. Random walkers do so on a good share of
 * their steps. */
static const double RANDOM_RETURNS = 0.06;
static const double RANDOM_SLIPS = 0.1;

/* What one action adds to the site's sums. */
struct term_of_sums {
    double usual;
    uint32_t untimed_tries;
    /* Those that did not end as most did. */
    uint32_t untimed_slips;
    bool is_taken;
};

void prices_free(struct prices *prices)
{
    pages_clear(&prices->quotes);
    pages_clear(&prices->shares);
    pages_clear(&prices->chances);
    pages_clear(&prices->terms);
    g_free(prices->traits);
    g_free(prices->step_costs);
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        g_free(prices->stamps[layer]);
    g_free(prices);
}

static void *copy_or_zeros(const void *old, size_t bytes)
{
    return old ? g_memdup2(old, bytes) : g_malloc0(bytes);
}

static struct prices *copy_prices(const struct prices *old, const struct knowledge *knowledge)
{
    const struct topology *topology = knowledge->topology;
    uint32_t actions = topology->action_count;
    struct prices *prices = g_new(struct prices, 1);
    *prices = (struct prices){
        .topology_serial = topology->serial,
        .counts_trips = knowledge->counts_trips,
        .quotes = PAGES_COPY(&old->quotes, struct quote, actions),
        .traits = copy_or_zeros(old->traits, actions),
        .shares = PAGES_COPY(&old->shares, double, actions),
        .chances = PAGES_COPY(&old->chances, double, topology->move_count + 1),
        .step_costs =
            copy_or_zeros(old->step_costs, (arrival_count(topology) + 1) * sizeof(double)),
        .cheapest_step = old->cheapest_step,
        .terms = PAGES_COPY(&old->terms, struct term_of_sums, actions),
        .sums = old->sums,
    };
    for (int layer = 0; layer < LAYER_COUNT && knowledge->layers[layer]; layer++)
        prices->stamps[layer] =
            g_memdup2(knowledge->layers[layer]->stamps, actions * sizeof(uint32_t));
    return prices;
}

static GArray *list_relearnt(const struct prices *old, const struct prices *new, uint32_t actions)
{
    g_assert(new->stamps[LAYER_ACTIVE]);
    GArray *relearnt = id_array_new();
    for (uint32_t action = 1; action < actions; action++)
        if (!old->traits ||
            old->stamps[LAYER_ACTIVE][action] != new->stamps[LAYER_ACTIVE][action] ||
            (new->stamps[LAYER_PREFERRED] &&
             old->stamps[LAYER_PREFERRED][action] != new->stamps[LAYER_PREFERRED][action]))
            id_array_add(relearnt, action);
    return relearnt;
}

static void add_to_sums(struct site_sums *sums, struct term_of_sums term,
                        const struct known_action *known, int sign)
{
    if (term.is_taken)
        scale_sums_add(&sums->scale, term.usual, known, sign);
    sums->untimed_tries += (uint64_t)sign * term.untimed_tries;
    sums->untimed_slips += (uint64_t)sign * term.untimed_slips;
}

static void update_sums(struct prices *prices, const struct knowledge *knowledge, uint32_t action)
{
    struct known_action known = know_action(knowledge, action);
    struct term_of_sums term = {known.summary->timing.usual,
                                .is_taken = is_taken(knowledge, action)};
    uint32_t most = 0;
    FOR_EACH_ID (move, has_times(known.summary) ? (struct ids){0}
                                                : moves_of(knowledge->topology, action)) {
        uint32_t tries = estimates_tries(knowledge->layers[LAYER_ACTIVE], move);
        term.untimed_tries += tries;
        most = MAX(most, leads_on(knowledge->topology, move) ? tries : 0);
    }
    term.untimed_slips = term.untimed_tries - most;
    struct term_of_sums *kept = PAGES_EDIT(&prices->terms, struct term_of_sums, action);
    add_to_sums(&prices->sums, *kept, &known, -1);
    add_to_sums(&prices->sums, *kept = term, &known, +1);
}

static bool is_random(const struct site_sums *sums, const struct estimates *active)
{
    return (double)active->returns > RANDOM_RETURNS * (double)active->untimed_steps ||
           (double)sums->untimed_slips > RANDOM_SLIPS * (double)sums->untimed_tries;
}

static void share_out(struct prices *prices, const struct knowledge *knowledge, uint32_t node)
{
    const struct topology *topology = knowledge->topology;
    const struct estimates *active = knowledge->layers[LAYER_ACTIVE];
    double tries = 0;
    bool has_untimed = false;
    FOR_EACH_ID (action, actions_at(topology, node)) {
        if (!is_taken(knowledge, action))
            continue;
        tries += MAX(estimates_action_tries(active, topology, action), 1);
        has_untimed |= PAGES_GET(&prices->terms, struct term_of_sums, action)->usual == 0;
    }
    FOR_EACH_ID (action, has_untimed ? actions_at(topology, node) : (struct ids){0})
        *PAGES_EDIT(&prices->shares, double, action) =
            MAX(estimates_action_tries(active, topology, action), 1) / tries;
}

static void price_action(struct prices *prices, const struct knowledge *knowledge, uint32_t action,
                         bool has_new_tries)
{
    const struct topology *topology = knowledge->topology;
    const struct conditions *conditions = &prices->conditions;
    struct full_quote full =
        quote_action(knowledge, conditions, action, has_new_tries ? &prices->chances : NULL);
    *PAGES_EDIT(&prices->quotes, struct quote, action) = full.quote;
    prices->traits[action] = full.traits;
    double price = full.quote.price;
    if (full.traits & TRAIT_UNMEASURED && !conditions->is_random &&
        !conditions->departure.scale.is_in_seconds)
        price *= unscaled_vote_factor(0, 0, share_of(prices, action));
    FOR_EACH_ID (move, moves_of(topology, action)) {
        double cost = step_cost(price, move_chance(prices, topology, move));
        prices->step_costs[topology->arrival_places[move]] = cost;
        prices->cheapest_step = MIN(prices->cheapest_step, cost);
    }
}

/* Per node: whether an action from there, or the reverse of one, has been learnt again. */
static bool *find_changed_nodes(const struct prices *old, const struct prices *new,
                                const struct topology *topology, struct ids relearnt)
{
    bool *changed = g_new0(bool, topology->node_count);
    if (old->conditions.is_random != new->conditions.is_random)
        return memset(changed, true, topology->node_count);
    FOR_EACH_ID (action, relearnt)
        changed[topology->actions[action].node] = changed[topology->targets[action]] = true;
    return changed;
}

/* Actions with any of these traits have a new price, even with the same estimates. */
static uint8_t find_stale_traits(const struct departure *old, const struct departure *new)
{
    if (old->time_us != new->time_us || old->scale.is_in_seconds != new->scale.is_in_seconds ||
        old->scale.is_measured != new->scale.is_measured)
        return UINT8_MAX;
    return old->scale.typical_step != new->scale.typical_step ||
                   old->scale.seconds_a_metre != new->scale.seconds_a_metre
               ? TRAIT_SCALES
               : 0;
}

/* What a quote reads is scattered, and waiting for it would take half of the time. */
static void prefetch_estimates(const struct knowledge *knowledge, uint32_t action, unsigned slot)
{
    const struct estimates *active = knowledge->layers[LAYER_ACTIVE];
    uint32_t reverse = knowledge->topology->reverses[action];
    prefetch(summary_of(active, action));
    prefetch(summary_of(active, reverse));
    prefetch(&summary_of(active, reverse)->has_rhythm);
    prefetch(&PAGES_GET(&active->rhythms, struct rhythm, reverse)->delay[slot]);
    prefetch(&PAGES_GET(&active->rhythms, struct rhythm, action)->delay[slot]);
}

static void price_stale_actions(struct prices *prices, const struct prices *old,
                                const struct knowledge *knowledge, struct ids relearnt)
{
    const struct topology *topology = knowledge->topology;
    g_autofree bool *changed = find_changed_nodes(old, prices, topology, relearnt);
    for (uint32_t node = 1; node < topology->node_count && !prices->conditions.is_random; node++)
        if (changed[node])
            share_out(prices, knowledge, node);
    uint8_t stale = find_stale_traits(&old->conditions.departure, &prices->conditions.departure);
    unsigned slot = rhythm_slot(prices->conditions.departure.hour_of_week);
    /* In the order of the arrays, which is far quicker than node by node. */
    for (uint32_t action = 1; action < topology->action_count; action++) {
        bool has_changed = changed[topology->actions[action].node];
        uint32_t ahead = action + PREFETCH_DISTANCE;
        if (ahead < topology->action_count &&
            (prices->traits[ahead] & stale || changed[topology->actions[ahead].node]))
            prefetch_estimates(knowledge, ahead, slot);
        if (has_changed || (prices->traits[action] & TRAIT_TAKEN && prices->traits[action] & stale))
            price_action(prices, knowledge, action, has_changed);
        prices->any_traits |= prices->traits[action];
    }
}

struct prices *prices_update(const struct prices *old, const struct knowledge *knowledge,
                             int64_t depart_us, uint8_t hour_of_week)
{
    static const struct prices EMPTY = {.cheapest_step = G_MAXFLOAT};
    const struct topology *topology = knowledge->topology;
    if (!old || old->topology_serial != topology->serial ||
        old->counts_trips != knowledge->counts_trips)
        old = &EMPTY;
    struct prices *prices = copy_prices(old, knowledge);
    g_autoptr(GArray) relearnt = list_relearnt(old, prices, topology->action_count);
    FOR_EACH_ID (action, ids_of(relearnt))
        update_sums(prices, knowledge, action);
    prices->conditions =
        (struct conditions){{depart_us, hour_of_week, site_scale_of(&prices->sums.scale)},
                            is_random(&prices->sums, knowledge->layers[LAYER_ACTIVE])};
    price_stale_actions(prices, old, knowledge, ids_of(relearnt));
    /* Action 0 stands for one that only a request knows of. */
    struct site_scale scale = prices->conditions.departure.scale;
    *PAGES_EDIT(&prices->quotes, struct quote, 0) =
        (struct quote){scale.typical_step, scale.is_measured ? scale.typical_step : 0, .tries = 1};
    prices->bytes = pages_bytes(&prices->quotes) + pages_bytes(&prices->shares) +
                    pages_bytes(&prices->chances) + pages_bytes(&prices->terms) +
                    topology->action_count * (1 + LAYER_COUNT * sizeof(uint32_t) + sizeof(double));
    return prices;
}

static double *copy_price_list(const struct prices *prices, uint32_t actions)
{
    double *list = g_new(double, actions);
    for (uint32_t action = 0; action < actions; action++)
        list[action] = quote_of(prices, action)->price;
    return list;
}

double *prices_as_usual(const struct prices *prices, const struct knowledge *knowledge)
{
    double *list = copy_price_list(prices, knowledge->topology->action_count);
    for (uint32_t action = 1; action < knowledge->topology->action_count; action++)
        if (prices->traits[action] & TRAIT_DISRUPTED)
            list[action] = quote_action(knowledge, &prices->conditions, action, NULL).usual_price;
    return list;
}

static double price_on_trial(const struct prices *prices, const struct knowledge *knowledge,
                             uint32_t action, struct arrivals arrivals)
{
    const struct conditions *conditions = &prices->conditions;
    struct known_action known = know_action(knowledge, action);
    struct prediction prediction = {.price = quote_of(prices, action)->price};
    uint8_t traits = prices->traits[action];
    /* Where the votes rule, a trial can only show that a failure is over. */
    bool can_teach = !(traits & TRAIT_UNMEASURED) || known.summary->failures ||
                     conditions->departure.scale.is_measured;
    if (!can_teach || isinf(prediction.price) || is_priced_by_counts(conditions, known.summary))
        return prediction.price;
    /* Otherwise no part of its price depends on the hour. */
    if (known.summary->has_rhythm || traits & TRAIT_FAILS)
        prediction = quote_action(knowledge, conditions, action, NULL).prediction;
    return trial_price(&known, &prediction, conditions->departure.scale, arrivals);
}

double *prices_on_trial(const struct prices *prices, const struct knowledge *knowledge,
                        struct arrivals arrivals)
{
    double *list = copy_price_list(prices, knowledge->topology->action_count);
    for (uint32_t action = 1; action < knowledge->topology->action_count; action++)
        if (prices->traits[action] & TRAIT_TAKEN)
            list[action] = price_on_trial(prices, knowledge, action, arrivals);
    return list;
}
