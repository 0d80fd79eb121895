#include "daemon/route/frontier.h"

/* Beyond this bucket numbers lose precision, and the heap alone orders the nodes. */
static const double MAX_BUCKET = 0x1p40;

void frontier_init(struct frontier *frontier, double cheapest_step, size_t max_pushes)
{
    /* A little narrower than a step, so that rounding cannot put a step's two ends in one bucket.
     */
    *frontier = (struct frontier){.buckets_per_cost = 1.001 / cheapest_step, .entry_count = 1};
    frontier->entries = g_new(struct frontier_entry, max_pushes + 2);
    frontier->heap = g_new(struct frontier_entry, max_pushes + 2);
}

void frontier_clear(struct frontier *frontier)
{
    g_free(frontier->entries);
    g_free(frontier->heap);
}

static void rise(struct frontier_entry *heap, uint32_t at, struct frontier_entry entry)
{
    for (; at > 1 && entry.cost < heap[at / 2].cost; at /= 2)
        heap[at] = heap[at / 2];
    heap[at] = entry;
}

void frontier_defer(struct frontier *frontier, double cost, uint32_t node)
{
    rise(frontier->heap, ++frontier->heap_count, (struct frontier_entry){cost, node, 0});
}

static struct frontier_entry pop_deferred(struct frontier *frontier)
{
    struct frontier_entry *heap = frontier->heap;
    struct frontier_entry cheapest = heap[1];
    uint32_t last = frontier->heap_count--;
    uint32_t hole = 1;
    for (uint32_t child = 2; child < last; child = 2 * hole) {
        child += heap[child + 1].cost < heap[child].cost;
        heap[hole] = heap[child];
        hole = child;
    }
    if (hole != last)
        rise(heap, hole, heap[last]);
    return cheapest;
}

static double next_deferred_bucket(const struct frontier *frontier)
{
    return frontier->heap[1].cost * frontier->buckets_per_cost;
}

static uint32_t take_from_ring(struct frontier *frontier)
{
    for (uint32_t ahead = 0; ahead < FRONTIER_BUCKETS; ahead++) {
        uint32_t *head = &frontier->heads[(frontier->current + ahead) % FRONTIER_BUCKETS];
        uint32_t first = *head;
        if (!first)
            continue;
        *head = 0;
        frontier->current += ahead;
        return first;
    }
    return 0;
}

uint32_t frontier_take_bucket(struct frontier *frontier)
{
    while (true) {
        while (frontier->heap_count &&
               next_deferred_bucket(frontier) < (double)(frontier->current + FRONTIER_BUCKETS)) {
            struct frontier_entry due = pop_deferred(frontier);
            frontier_push(frontier, due.cost, due.node);
        }
        uint32_t first = take_from_ring(frontier);
        if (first || frontier->heap_count == 0)
            return first;
        if (next_deferred_bucket(frontier) >= MAX_BUCKET) {
            frontier->entries[frontier->entry_count] = pop_deferred(frontier);
            return frontier->entry_count++;
        }
        frontier->current = (uint64_t)next_deferred_bucket(frontier);
    }
}
