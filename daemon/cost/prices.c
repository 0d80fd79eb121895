#include "daemon/cost/prices.h"

/* Every step must cost something. */
static const double MIN_SECONDS = 0.001;

/* What the map or the arena says about an action. */
struct survey {
    /* In metres; 0 if unknown. */
    double length;
    /* What a try takes at least or, without a length, exactly. */
    double least_seconds;
};

/* What holds for the whole site. */
struct scale {
    double typical_step;
    double seconds_per_metre;
    /* Some action has both a time and a length. */
    bool is_pace_measured;
    /* A guess on this scale is in seconds. */
    bool is_in_seconds;
};

static struct survey survey_of(const struct topology *topology, uint32_t action)
{
    const struct map_edge *edge = edge_of(topology, action);
    if (edge && edge->record->seconds > 0)
        return (struct survey){.least_seconds = MAX(edge->record->seconds, MIN_SECONDS)};
    double length = topology->lengths ? topology->lengths[action] : 0;
    bool is_limited = edge && edge->record->speed_limit > 0;
    return (struct survey){length, is_limited ? length / edge->record->speed_limit : 0};
}

/* The sums are integers, so that the numbering of the actions cannot matter. */
static struct scale find_scale(const struct topology *topology, const struct estimates *estimates)
{
    uint64_t timed = 0, total_us = 0, measured_us = 0, micrometres = 0;
    for (uint32_t action = 1; action < topology->action_count; action++) {
        double seconds = estimate_of(estimates, action)->seconds;
        if (seconds == 0)
            continue;
        double length = survey_of(topology, action).length;
        timed++;
        total_us += (uint64_t)llround(seconds * 1e6);
        measured_us += length > 0 ? (uint64_t)llround(seconds * 1e6) : 0;
        micrometres += length > 0 ? (uint64_t)llround(length * 1e6) : 0;
    }
    double mean_length = topology->mean_length > 0 ? topology->mean_length : 1;
    double typical_step = timed ? (double)total_us / (double)timed / 1e6 : mean_length;
    return (struct scale){typical_step,
                          micrometres ? (double)measured_us / (double)micrometres
                                      : typical_step / mean_length,
                          micrometres > 0, timed || (topology->edges && topology->mean_length > 0)};
}

static double guess_seconds(struct scale scale, struct survey survey)
{
    if (survey.length == 0)
        return survey.least_seconds > 0 ? survey.least_seconds : scale.typical_step;
    return MAX(survey.length * scale.seconds_per_metre, survey.least_seconds);
}

static void price_action(struct prices *prices, struct scale scale, struct survey survey,
                         const struct estimate *estimate, uint32_t action)
{
    bool is_timed = estimate->seconds > 0;
    bool is_surveyed = scale.is_pace_measured && (survey.length > 0 || survey.least_seconds > 0);
    double seconds = is_timed ? estimate->seconds : guess_seconds(scale, survey);
    double caution = 1 + 0.5 / sqrt(MAX(estimate->tries, 1));
    prices->per_try[action] = seconds * caution;
    prices->seconds[action] = estimate->true_seconds > 0 ? estimate->true_seconds
                              : scale.is_in_seconds      ? seconds
                                                         : 0;
    prices->noise[action] = estimate->noise;
    prices->traits[action] = (estimate->outcome_count > 0 ? TRAIT_TAKEN : 0) |
                             (estimate->outcome_count > 1 ? TRAIT_UNCERTAIN : 0) |
                             (estimate->forks ? TRAIT_FORKS : 0) | (is_timed ? TRAIT_TIMED : 0) |
                             (is_timed || is_surveyed ? 0 : TRAIT_UNMEASURED);
    prices->any_traits |= estimate->outcome_count > 0 ? prices->traits[action] : 0;
}

struct prices *prices_new(const struct topology *topology, const struct estimates *estimates)
{
    size_t actions = topology->action_count;
    size_t moves = topology->move_count;
    struct scale scale = find_scale(topology, estimates);
    struct prices *prices = g_new(struct prices, 1);
    *prices = (struct prices){
        .per_try = g_new(double, actions),
        .seconds = g_new(double, actions),
        .noise = g_new(float, actions),
        .traits = g_new(uint8_t, actions),
        .chances = g_new(double, moves),
        .true_chances = g_new(double, moves),
        .typical_step = scale.typical_step,
        .bytes = (3 * actions + 2 * moves) * sizeof(double),
    };
    for (uint32_t action = 0; action < actions; action++)
        price_action(prices, scale, survey_of(topology, action), estimate_of(estimates, action),
                     action);
    for (uint32_t move = 0; move < moves; move++) {
        prices->chances[move] = *PAGES_GET(&estimates->chances, double, move);
        prices->true_chances[move] =
            estimate_of(estimates, topology->moves[move].action)->has_forgiven
                ? *PAGES_GET(&estimates->true_chances, double, move)
                : prices->chances[move];
    }
    return prices;
}

void prices_free(struct prices *prices)
{
    g_free(prices->per_try);
    g_free(prices->seconds);
    g_free(prices->noise);
    g_free(prices->traits);
    g_free(prices->chances);
    g_free(prices->true_chances);
    g_free(prices);
}
