#include "daemon/report/contrast.h"

#include <math.h>

static const double FALSE_ALARM_CHANCE = 0.05;
/* The least that matters: between medians, and between shares of passages with a failure. */
static const double MIN_TIME_RATIO = 1.2;
static const double MIN_SHARE_GAP = 0.03;
static const double MIN_ODDS_RATIO = 2;

/* Both tests ask what share of the passages are bad: with a failure, or slower than a cut. */
struct share {
    double bad;
    double all;
};

struct daily_shares {
    struct share whole;
    struct share days[UINT8_MAX + 1];
};

double noise_limit(uint32_t tests)
{
    return sqrt(2 * log(MAX(tests, 1) / FALSE_ALARM_CHANCE));
}

static double mean_of(struct share share)
{
    return share.bad / share.all;
}

static double log_likelihood(struct share share)
{
    double mean = mean_of(share);
    return mean > 0 && mean < 1 ? share.bad * log(mean) + (share.all - share.bad) * log1p(-mean)
                                : 0;
}

/* The signed root of the G-test's statistic. */
static double score_shares(struct share first, struct share second)
{
    struct share both = {first.bad + second.bad, first.all + second.all};
    double gain = log_likelihood(first) + log_likelihood(second) - log_likelihood(both);
    return copysign(sqrt(2 * MAX(gain, 0)), mean_of(second) - mean_of(first));
}

static double score_failures(struct share first, struct share second)
{
    if (!first.all || !second.all)
        return 0;
    double low = MIN(mean_of(first), mean_of(second));
    double high = MAX(mean_of(first), mean_of(second));
    bool matters =
        high - low >= MIN_SHARE_GAP && high * (1 - low) >= MIN_ODDS_RATIO * low * (1 - high);
    return matters ? score_shares(first, second) : 0;
}

double contrast_failures(const struct tally *first, const struct tally *second)
{
    return score_failures((struct share){first->with_failure, first->passages},
                          (struct share){second->with_failure, second->passages});
}

/* Halfway between the medians, or 0 if they are too close to matter. */
static double find_cut(struct times first, struct times second)
{
    double a = times_median(first);
    double b = times_median(second);
    return MAX(a, b) >= MIN_TIME_RATIO * MIN(a, b) ? sqrt(a * b) : 0;
}

static struct share share_above(struct times times, double cut)
{
    uint32_t above = 0;
    for (uint32_t i = 0; i < times.count; i++)
        above += times.at[i] > cut;
    return (struct share){above, times.count};
}

double contrast_times(struct times first, struct times second)
{
    double cut = find_cut(first, second);
    return cut ? score_shares(share_above(first, cut), share_above(second, cut)) : 0;
}

/* With a cut the slow among the timed successes, and without one those that failed among all. */
static struct daily_shares count_daily(struct observations group, double cut)
{
    struct daily_shares shares = {0};
    for (const struct observation *one = group.at; one < group.at + group.count; one++) {
        shares.days[one->day].bad += cut ? one->success_ms > cut : one->has_failure;
        shares.days[one->day].all += !cut || one->success_ms;
    }
    for (size_t day = 0; day < G_N_ELEMENTS(shares.days); day++) {
        shares.whole.bad += shares.days[day].bad;
        shares.whole.all += shares.days[day].all;
    }
    return shares;
}

static uint32_t count_days(const struct daily_shares *shares)
{
    uint32_t days = 0;
    for (size_t day = 0; day < G_N_ELEMENTS(shares->days); day++)
        days += shares->days[day].all > 0;
    return days;
}

/* Of the whole share, where each day is one draw. */
static double daily_variance(const struct daily_shares *shares)
{
    double squares = 0;
    for (size_t day = 0; day < G_N_ELEMENTS(shares->days); day++)
        squares += pow(shares->days[day].bad - mean_of(shares->whole) * shares->days[day].all, 2);
    double days = count_days(shares);
    return days > 1 ? squares / pow(shares->whole.all, 2) * days / (days - 1) : 0;
}

/* In standard errors. Few days tell their scatter poorly: this is near Student's 97.5% point. */
static double daily_limit(uint32_t days)
{
    return days > 1 ? 2 + 4.0 / (days - 1) : 2;
}

static double judge(const struct observations groups[2], double cut, double limit,
                    uint32_t min_days)
{
    struct daily_shares first = count_daily(groups[0], cut);
    struct daily_shares second = count_daily(groups[1], cut);
    double score = (cut ? score_shares : score_failures)(first.whole, second.whole);
    if (fabs(score) < limit || count_days(&second) < min_days)
        return 0;
    double error = sqrt(daily_variance(&first) + daily_variance(&second));
    return fabs(mean_of(second.whole) - mean_of(first.whole)) >=
                   daily_limit(count_days(&second)) * error
               ? score
               : 0;
}

static struct times list_times(struct observations group, uint32_t *space)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < group.count; i++) {
        space[count] = group.at[i].success_ms;
        count += space[count] > 0;
    }
    return (struct times){space, count};
}

struct contrast contrast_groups(struct observations first, struct observations second, double limit,
                                uint32_t min_days)
{
    if (!first.count || !second.count)
        return (struct contrast){0};
    const struct observations groups[] = {first, second};
    g_autofree uint32_t *space = g_new(uint32_t, first.count + second.count);
    double cut = find_cut(list_times(first, space), list_times(second, space + first.count));
    return (struct contrast){cut ? judge(groups, cut, limit, min_days) : 0,
                             judge(groups, 0, limit, min_days)};
}
