/* How long an action takes: usually, these days, and when it was last driven. */
#pragma once

#include "daemon/cost/learning/rhythm.h"
#include "daemon/cost/learning/step_times.h"

/* A passage that takes this many times the median is a stall, unless the one before did too. */
static const double STALL_RATIO = 12;

struct timing {
    /* In seconds; 0 if untimed. */
    double usual;
    double quickest;
    int64_t last_us;
    /* Shares of the usual time, to be added to it. */
    float days_delay;
    float now_delay;
    /* How long it has been unusually slow or quick, if it still is. */
    float spell_hours;
    /* The hours in which it was driven, which weigh its rhythm. */
    uint16_t sightings;
    bool is_in_spell;
};

/* From 1 to SAMPLE_MAX timed passages, oldest first. Overwrites the list. Returns whether
 * `delays` shows a rhythm. */
bool timing_learn(const struct passage **passages, uint32_t count, struct timing *timing,
                  int8_t delays[RHYTHM_SLOTS], struct step_times *step_times);
