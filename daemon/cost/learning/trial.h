/* Once in a while a way that is being avoided is priced at its best, to see if it has recovered. */
#pragma once

#include "daemon/cost/learning/prediction.h"

enum {
    /* A trial is open while the number of episodes is a multiple of this. That makes under 1% of
     * trips, and a prime does not fall in step with batches or rounds. */
    TRIAL_PERIOD = 101,
    /* An action is neglected if it was not tried during about this many of the newest episodes. */
    TRIAL_NEGLECT_EPISODES = 64,
};

struct arrivals {
    uint64_t episode_count;
    /* The starts of the newest episode, and of number TRIAL_NEGLECT_EPISODES counting from it. */
    int64_t newest_us;
    int64_t earlier_us;
};

bool trial_is_open(struct arrivals arrivals, int64_t depart_us);

/* The price to use while a trial is open. It is positive, and never above the prediction's. */
double trial_price(const struct known_action *action, const struct prediction *prediction,
                   struct site_scale scale, struct arrivals arrivals);
