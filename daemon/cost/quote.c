#include "daemon/cost/quote.h"

enum {
    /* Preferred episodes price an action alone from this many tries on. */
    ENOUGH_PREFERRED_TRIES = 3,
    /* Where failures come at random, a lost robot costs this many typical steps. */
    RANDOM_LOSS_STEPS = 100,
};

/* Every step must cost something. */
static const double MIN_SECONDS = 0.001;
/* An action is disrupted above this many times its usual price. */
static const double DISRUPTION_RATIO = 1.25;
/* Up to this share of passages, a wait does not reach the 90th percentile. */
static const double RARE_WAITS = 0.1;

/* Where an action's tries end, as shares of them all. */
struct outcomes {
    double onward;
    double lost;
    uint32_t onward_moves;
};

static bool has_enough_preferred(const struct knowledge *knowledge, uint32_t action)
{
    const struct estimates *const *layers = knowledge->layers;
    uint32_t tries = layers[LAYER_PREFERRED] ? estimates_action_tries(layers[LAYER_PREFERRED],
                                                                      knowledge->topology, action)
                                             : 0;
    return tries >= ENOUGH_PREFERRED_TRIES ||
           (tries &&
            tries == estimates_action_tries(layers[LAYER_ACTIVE], knowledge->topology, action));
}

static enum layer pricing_layer(const struct knowledge *knowledge, uint32_t action)
{
    const struct estimates *const *layers = knowledge->layers;
    return has_enough_preferred(knowledge, action) &&
                   (has_times(summary_of(layers[LAYER_PREFERRED], action)) ||
                    !has_times(summary_of(layers[LAYER_ACTIVE], action)))
               ? LAYER_PREFERRED
               : LAYER_ACTIVE;
}

static struct known_action know_in_layer(const struct knowledge *knowledge, enum layer layer,
                                         uint32_t action)
{
    const struct topology *topology = knowledge->topology;
    const struct estimates *estimates = knowledge->layers[layer];
    const struct map_edge *edge = edge_of(topology, action);
    struct known_action known = {summary_of(estimates, action),
                                 .length = topology->lengths ? topology->lengths[action] : 0};
    /* The table of a rhythm that has ended is still there. */
    if (known.summary->has_rhythm)
        known.rhythm = PAGES_GET(&estimates->rhythms, struct rhythm, action);
    if (knowledge->counts_trips && known.summary->has_queues) {
        const struct queueing *queueing = queueing_of(estimates, action);
        known.summary = &queueing->summary;
        known.rhythm = known.summary->has_rhythm ? &queueing->rhythm : NULL;
    }
    /* A move between two waypoints is as real as an edge. */
    known.on_map = edge || known.length > 0;
    if (edge && edge->record->seconds > 0) {
        known.length = 0;
        known.least_seconds = MAX(edge->record->seconds, MIN_SECONDS);
    } else if (edge && edge->record->speed_limit > 0) {
        known.least_seconds = known.length / edge->record->speed_limit;
    }
    return known;
}

struct known_action know_action(const struct knowledge *knowledge, uint32_t action)
{
    return know_in_layer(knowledge, pricing_layer(knowledge, action), action);
}

double seconds_per_robot(const struct knowledge *knowledge, uint32_t action)
{
    const struct queueing *queueing =
        queueing_of(knowledge->layers[pricing_layer(knowledge, action)], action);
    return queueing ? queueing->seconds_each : 0;
}

static const struct map_edge *open_edge(const struct knowledge *knowledge, uint32_t action)
{
    return knowledge->trusts_map ? edge_of(knowledge->topology, action) : NULL;
}

bool is_taken(const struct knowledge *knowledge, uint32_t action)
{
    return summary_of(knowledge->layers[LAYER_ACTIVE], action)->passages > 0 ||
           open_edge(knowledge, action);
}

/* The tries that made the move, or that it is granted. An open edge is granted one success if it
 * has none. Preferred tries get one more, shared out as among all, so they remove no route. */
