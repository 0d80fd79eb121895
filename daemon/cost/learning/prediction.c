#include "daemon/cost/learning/prediction.h"

#include <math.h>

/* News is worth a third after this time: a jam lasts an hour or so, works last days, and a door
 * stays shut for some hours. */
static const double NOW_HOURS = 0.7;
static const double DAYS_HOURS = 24;
static const double BLOCKAGE_HOURS = 1.5;
/* What has lasted is likely to last, so this share of its length is added to the last two. A way
 * that stays bad is therefore retried ever more seldom. */
static const double LASTING_SHARE = 0.5;

/* Fresh news weighs 1 / its error, against 1 for "as usual". Most jams hold up both ways. */
static const double OWN_ERROR = 0.03;
static const double REVERSE_ERROR = 0.2;
/* However the news adds up, a passage takes at least this share of its time at that hour. */
static const double MIN_TIME_SHARE = 0.05;

/* A failure costs its own time and a detour, in typical steps. A robot that is lost costs more,
 * but usually gets going again. A move that may not exist is only a last resort. */
static const double DETOUR_STEPS = 1;
static const double LOSS_STEPS = 30;
static const double DISCREDITED_STEPS = 1000;

/* A move off the map costs this much more after one success, half of it after two, and so on. */
static const double DOUBT = 0.5;

static const struct summary NO_SUMMARY;
static const struct known_action NO_ACTION = {.summary = &NO_SUMMARY};

/* A difference from the usual, and how far to believe it. */
struct news {
    double value;
    double weight;
};

/* The two terms of a weighted mean. */
struct blend {
    double own;
    double reverse;
};

static struct blend blend_news(struct news own, struct news reverse)
{
    double scale = 1 / (1 + own.weight + reverse.weight);
    return (struct blend){scale * own.weight * own.value, scale * reverse.weight * reverse.value};
}

/* News from after the departure is as stale as news from that long before it. */
static double weight_of(int64_t time_us, const struct departure *departure, double fade_hours,
                        double error)
{
    double age = fabs(hours_between(time_us, departure->time_us));
    double square = fade_hours * fade_hours;
    return square / (error * square + age * (fade_hours + age));
}

static struct news news_of_now(const struct timing *timing, const struct departure *departure,
                               double error)
{
    double weight = weight_of(timing->last_us, departure, NOW_HOURS, error);
    return (struct news){timing->now_delay, timing->usual > 0 ? weight : 0};
}

static struct news news_of_days(const struct timing *timing, const struct departure *departure,
                                double error)
{
    double fade_hours = DAYS_HOURS + LASTING_SHARE * timing->spell_hours;
    double weight = weight_of(timing->last_us, departure, fade_hours, error);
    return (struct news){timing->days_delay, timing->usual > 0 ? weight : 0};
}

static struct news delay_this_hour(const struct known_action *action, unsigned slot)
{
    double delay = action->rhythm ? rhythm_at(action->rhythm->delay, slot) : 0;
    return (struct news){delay, action->summary->timing.sightings};
}

static struct news failures_this_hour(const struct known_action *action, unsigned slot)
{
    double share = action->rhythm ? rhythm_at(action->rhythm->failure, slot) : 0;
    return (struct news){share, action->summary->passages};
}

/* A spell in the other direction is no news to one that has been fine since it began. */
static bool is_since_spell_began(int64_t time_us, int64_t spell_last_us, double spell_hours)
{
    return hours_between(time_us, spell_last_us) <= spell_hours;
}

/* An untimed action is as much slower than its guess as its reverse is. */
static double usual_seconds(const struct known_action *action, const struct known_action *reverse,
                            struct site_scale scale)
{
    if (action->summary->timing.usual > 0)
        return action->summary->timing.usual;
    double back = reverse->summary->timing.usual;
    return guessed_seconds(action, scale) * (back > 0 ? back / guessed_seconds(reverse, scale) : 1);
}

/* A jam slows each retry too. Returns what that adds, beyond what their mean shows already. */
static double delay_of_retries(const struct summary *summary, double delay)
{
    double unhindered = MIN(summary->retries, summary->extra_tries * summary->timing.usual);
    return MAX(unhindered * (1 + delay) - summary->retries, 0);
}

static void predict_time(const struct known_action *action, const struct known_action *reverse,
                         const struct departure *departure, double usual,
                         struct prediction *prediction)
{
    unsigned slot = rhythm_slot(departure->hour_of_week);
    struct blend hour = blend_news(delay_this_hour(action, slot), delay_this_hour(reverse, slot));

