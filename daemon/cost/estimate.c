#include "daemon/cost/estimate.h"

#include <math.h>

enum {
    /* Preferred episodes price an action alone from this many tries on. */
    ENOUGH_PREFERRED_TRIES = 3,
    /* Zero seconds is legal input, but every step must cost something. */
    MIN_MEAN_MS = 1,
    /* Recent tries count once they differ by this many standard errors. */
    CHANGE_THRESHOLD = 3,
};

/* However alike the tries were, the next is taken to vary by this share. */
static const double MIN_JITTER = 0.05;

static const struct tally *tally_of(const struct pages *tallies, uint32_t move)
{
    return PAGES_GET(tallies, struct tally, move);
}

static double *chance_of(struct pages *chances, uint32_t move)
{
    return PAGES_EDIT(chances, double, move);
}

static uint32_t tries_of(const struct sample *sample, const struct pages *tallies, uint32_t move)
{
    return tallies && tallies->count && move != sample->forgiven ? tally_of(tallies, move)->tries
                                                                 : 0;
}

static struct tally sum_tallies(const struct sample *sample, const struct pages *tallies,
                                uint32_t action)
{
    struct tally sum = {0};
    FOR_EACH_ID (move, moves_of(sample->topology, action)) {
        if (tries_of(sample, tallies, move) == 0)
            continue;
        sum.tries += tally_of(tallies, move)->tries;
        sum.timed_tries += tally_of(tallies, move)->timed_tries;
        sum.total_ms += tally_of(tallies, move)->total_ms;
        sum.squared_ms += tally_of(tallies, move)->squared_ms;
    }
    return sum;
}

struct sums {
    struct tally layers[LAYER_COUNT];
    /* The preferred episodes give the outcomes. */
    bool enough_preferred;
    /* The layer that gives the times. */
    enum layer layer;
};

static struct sums sum_layers(const struct sample *sample, uint32_t action)
{
    struct tally active = sum_tallies(sample, &sample->tallies[LAYER_ACTIVE], action);
    struct tally preferred = sum_tallies(sample, &sample->tallies[LAYER_PREFERRED], action);
    bool enough =
        preferred.tries > 0 && preferred.tries >= MIN(ENOUGH_PREFERRED_TRIES, active.tries);
    bool has_times = preferred.timed_tries > 0 || active.timed_tries == 0;
    return (struct sums){
        {active, preferred}, enough, enough && has_times ? LAYER_PREFERRED : LAYER_ACTIVE};
}

enum layer estimate_recent_layer(const struct sample *sample, uint32_t action)
{
    struct sums sums = sum_layers(sample, action);
    return sums.layers[sums.layer].timed_tries > RECENT_TRIES ? sums.layer : LAYER_COUNT;
}

static bool is_failure(const struct topology *topology, uint32_t move)
{
    const struct map_edge *edge = edge_of(topology, topology->moves[move].action);
    uint32_t end = topology->moves[move].to;
    return edge ? move != edge->move : end == NOWHERE || end == move_origin(topology, move);
}

/* The action's edge, if it may be used without a success among the active episodes. */
static const struct map_edge *open_edge(const struct sample *sample, uint32_t action)
{
    return sample->trusts_map ? edge_of(sample->topology, action) : NULL;
}

uint32_t estimate_lone_failure(const struct sample *sample, uint32_t action)
{
    const struct topology *topology = sample->topology;
    uint32_t failure = 0;
    bool can_succeed = open_edge(sample, action);
    FOR_EACH_ID (move, moves_of(topology, action)) {
        uint32_t tries = tally_of(&sample->tallies[LAYER_ACTIVE], move)->tries;
        if (tries == 0)
            continue;
        if (!is_failure(topology, move))
            can_succeed = true;
        else if (tries > 1 || failure)
            return 0;
        else
            failure = move;
    }
    return can_succeed ? failure : 0;
}

/* How far to move toward the recent value, given its squared distance and the variance of that. */
static double recent_share(double squared_distance, double variance)
{
    double threshold = CHANGE_THRESHOLD * CHANGE_THRESHOLD * variance;
    return squared_distance > threshold ? 1 - threshold / squared_distance : 0;
}

struct timing {
    double mean;
    double error;
};

static struct timing timing_of(struct tally sum)
{
    double n = sum.timed_tries;
    unsigned __int128 spread =
        sum.squared_ms * sum.timed_tries - (unsigned __int128)sum.total_ms * sum.total_ms;
    return (struct timing){(double)sum.total_ms / n,
                           n > 1 ? sqrt((double)spread / (n - 1)) / n : 0};
}