static double weight_of_move(const struct knowledge *knowledge, uint32_t move, double active_tries,
                             bool is_preferred)
{
    const struct map_edge *edge = open_edge(knowledge, knowledge->topology->moves[move].action);
    double tries = estimates_tries(knowledge->layers[LAYER_ACTIVE], move);
    if (tries == 0)
        return edge && edge->move == move;
    return is_preferred
               ? estimates_tries(knowledge->layers[LAYER_PREFERRED], move) + tries / active_tries
               : tries;
}

static struct outcomes count_outcomes(const struct knowledge *knowledge, uint32_t action,
                                      struct pages *chances)
{
    const struct topology *topology = knowledge->topology;
    bool is_preferred = has_enough_preferred(knowledge, action);
    double tries = is_preferred
                       ? estimates_action_tries(knowledge->layers[LAYER_ACTIVE], topology, action)
                       : 0;
    struct outcomes sums = {0};
    double total = 0;
    FOR_EACH_ID (move, moves_of(topology, action)) {
        double weight = weight_of_move(knowledge, move, tries, is_preferred);
        total += weight;
        sums.lost += topology->moves[move].to == NOWHERE ? weight : 0;
        sums.onward += leads_on(topology, move) ? weight : 0;
        sums.onward_moves += weight > 0 && leads_on(topology, move);
    }
    FOR_EACH_ID (move, chances ? moves_of(topology, action) : (struct ids){0}) {
        double weight =
            leads_on(topology, move) ? weight_of_move(knowledge, move, tries, is_preferred) : 0;
        double chance = weight > 0 ? weight / sums.onward : 0;
        if (*PAGES_GET(chances, double, topology->outcomes[move]) != chance)
            *PAGES_EDIT(chances, double, topology->outcomes[move]) = chance;
    }
    return total > 0 ? (struct outcomes){sums.onward / total, sums.lost / total, sums.onward_moves}
                     : sums;
}

/* Every try is like any other, so the counts say all. */
static void quote_by_counts(struct full_quote *full, struct outcomes outcomes,
                            struct site_scale scale)
{
    double per_try = full->guess + outcomes.lost * RANDOM_LOSS_STEPS * scale.typical_step;
    full->quote.price = full->usual_price = with_retries(per_try, outcomes.onward);
    full->quote.tries = with_retries(1, outcomes.onward + outcomes.lost);
    full->quote.seconds = full->lasting_seconds = full->quote.tries * full->guess;
    full->quote.breakdown =
        (struct breakdown){.setback_seconds = (float)(full->quote.seconds - full->guess),
                           .setback_chance = (float)(1 - 1 / full->quote.tries)};
    full->success = outcomes.onward;
    full->failure_price = full->quote.price - full->guess;
}

/* A rare wait can be very long, and must not pass for the size of an everyday retry. */
static struct breakdown breakdown_of(const struct full_quote *full)
{
    const struct prediction *prediction = &full->prediction;
    const struct summary *summary = full->known.summary;
    double setback =
        full->quote.seconds - prediction->usual * prediction->hour * (1 + prediction->news);
    double chance = 1 - 1 / full->quote.tries;
    uint32_t waits = summary->failures - summary->losses - summary->give_ups;
    if (waits > RARE_WAITS * summary->passages)
        chance += (1 - chance) * waits / (summary->passages + 1);
    else
        setback -= summary->wait_seconds;
    return (struct breakdown){(float)prediction->hour,
                              (float)(prediction->usual * prediction->news),
                              chance > 0 ? (float)setback : 0, (float)chance};
}

