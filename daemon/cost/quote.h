/* What one action costs at a departure time. Every price and expected time comes from here. */
#pragma once

#include "daemon/cost/estimates.h"
#include "daemon/cost/learning/trial.h"

enum trait {
    /* An active episode took it, or the map offers it. */
    TRAIT_TAKEN = 1,
    /* It can lead on to more than one other node. */
    TRAIT_FORKS = 2,
    TRAIT_TIMED = 4,
    /* Nothing says how long it takes, so the vote may set its price. */
    TRAIT_UNMEASURED = 8,
    /* It is much dearer than usual. */
    TRAIT_DISRUPTED = 16,
    /* Its price changes with the scale of the site. */
    TRAIT_SCALES = 32,
    /* It is priced from the preferred episodes. */
    TRAIT_PREFERRED = 64,
    /* Failures or retries add to its price. */
    TRAIT_FAILS = 128,
};

/* What actions are priced from. */
struct knowledge {
    const struct topology *topology;
    /* The second is NULL without `prefer`. */
    const struct estimates *layers[LAYER_COUNT];
    /* An edge of the map may be used without a success among the active episodes. */
    bool trusts_map;
    /* The times leave out the usual queues, since those of the trips under way will be added. */
    bool counts_trips;
};

/* What holds for the whole site. */
struct conditions {
    struct departure departure;
    /* The untimed episodes wander or slip at random, so a vote is no sign of a good way, and a
     * failure no sign of an incident. */
    bool is_random;
};

/* What the spread of a passage's time depends on, beyond the action's own step times. */
struct breakdown {
    /* The factor of the departure's hour, and the seconds that the news adds before that. */
    float hour;
    float news_seconds;
    /* The part of its seconds that is due to failed tries, and the chance of one. */
    float setback_seconds;
    float setback_chance;
};

/* For a passage: trying the action until the robot is somewhere else. */
struct quote {
    double price;
    /* 0 where there is nothing to go by. */
    double seconds;
    double tries;
    /* The chance that it ends in an unknown place. */
    double loss;
    struct breakdown breakdown;
};

struct full_quote {
    struct quote quote;
    uint8_t traits;
    /* The share of tries that lead on. */
    double success;
    /* The price without what will pass, and the seconds without what will within hours. */
    double usual_price;
    double lasting_seconds;
    /* The part of the price that is due to failures and retries. */
    double failure_price;
    /* What it would be taken to need if it had no times. */
    double guess;
    /* Whose estimate that is, and what it comes to. The parts are 0 for an action that is priced by
     * counts alone. */
    enum layer layer;
    struct known_action known;
    struct prediction prediction;
};

/* The summary that prices the action, with what the map says of it. */
struct known_action know_action(const struct knowledge *knowledge, uint32_t action);

/* What each robot ahead adds to a passage; 0 if the action has no queues. */
double seconds_per_robot(const struct knowledge *knowledge, uint32_t action);

/* The inverse, to a thousandth. */
static inline double robots_in_queue(const struct knowledge *knowledge, uint32_t action,
                                     double seconds)
{
    return round(1000 * seconds / seconds_per_robot(knowledge, action)) / 1000;
}

bool is_taken(const struct knowledge *knowledge, uint32_t action);
static inline bool has_times(const struct summary *summary)
{
    return summary->timing.usual > 0 || summary->failure_seconds > 0;
}

static inline bool is_priced_by_counts(const struct conditions *conditions,
                                       const struct summary *summary)
{
    return conditions->is_random && !has_times(summary);
}

/* `chances` may be NULL. Otherwise it gets, for each of the action's outcomes, its share among
 * those that lead on. */
struct full_quote quote_action(const struct knowledge *knowledge,
                               const struct conditions *conditions, uint32_t action,
                               struct pages *chances);

/* The price of ending where there is no way on. */
static inline double dead_end_penalty(struct site_scale scale)
{
    return 1000 * scale.typical_step;
}

/* The expected total of trying until a try is the last, if each adds `amount` and is the last with
 * this chance. */
static inline double with_retries(double amount, double chance)
{
    return amount / chance;
}
