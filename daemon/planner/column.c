#include "daemon/planner/column.h"

enum {
    DENSE_SHARE = 16
};

struct order {
    const struct query *query;
    struct ids moves;
};

static void clear_column(void *column)
{
    g_free(((struct bit_column *)column)->episodes.words);
}

static void *derive_column(const void *old, struct version then, void *data)
{
    const struct order *order = data;
    const struct memory *memory = order->query->memory;
    uint64_t added =
        scan_measure((struct scan_filter){memory, order->moves, .after = then.imprints}).episodes;
    if (old && added == 0)
        return derived_ref(old);
    if (!effort_spend(order->query->effort, added + memory->episode_count / 64))
        return NULL;
    struct bit_column *column = derived_new(sizeof(*column), clear_column);
    column->episodes = episode_set_grown(memory, old ? ((const struct bit_column *)old)->episodes
                                                     : (struct episode_set){0});
    episode_set_add_moves(column->episodes, memory, order->moves, then.imprints);
    column->derived.bytes += episode_set_bytes(column->episodes);
    return column;
}

struct bit_column *column_obtain(const struct query *query, struct ids moves)
{
    static const struct recipe RECIPE = {.derive = derive_column, .is_cheap = true};
    struct order order = {query, moves};
    /* A sparse one is quickly made again, and would only take the room of dearer results. */
    if (!column_is_dense(query->memory, moves))
        return derive_column(NULL, (struct version){0}, &order);
    struct cache_key key = {&RECIPE, (const uint8_t *)moves.at, moves.count * sizeof(*moves.at)};
    return cache_obtain(query->cache, key, query->memory->version, query->effort, &order);
}

bool column_is_dense(const struct memory *memory, struct ids moves)
{
    return moves_are_common(memory, moves, DENSE_SHARE);
}
