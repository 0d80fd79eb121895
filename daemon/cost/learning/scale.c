#include "daemon/cost/learning/scale.h"

#include <math.h>

static const double FIXED_POINT_ONE = 0x1p50;
/* Far beyond any real time or length. It keeps the sums from overflowing. */
static const double MAX_TERM = 0x1p50;

static void add_term(struct exact_mean *mean, double value, int sign)
{
    mean->sum += sign * (__int128)ceil(CLAMP(value, -MAX_TERM, MAX_TERM) * FIXED_POINT_ONE);
    mean->count += sign;
}

static double mean_or(struct exact_mean mean, double otherwise)
{
    return mean.count ? (double)mean.sum / FIXED_POINT_ONE / (double)mean.count : otherwise;
}

void scale_sums_add(struct scale_sums *sums, double usual, const struct known_action *action,
                    int sign)
{
    if (usual > 0)
        add_term(&sums->step, usual, sign);
    /* A geometric mean, which one stalled or jumped edge hardly moves. */
    if (usual > 0 && action->length > 0)
        add_term(&sums->log_pace, log(usual) - log(action->length), sign);
    if (action->length > 0)
        add_term(&sums->length, action->length, sign);
    else if (action->least_seconds > 0)
        add_term(&sums->stated_seconds, action->least_seconds, sign);
}

struct site_scale site_scale_of(const struct scale_sums *sums)
{
    double step = mean_or(sums->step, mean_or(sums->length, mean_or(sums->stated_seconds, 1)));
    return (struct site_scale){
        .typical_step = step,
        .seconds_a_metre = sums->log_pace.count ? exp(mean_or(sums->log_pace, 0))
                                                : step / mean_or(sums->length, step),
        .is_in_seconds = sums->step.count || sums->length.count || sums->stated_seconds.count,
        .is_measured = sums->step.count > 0,
    };
}
