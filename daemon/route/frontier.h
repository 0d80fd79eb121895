/* The nodes that a shortest-path search has yet to settle. A node whose cost falls is added again.
 *
 * Costs that differ by less than the cheapest step can be settled in any order, so they share a
 * bucket (Dinitz). A ring of buckets covers the near future, and a heap holds the rest. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    FRONTIER_BUCKETS = 256
};

struct frontier_entry {
    double cost;
    uint32_t node;
    /* The next in its bucket, or 0. */
    uint32_t next;
};

struct frontier {
    double buckets_per_cost;
    /* The number of the bucket being emptied. The ring holds those below `current +
     * FRONTIER_BUCKETS`. */
    uint64_t current;
    uint32_t heads[FRONTIER_BUCKETS];
    /* Both have room for every push. Entry 0 is not used. */
    struct frontier_entry *entries;
    uint32_t entry_count;
    struct frontier_entry *heap;
    uint32_t heap_count;
};

void frontier_init(struct frontier *frontier, double cheapest_step, size_t max_pushes);
void frontier_clear(struct frontier *frontier);
void frontier_defer(struct frontier *frontier, double cost, uint32_t node);

/* Returns the first entry of the next bucket, and removes them all; 0 if there is none. */
uint32_t frontier_take_bucket(struct frontier *frontier);

static inline void frontier_push(struct frontier *frontier, double cost, uint32_t node)
{
    double number = cost * frontier->buckets_per_cost;
    if (G_UNLIKELY(number >= (double)(int64_t)(frontier->current + FRONTIER_BUCKETS))) {
        frontier_defer(frontier, cost, node);
        return;
    }
    uint32_t *head = &frontier->heads[(uint64_t)(int64_t)number % FRONTIER_BUCKETS];
    frontier->entries[frontier->entry_count] = (struct frontier_entry){cost, node, *head};
    *head = frontier->entry_count++;
}
