/* The nodes that a shortest-path search has yet to settle, cheapest first. A node whose cost falls
 * is simply added again. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct frontier_entry {
    double cost;
    uint32_t node;
};

/* A binary heap. The caller provides room for every push. */
struct frontier {
    struct frontier_entry *entries;
    uint32_t count;
};

static inline void frontier_rise(struct frontier *frontier, uint32_t at,
                                 struct frontier_entry entry)
{
    for (; at > 0 && entry.cost < frontier->entries[(at - 1) / 2].cost; at = (at - 1) / 2)
        frontier->entries[at] = frontier->entries[(at - 1) / 2];
    frontier->entries[at] = entry;
}

static inline void frontier_push(struct frontier *frontier, double cost, uint32_t node)
{
    frontier_rise(frontier, frontier->count++, (struct frontier_entry){cost, node});
}

static inline struct frontier_entry frontier_pop(struct frontier *frontier)
{
    struct frontier_entry *entries = frontier->entries;
    struct frontier_entry cheapest = entries[0];
    uint32_t last = --frontier->count;
    /* Sinking the hole all the way needs no branch that the processor would have to guess. */
    uint32_t hole = 0;
    for (uint32_t child = 1; child < last; child = 2 * hole + 1) {
        child += entries[child + 1].cost < entries[child].cost;
        entries[hole] = entries[child];
        hole = child;
    }
    if (hole != last)
        frontier_rise(frontier, hole, entries[last]);
    return cheapest;
}
