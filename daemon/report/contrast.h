/* Tells whether two groups of an edge's passages differ beyond noise. */
#pragma once

#include "daemon/report/tally.h"

/* What a comparison needs of a passage. */
struct observation {
    uint32_t success_ms;
    /* Only tells days apart. */
    uint8_t day;
    uint8_t hour_of_week;
    bool has_failure;
};

struct observations {
    const struct observation *at;
    uint32_t count;
};

/* In standard deviations, and positive where the second group is worse. 0 for a difference that is
 * too small to matter. */
struct contrast {
    double time;
    double failures;
};

/* What chance exceeds in less than one of twenty sets of so many tests. */
double noise_limit(uint32_t tests);

/* A first look, which takes the passages to be independent. */
double contrast_times(struct times first, struct times second);
double contrast_failures(const struct tally *first, const struct tally *second);

/* Gives 0 too for what is within the limit, or within the scatter from day to day, or what the
 * second group shows on fewer than `min_days`. So one bad day is no difference. */
struct contrast contrast_groups(struct observations first, struct observations second, double limit,
                                uint32_t min_days);
