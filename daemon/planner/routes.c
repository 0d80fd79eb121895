#include "daemon/planner/routes.h"

#include "daemon/planner/guided.h"

#define LAST_OF_RUN (1U << 31)

enum {
    /* Once requests have covered one node in so many, the rest are done in order, which is several
     * times cheaper for each. A request does only a batch of them, so that none waits long. */
    POPULAR_SHARE = 16,
    BATCH_NODES = 512,
    EFFORT_PER_CHARTED_NODE = 3 * EFFORT_PER_STATE,
};

struct routes {
    /* For adding. Readers need only see a node's place. */
    GMutex lock;
    atomic_uint move_count;
    atomic_uint next_batch;
    /* Per node, 1 + the index of its move; or 0. */
    _Atomic uint32_t *places;
    /* Each is followed by the route's next, unless it is marked LAST_OF_RUN. */
    uint32_t moves[];
};

struct routes *routes_new(uint32_t node_count)
{
    struct routes *routes = g_malloc(sizeof(*routes) + node_count * sizeof(uint32_t));
    *routes = (struct routes){.places = g_new0(_Atomic uint32_t, node_count)};
    g_mutex_init(&routes->lock);
    return routes;
}

void routes_free(struct routes *routes)
{
    g_mutex_clear(&routes->lock);
    g_free(routes->places);
    g_free(routes);
}

static uint32_t end_of(const struct guide *guide, uint32_t move)
{
    return guide->query->topology->moves[move & ~LAST_OF_RUN].to;
}

static bool is_uncharted(const struct guide *guide, uint32_t node)
{
    return !guide->field->routes->places[node] && guide->field->cost_to_go[node] > 0;
}

/* Another thread may have charted its end meanwhile. */
static void keep_run(const struct guide *guide, uint32_t start, struct ids run)
{
    struct routes *routes = guide->field->routes;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&routes->lock);
    uint32_t *kept = routes->moves + routes->move_count;
    uint32_t count = 0;
    for (uint32_t node = start; count < run.count && !routes->places[node]; count++)
        node = end_of(guide, kept[count] = run.at[count]);
    if (count)
        kept[count - 1] |= LAST_OF_RUN;
    for (uint32_t i = 0, node = start; i < count; node = end_of(guide, kept[i++]))
        atomic_store_explicit(&routes->places[node], routes->move_count + i + 1,
                              memory_order_release);
    routes->move_count += count;
}

/* Works out the route until it joins a known one. What it finds is kept even if it gives up. */
static bool chart(const struct guide *guide, uint32_t start)
{
    g_autoptr(GArray) options = options_new();
    g_autoptr(GArray) run = g_array_sized_new(false, false, sizeof(uint32_t), 32);
    uint32_t node = start;
    while (is_uncharted(guide, node) &&
           effort_spend(guide->query->effort, EFFORT_PER_CHARTED_NODE)) {
        const struct option *winner = guided_choose(guide, node, false, options);
        id_array_add(run, winner->move);
        node = winner->next;
    }
    keep_run(guide, start, ids_of(run));
    return !is_uncharted(guide, node);
}

static void chart_ahead_if_popular(const struct guide *guide)
{
    struct routes *routes = guide->field->routes;
    uint32_t node_count = guide->query->topology->node_count;
    if (routes->next_batch >= node_count || routes->move_count < node_count / POPULAR_SHARE ||
        !isinf(guide->field->horizon) ||
        guide->query->effort->nanoseconds_left < 2L * BATCH_NODES * EFFORT_PER_CHARTED_NODE)
        return;
    uint32_t first = atomic_fetch_add(&routes->next_batch, BATCH_NODES);
    for (uint32_t node = first; node < MIN(first + BATCH_NODES, node_count); node++)
        if (!isinf(guide->field->cost_to_go[node]) && is_uncharted(guide, node))
            chart(guide, node);
}

/* NULL on giving up. */
static const uint32_t *run_from(const struct guide *guide, uint32_t node)
{
    const struct routes *routes = guide->field->routes;
    if (!routes->places[node] && !chart(guide, node))
        return NULL;
    return &routes->moves[routes->places[node] - 1];
}

uint32_t routes_next_move(const struct guide *guide, uint32_t node)
{
    const uint32_t *run = run_from(guide, node);
    return run ? *run & ~LAST_OF_RUN : 0;
}

bool routes_follow(const struct guide *guide, uint32_t node, GArray *moves)
{
    chart_ahead_if_popular(guide);
    while (guide->field->routes->places[node] || guide->field->cost_to_go[node] > 0) {
        const uint32_t *run = run_from(guide, node);
        if (!run)
            return false;
        uint32_t last = 0;
        while (!(run[last] & LAST_OF_RUN))
            last++;
        g_array_append_vals(moves, run, last + 1);
        g_array_index(moves, uint32_t, moves->len - 1) &= ~LAST_OF_RUN;
        node = end_of(guide, run[last]);
    }
    return true;
}