static void estimate_time(struct estimate *estimate, struct tally all, struct tally recent)
{
    estimate->tries = all.timed_tries ? all.timed_tries : all.tries;
    double n = estimate->tries;
    if (all.timed_tries == 0)
        return;
    struct timing timing = timing_of(all);
    /* A site drifts, so no number of tries makes a mean surer than the recent ones do. */
    double trusted_tries = MIN(n, RECENT_TRIES);
    timing.error *= sqrt(n / trusted_tries);
    if (recent.timed_tries > 1) {
        struct timing lately = timing_of(recent);
        double change = lately.mean - timing.mean;
        double share = recent_share(change * change, lately.error * lately.error);
        timing = (struct timing){timing.mean + share * change,
                                 timing.error + share * (lately.error - timing.error)};
    }
    estimate->seconds = MAX(timing.mean, MIN_MEAN_MS) / 1000;
    estimate->noise =
        (float)MAX(timing.error / 1000, MIN_JITTER * estimate->seconds / sqrt(trusted_tries));
}

static void count_chances(const struct sample *sample, struct ids moves, const struct sums *sums,
                          struct pages *chances)
{
    uint32_t active = sums->layers[LAYER_ACTIVE].tries;
    uint32_t preferred = sums->layers[LAYER_PREFERRED].tries;
    FOR_EACH_ID (move, moves) {
        uint32_t tries = tries_of(sample, &sample->tallies[LAYER_ACTIVE], move);
        *chance_of(chances, move) = tries ? (double)tries / active : 0;
        /* The shared-out try keeps every outcome possible, so preferring removes no route. */
        if (sums->enough_preferred && preferred < active)
            *chance_of(chances, move) = (tries_of(sample, &sample->tallies[LAYER_PREFERRED], move) +
                                         *chance_of(chances, move)) /
                                        (preferred + 1);
    }
}

static void follow_recent_chances(const struct sample *sample, struct ids moves, double tries,
                                  struct pages *chances)
{
    double share = 0;
    FOR_EACH_ID (move, moves) {
        double all = *chance_of(chances, move);
        double lately = tries_of(sample, sample->recent, move) / tries;
        double variance = MAX(all * (1 - all), lately * (1 - lately)) / tries;
        share = MAX(share, recent_share((lately - all) * (lately - all), variance));
    }
    FOR_EACH_ID (move, share > 0 ? moves : (struct ids){0})
        *chance_of(chances, move) +=
            share * (tries_of(sample, sample->recent, move) / tries - *chance_of(chances, move));
}

static void grant_success(struct ids moves, uint32_t success, double tries, struct pages *chances)
{
    FOR_EACH_ID (move, moves)
        *chance_of(chances, move) =
            (*chance_of(chances, move) * tries + (move == success)) / (tries + 1);
}

static void describe_outcomes(struct estimate *estimate, const struct topology *topology,
                              uint32_t action, struct pages *chances)
{
    uint32_t other_nodes = 0;
    FOR_EACH_ID (move, moves_of(topology, action)) {
        estimate->outcome_count += *chance_of(chances, move) > 0;
        other_nodes += *chance_of(chances, move) > 0 && !is_failure(topology, move);
        /* Straying from an edge is a retry: it must not become a way to that place. */
        if (edge_of(topology, action) && is_failure(topology, move) &&
            topology->moves[move].to != NOWHERE)
            *chance_of(chances, move) = 0;
    }
    estimate->forks = other_nodes > 1;
}

struct estimate estimate_action(const struct sample *sample, uint32_t action, struct pages *chances)
{
    const struct topology *topology = sample->topology;
    struct ids moves = moves_of(topology, action);
    struct sums sums = sum_layers(sample, action);
    struct tally all = sums.layers[sums.layer];
    struct tally recent =
        sum_tallies(sample, all.timed_tries > RECENT_TRIES ? sample->recent : NULL, action);
    count_chances(sample, moves, &sums, chances);
    if (recent.tries)
        follow_recent_chances(sample, moves, recent.tries, chances);
    const struct map_edge *edge = open_edge(sample, action);
    if (edge && *chance_of(chances, edge->move) == 0)
        grant_success(moves, edge->move, sums.layers[LAYER_ACTIVE].tries, chances);

    struct estimate estimate = {.preferred = sums.layer == LAYER_PREFERRED};
    describe_outcomes(&estimate, topology, action, chances);
    estimate_time(&estimate, all, recent);
    estimate.true_seconds = estimate.seconds;
    return estimate;
}