    const struct timing *own = &action->summary->timing;
    const struct timing *back = &reverse->summary->timing;
    if (own->usual > 0 && !own->is_in_spell &&
        is_since_spell_began(own->last_us, back->last_us, back->spell_hours))
        back = &NO_SUMMARY.timing;
    struct blend days = blend_news(news_of_days(own, departure, OWN_ERROR),
                                   news_of_days(back, departure, REVERSE_ERROR));
    struct blend now = blend_news(news_of_now(own, departure, OWN_ERROR),
                                  news_of_now(back, departure, REVERSE_ERROR));

    double delay = days.own + days.reverse + now.own + now.reverse;
    prediction->hour = 1 + hour.own + hour.reverse;
    prediction->news = MAX(delay, MIN_TIME_SHARE - 1);
    double scale = usual * prediction->hour;
    if (delay < MIN_TIME_SHARE - 1)
        scale *= (MIN_TIME_SHARE - 1) / delay;
    else if (action->summary->extra_tries > 0 && delay > 0)
        scale += delay_of_retries(action->summary, delay) / delay;
    double *parts = prediction->parts;
    parts[PART_USUAL] = usual + action->summary->retries * (own->usual > 0 ? 1 : usual);
    parts[PART_THIS_HOUR] = usual * hour.own;
    parts[PART_THESE_DAYS] = scale * days.own;
    parts[PART_RIGHT_NOW] = scale * now.own;
    parts[PART_REVERSE] = usual * hour.reverse + scale * (days.reverse + now.reverse);
}

static double failure_cost(const struct summary *summary, double usual, double typical_step)
{
    double steps = DETOUR_STEPS + LOSS_STEPS * summary->losses / summary->failures;
    return MIN(summary->failure_seconds, STALL_RATIO * usual) + steps * typical_step;
}

static double odds_of_blockage(const struct summary *summary, const struct departure *departure)
{
    double fade_hours = BLOCKAGE_HOURS + LASTING_SHARE * summary->blocked_hours;
    return summary->is_blocked ? weight_of(summary->last_us, departure, fade_hours, OWN_ERROR) : 0;
}

/* Failures are priced by their odds: the number to expect for each success. Returns the chance of
 * a success, in which no incident is forgiven. */
static double predict_failures(const struct known_action *action,
                               const struct known_action *reverse,
                               const struct departure *departure, double usual, double *parts)
{
    const struct summary *own = action->summary;
    const struct summary *back = reverse->summary;
    double successes = MAX(successes_of(own), 1);
    double usual_odds = own->unforgiven_failures / successes;

    unsigned slot = rhythm_slot(departure->hour_of_week);
    struct blend hour =
        blend_news(failures_this_hour(action, slot), failures_this_hour(reverse, slot));
    double hour_odds = (hour.own + hour.reverse) / (1 - hour.own - hour.reverse);

    double blockage_odds = odds_of_blockage(own, departure);
    if (!own->passages || own->is_blocked ||
        !is_since_spell_began(own->last_us, back->last_us, back->blocked_hours))
        blockage_odds = fmax(blockage_odds, odds_of_blockage(back, departure));

    double step = departure->scale.typical_step;
    double cost = is_discredited(action) ? DISCREDITED_STEPS * step
                                         : failure_cost(own->failures ? own : back, usual, step);
    parts[PART_USUAL_FAILURES] = cost * usual_odds;
    parts[PART_FAILURES_THIS_HOUR] = cost * MAX(hour_odds - usual_odds, 0);
    parts[PART_BLOCKAGE] = cost * blockage_odds;
    return 1 / (1 + MAX(own->failures / successes, hour_odds) + blockage_odds);
}

struct prediction predict(const struct known_action *action, const struct known_action *reverse,
                          const struct departure *departure)
{
    reverse = reverse ? reverse : &NO_ACTION;
    double usual = usual_seconds(action, reverse, departure->scale);
    struct prediction prediction = {.chance = 1, .usual = usual};
    predict_time(action, reverse, departure, usual, &prediction);
    if (action->summary->failures || reverse->summary->failures)
        prediction.chance = predict_failures(action, reverse, departure, usual, prediction.parts);
    /* Where nothing is in seconds, the vote already counts against a rare move. */
    if (!action->on_map && departure->scale.is_in_seconds)
        prediction.parts[PART_DOUBT] = usual * DOUBT / MAX(successes_of(action->summary), 1);

    for (int part = 0; part < PART_USUAL_FAILURES; part++)
        prediction.price += prediction.parts[part];
    prediction.seconds = prediction.price + action->summary->wait_seconds;
    for (int part = PART_USUAL_FAILURES; part < PART_COUNT; part++)
        prediction.price += prediction.parts[part];
    return prediction;
}
