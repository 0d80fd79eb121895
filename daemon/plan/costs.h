/* The first stages of a plan, which depend on the context and the departure time alone: estimates,
 * then prices. */
#pragma once

#include "daemon/cost/prices.h"
#include "daemon/plan/workspace.h"

struct costs {
    struct knowledge knowledge;
    /* The episodes of each layer of the knowledge. */
    struct episode_set members[LAYER_COUNT];
    const struct prices *prices;
    /* Stands for the prices among the sources of later results. */
    uint64_t serial;
    /* The prices' own, and what a request's departure adds to a key. */
    struct cache_key key;
    int64_t departure_key;
};

/* Which queues the prices hold: those that the episodes met, or none, so that those of the trips
 * under way can be added. */
enum traffic_view {
    TRAFFIC_AS_USUAL,
    TRAFFIC_BY_TRIPS,
    TRAFFIC_BY_TRIPS_IF_ANY,
};

/* They last as long as the workspace's results. Goal episodes play no part. A `depart_us` of 0
 * means now. */
bool costs_obtain(const struct workspace *workspace, const struct selection *selection,
                  int64_t depart_us, enum traffic_view view, struct costs *costs);

bool costs_allow_trial(const struct costs *costs, const struct memory *memory);

/* See prices_on_trial and prices_as_usual. */
const struct result *costs_on_trial(const struct workspace *workspace, const struct costs *costs);
const struct result *costs_as_usual(const struct workspace *workspace, const struct costs *costs);

static inline struct full_quote costs_quote(const struct costs *costs, uint32_t action)
{
    return quote_action(&costs->knowledge, &costs->prices->conditions, action, NULL);
}

/* Brings estimates up to a version that is about to be published, so that plans need not wait for
 * that: all those in use after a large change, and the busy ones after a small one. */
void costs_prepare(struct cache *cache, const struct memory *last, const struct memory *next);

/* After a wide forgetting, the bytes that it takes to make the estimates anew beside the old ones.
 * Otherwise 0. */
size_t costs_room_to_follow(struct cache *cache, const struct memory *last,
                            const struct memory *next);
