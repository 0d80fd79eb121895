#include "daemon/cost/arrival.h"

static const double P90_RATIO = 1.25;

struct trip_time trip_time_of(G_GNUC_UNUSED const struct prices *prices,
                              G_GNUC_UNUSED const struct knowledge *knowledge,
                              G_GNUC_UNUSED struct ids moves, double expected_seconds)
{
    return (struct trip_time){.seconds = expected_seconds};
}

void trip_time_add(struct trip_time *trip, struct trip_time leg)
{
    trip->seconds += leg.seconds;
    trip->extra_seconds += leg.extra_seconds;
}

struct arrival arrival_of(G_GNUC_UNUSED const struct knowledge *knowledge, struct trip_time trip)
{
    return (struct arrival){trip.seconds + trip.extra_seconds,
                            P90_RATIO * trip.seconds + trip.extra_seconds};
}
