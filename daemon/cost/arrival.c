#include "daemon/cost/arrival.h"

#include "daemon/cost/turn.h"

/* The standard deviation of a time that was only guessed, as a share of it. */
static const double GUESS_SPREAD = 0.35;
/* Less news than this is left to the medians, which follow the newest passages anyway. */
static const double MIN_NEWS = 0.1;

struct route_timer {
    const struct prices *prices;
    const struct knowledge *knowledge;
    /* That an action which has just turned slow is slow the next time too. */
    double jam_chance;
    struct trip_time trip;
};

static const struct step_times *times_of(const struct route_timer *timer, uint32_t action)
{
    bool is_preferred = timer->prices->traits[action] & TRAIT_PREFERRED;
    const struct estimates *estimates =
        timer->knowledge->layers[is_preferred ? LAYER_PREFERRED : LAYER_ACTIVE];
    const struct queueing *queueing =
        timer->knowledge->counts_trips ? queueing_of(estimates, action) : NULL;
    return queueing ? &queueing->step_times : step_times_of(estimates, action);
}

/* As much of the news as a passage either way bears out, once its turns are allowed for. */
static double borne_out(double news, int16_t own, int16_t reverse)
{
    double one = ratio_of(own);
    double other = reverse ? ratio_of(reverse) : 1;
    return CLAMP(1 + news, MIN(1, MIN(one, other)), MAX(1, MAX(one, other)));
}

static void add_timed_step(struct route_timer *timer, const struct breakdown *breakdown,
                           uint32_t action, struct turn turn)
{
    const struct topology *topology = timer->knowledge->topology;
    const struct step_times *times = times_of(timer, action);
    double median = step_median(times, turn);
    double factor = breakdown->hour;
    if (fabsf(breakdown->news_seconds) > MIN_NEWS * times->median) {
        double news = breakdown->news_seconds / times->median;
        const struct step_times *back = times_of(timer, topology->reverses[action]);
        double latest = borne_out(news, times->latest, back->latest);
        double believed =
            timer->jam_chance >= 0.5 ? latest : borne_out(news, times->confirmed, back->confirmed);
        trip_time_add_setback(&timer->trip,
                              timer->jam_chance * (latest - believed) * factor * median,
                              timer->jam_chance);
        factor *= believed;
    }
    trip_time_add_step(&timer->trip, factor * median,
                       factor * times->median * ratio_of(times->skew),
                       factor * times->median * ratio_of(times->spread));
}

struct trip_time trip_time_of(const struct prices *prices, const struct knowledge *knowledge,
                              struct stretch stretch, double expected_seconds)
{
    struct ids moves = stretch.moves;
    const struct estimates *active = knowledge->layers[LAYER_ACTIVE];
    const struct move *parts = knowledge->topology->moves;
    struct route_timer timer = {prices, knowledge,
                                .jam_chance = (double)(active->jams_held + 1) /
                                              (double)(active->jams_seen + 1)};
    double seconds_on_route = 0;
    double staying_on_route = 1;
    for (uint32_t i = 0; i < moves.count && expected_seconds > 0; i++) {
        uint32_t action = parts[moves.at[i]].action;
        const struct quote *quote = quote_of(prices, action);
        const struct breakdown *breakdown = &quote->breakdown;
        if (prices->traits[action] & TRAIT_TIMED) {
            add_timed_step(&timer, breakdown, action,
                           turn_of(knowledge->topology, i ? moves.at[i - 1] : stretch.earlier,
                                   moves.at[i],
                                   i + 1 < moves.count ? moves.at[i + 1] : stretch.later));
        } else {
            double guess = quote->seconds - breakdown->setback_seconds;
            trip_time_add_step(&timer.trip, guess, 0, GUESS_SPREAD * guess);
        }
        if (breakdown->setback_seconds > 0)
            trip_time_add_setback(&timer.trip, breakdown->setback_seconds,
                                  breakdown->setback_chance);
        if (prices->traits[action] & TRAIT_FORKS)
            staying_on_route *= move_chance(prices, knowledge->topology, moves.at[i]);
        seconds_on_route += quote->seconds;
    }
    trip_time_add_setback(&timer.trip, expected_seconds - seconds_on_route, 1 - staying_on_route);
    return timer.trip;
}
