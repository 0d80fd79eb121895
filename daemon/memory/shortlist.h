/* Keeps the strongest, then newest, of the episodes that it is offered. */
#pragma once

#include "daemon/memory/scan.h"

struct term {
    double weight;
    struct recency recency;
    struct episode episode;
};

struct shortlist {
    /* Of struct term. Sorted only after shortlist_finish. */
    GArray *terms;
    size_t limit;
    /* Set once `limit` terms are known to be at least as good as `floor`. */
    bool full;
    struct term floor;
};

static inline GArray *terms_new(void)
{
    return g_array_sized_new(false, false, sizeof(struct term), 16);
}

void shortlist_offer(struct shortlist *list, struct episode episode, double weight);
void shortlist_finish(struct shortlist *list);

/* The terms of the set's newest episodes, newest first. */
GArray *shortlist_newest(const struct memory *memory, struct episode_set set, uint32_t count);

/* For qsort: the strongest, then the newest, first. */
int compare_terms(const void *left, const void *right);

/* Where all weights are equal, spares the scan the episodes that are too old to get on the list. */
static inline void shortlist_hurry(const struct shortlist *list, struct scan *scan)
{
    if (list->full)
        scan_skip_older(scan, list->floor.recency);
}
