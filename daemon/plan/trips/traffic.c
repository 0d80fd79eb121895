#include "daemon/plan/trips/traffic.h"

/* A forecast may be out by this share of how far it looks ahead. */
static const double BLUR = 0.25;
static const double MIN_BLUR_SECONDS = 0.001;
/* Less is not worth a search. */
static const double MIN_ROBOTS = 0.05;

struct traffic traffic_new(const GPtrArray *trips, const struct trip *own, int64_t now_us,
                           const struct topology *topology, struct pool *pool)
{
    size_t most = 1;
    for (uint32_t i = 0; i < trips->len; i++)
        most += ((const struct trip *)trips->pdata[i])->steps->len;
    struct traffic traffic = {POOL_ZEROS(pool, uint32_t, topology->action_count),
                              POOL_ARRAY(pool, struct stay, most)};
    uint32_t count = 1;
    for (uint32_t i = 0; i < trips->len; i++) {
        const struct trip *trip = trips->pdata[i];
        if (own && g_str_equal(trip->robot, own->robot))
            continue;
        struct stay stay = {.leaves = (float)seconds_from(now_us, trip->entered_us),
                            .is_senior = !own || !own->serial || trip->serial < own->serial};
        FOR_EACH_ELEMENT (const struct trip_step, step, trip->steps) {
            uint32_t *first =
                &traffic.firsts[topology->moves[trip_step_move(topology, step)].action];
            stay = (struct stay){stay.leaves, (float)seconds_from(now_us, step->due_us),
                                 stay.is_senior, *first};
            traffic.stays[ *first = count++] = stay;
        }
    }
    return traffic;
}

/* The share of a short span in which it is on the action. For a senior the span begins as the robot
 * enters, and for a junior it ends then, so that of two that come together just one waits. */
double stay_is_ahead(const struct stay *stay, double enters)
{
    double span = MAX(BLUR * enters, MIN_BLUR_SECONDS);
    double shift = stay->is_senior ? span : 0;
    double has_entered = CLAMP((enters + shift - stay->enters) / span, 0, 1);
    double has_left = CLAMP((MAX(enters, 0) + shift - stay->leaves) / span, 0, 1);
    return MAX(has_entered - has_left, 0);
}

double traffic_ahead(const struct traffic *traffic, uint32_t action, double enters)
{
    /* In whole thousandths, so that the order of the stays does not matter. */
    uint32_t sum = 0;
    for (uint32_t at = traffic->firsts[action]; at; at = traffic->stays[at].next)
        sum += (uint32_t)(1000 * stay_is_ahead(&traffic->stays[at], enters) + 0.5);
    return sum < 1000 * MIN_ROBOTS ? 0 : sum / 1000.0;
}
