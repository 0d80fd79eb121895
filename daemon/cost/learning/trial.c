#include "daemon/cost/learning/trial.h"

#include <math.h>

enum {
    /* Every second trial has a reach of 2, every fourth of 4, and so on up to this. It asks for
     * so many times the neglect, so that one tempting way cannot take all the trials. And it hopes
     * for so many times the speed, so that a way is found which was only ever seen slow. */
    MAX_REACH = 16,
};

/* A memory that nobody feeds must not stick on a trial. */
static const double OPEN_HOURS = 2;
/* A blocked action also waits for this share of the time that it has been failing. */
static const double BLOCKED_WAIT_SHARE = 0.25;

bool trial_is_open(struct arrivals arrivals, int64_t depart_us)
{
    return arrivals.episode_count > 0 && arrivals.episode_count % TRIAL_PERIOD == 0 &&
           fabs(hours_between(arrivals.newest_us, depart_us)) <= OPEN_HOURS;
}

static double reach_of(struct arrivals arrivals)
{
    uint64_t number = arrivals.episode_count / TRIAL_PERIOD;
    unsigned reach = 1;
    while (reach < MAX_REACH && number % (2 * reach) == 0)
        reach *= 2;
    return reach;
}

static bool is_neglected(const struct summary *summary, struct arrivals arrivals)
{
    double wait = MAX(reach_of(arrivals) * hours_between(arrivals.earlier_us, arrivals.newest_us),
                      BLOCKED_WAIT_SHARE * summary->blocked_hours);
    return summary->passages == 0 || hours_between(summary->last_us, arrivals.newest_us) >= wait;
}

double trial_price(const struct known_action *action, const struct prediction *prediction,
                   struct site_scale scale, struct arrivals arrivals)
{
    const struct summary *summary = action->summary;
    if (is_discredited(action))
        return prediction->price;
    double guess = guessed_seconds(action, scale);
    bool is_surveyed = action->length > 0 || action->least_seconds > 0;
    double best = summary->timing.usual > 0 ? summary->timing.quickest : guess;
    if (is_neglected(summary, arrivals)) {
        /* Where the map tells what is possible, there is no need to hope for more. */
        double hope = is_surveyed ? MIN(best, guess) : best / reach_of(arrivals);
        return MIN(prediction->price, hope);
    }
    /* An action in daily use can still be avoided at one hour, for a rush that has ended. */
    double rhythm =
        MAX(prediction->parts[PART_THIS_HOUR], 0) + prediction->parts[PART_FAILURES_THIS_HOUR];
    return MIN(prediction->price, MAX(prediction->price - rhythm, best));
}
