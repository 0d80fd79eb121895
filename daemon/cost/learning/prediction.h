/* What an action will take at a departure time, from its own summary and that of its reverse. */
#pragma once

#include "daemon/cost/learning/scale.h"

struct departure {
    int64_t time_us;
    /* As in a passage. */
    uint8_t hour_of_week;
    struct site_scale scale;
};

enum price_part {
    /* Retries included. A guess, if the action is untimed. */
    PART_USUAL,
    PART_THIS_HOUR,
    PART_THESE_DAYS,
    PART_RIGHT_NOW,
    /* What its reverse says of those three. */
    PART_REVERSE,
    /* The parts before this one add up to the time of a passage that does not fail. */
    PART_USUAL_FAILURES,
    /* These two may come from the reverse. */
    PART_FAILURES_THIS_HOUR,
    PART_BLOCKAGE,
    /* For a move off the map that few passages bear out. */
    PART_DOUBT,
    PART_COUNT,
};

/* All of it is for a whole passage, not for one try. */
struct prediction {
    /* Positive and finite: the sum of the parts. */
    double price;
    /* The time to expect if the robot gets through. */
    double seconds;
    /* That the passage does not fail. */
    double chance;
    /* Without retries, it takes `usual hour (1 + news)` seconds. */
    double usual;
    double hour;
    double news;
    double parts[PART_COUNT];
};

/* `reverse` leads from the action's end to its start, and may be NULL. */
struct prediction predict(const struct known_action *action, const struct known_action *reverse,
                          const struct departure *departure);

/* A move off the map that worked at most once, and failed more often, may never have been real. */
static inline bool is_discredited(const struct known_action *action)
{
    return !action->on_map && successes_of(action->summary) <= 1 && action->summary->failures > 1;
}