static void quote_by_passages(struct full_quote *full, const struct knowledge *knowledge,
                              const struct departure *departure, uint32_t action)
{
    uint32_t back = knowledge->topology->reverses[action];
    struct known_action reverse = know_action(knowledge, back);
    full->prediction =
        predict(&full->known, back && is_taken(knowledge, back) ? &reverse : NULL, departure);
    const struct summary *summary = full->known.summary;
    const double *parts = full->prediction.parts;
    double tries = 1 + summary->extra_tries;
    /* A robot that keeps to its route tries again after a failure that leaves it where it was. */
    double repeats = summary->failures ? (double)summary->unforgiven_failures * summary->give_ups /
                                             summary->failures / MAX(successes_of(summary), 1)
                                       : 0;
    double repeat_seconds =
        summary->failure_seconds > 0 ? summary->failure_seconds : parts[PART_USUAL];
    full->quote.price = full->prediction.price;
    full->quote.tries = tries + repeats;
    full->quote.seconds = full->prediction.seconds + repeats * repeat_seconds;
    full->quote.breakdown = breakdown_of(full);
    full->success = full->prediction.chance / tries;
    full->usual_price = parts[PART_USUAL] + parts[PART_USUAL_FAILURES] + parts[PART_DOUBT];
    full->failure_price = parts[PART_USUAL_FAILURES] + parts[PART_FAILURES_THIS_HOUR] +
                          parts[PART_BLOCKAGE] + parts[PART_USUAL] * (1 - 1 / tries);
    full->lasting_seconds = parts[PART_USUAL] + parts[PART_THESE_DAYS] + summary->wait_seconds +
                            repeats * repeat_seconds;
    full->traits |= summary->failures || reverse.summary->failures ? TRAIT_SCALES : 0;
}

static bool is_unmeasured(const struct knowledge *knowledge, const struct full_quote *full,
                          struct site_scale scale, uint32_t action)
{
    const struct topology *topology = knowledge->topology;
    /* Between waypoints the length is known, and votes only show where there was room to wander. */
    bool is_at_waypoint =
        topology->positions && !isnan(topology->positions[topology->actions[action].node].x);
    bool is_surveyed = full->known.length > 0 || full->known.least_seconds > 0;
    return !has_times(full->known.summary) && !is_at_waypoint &&
           !(is_surveyed && scale.is_measured);
}

struct full_quote quote_action(const struct knowledge *knowledge,
                               const struct conditions *conditions, uint32_t action,
                               struct pages *chances)
{
    struct site_scale scale = conditions->departure.scale;
    struct outcomes outcomes = count_outcomes(knowledge, action, chances);
    struct full_quote full = {.quote = {INFINITY, .tries = 1},
                              .layer = pricing_layer(knowledge, action)};
    full.known = know_in_layer(knowledge, full.layer, action);
    full.guess = guessed_seconds(&full.known, scale);
    full.traits = (is_taken(knowledge, action) ? TRAIT_TAKEN : 0) |
                  (full.known.summary->timing.usual > 0 ? TRAIT_TIMED : TRAIT_SCALES) |
                  (full.layer == LAYER_PREFERRED ? TRAIT_PREFERRED : 0);
    if (outcomes.onward_moves == 0)
        full.lasting_seconds = full.guess;
    else if (is_priced_by_counts(conditions, full.known.summary))
        quote_by_counts(&full, outcomes, scale);
    else
        quote_by_passages(&full, knowledge, &conditions->departure, action);
    /* The lengths in an arena are no guide to times. */
    if (!scale.is_measured && !(scale.is_in_seconds && knowledge->topology->edges))
        full.quote.seconds = full.lasting_seconds = 0;
    if (outcomes.onward_moves == 0)
        return full;
    full.quote.loss = outcomes.lost / (outcomes.lost + outcomes.onward);
    full.traits |= (outcomes.onward_moves > 1 ? TRAIT_FORKS : 0) |
                   (full.failure_price > 0 ? TRAIT_FAILS : 0) |
                   (is_unmeasured(knowledge, &full, scale, action) ? TRAIT_UNMEASURED : 0) |
                   (full.quote.price > DISRUPTION_RATIO * full.usual_price ? TRAIT_DISRUPTED : 0);
    return full;
}
