#include "daemon/planner/routes.h"

#include "daemon/planner/guided.h"

#define END_OF_RUN (1U << 31)

enum {
    /* Once a field has served so many requests, the other nodes are done in spare time. In order,
     * they are several times cheaper. */
    POPULAR_REQUESTS = 8,
    EFFORT_PER_CHARTED_NODE = 3 * EFFORT_PER_STATE,
};

struct routes {
    /* For adding. Readers need only see a node's place. */
    GMutex lock;
    uint32_t word_count;
    /* Counted until every node has been charted. */
    atomic_uint requests;
    atomic_bool is_complete;
    /* Per node, 1 + the index of its move; or 0. */
    _Atomic uint32_t *places;
    /* Runs of moves. Each ends with END_OF_RUN and the place where the route goes on, which is 0 at
     * a goal. */
    uint32_t words[];
};

struct routes *routes_new(uint32_t node_count)
{
    struct routes *routes = g_malloc(sizeof(*routes) + 2 * sizeof(uint32_t) * node_count);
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
    return guide->query->topology->moves[move].to;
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
    uint32_t first = routes->word_count;
    uint32_t *kept = routes->words + first;
    uint32_t count = 0;
    uint32_t node = start;
    for (; count < run.count && !routes->places[node]; count++)
        node = end_of(guide, kept[count] = run.at[count]);
    if (count == 0)
        return;
    kept[count] = END_OF_RUN | routes->places[node];
    node = start;
    for (uint32_t i = 0; i < count; node = end_of(guide, kept[i++]))
        atomic_store_explicit(&routes->places[node], first + i + 1, memory_order_release);
    routes->word_count += count + 1;
}

/* Works out the route from each of these nodes, until it joins a known one. */
static bool chart(const struct guide *guide, struct range starts)
{
    g_autoptr(GArray) options = options_new();
    g_autoptr(GArray) run = g_array_sized_new(false, false, sizeof(uint32_t), 32);
    for (uint32_t start = starts.begin; start < starts.end; start++) {
        if (!is_uncharted(guide, start) || isinf(guide->field->cost_to_go[start]))
            continue;
        g_array_set_size(run, 0);
        for (uint32_t node = start; is_uncharted(guide, node);) {
            if (!effort_spend(guide->query->effort, EFFORT_PER_CHARTED_NODE))
                return false;
            const struct option *winner = guided_choose(guide, node, false, options);
            id_array_add(run, winner->move);
            node = winner->next;
        }
        keep_run(guide, start, ids_of(run));
    }
    return true;
}

void routes_chart_ahead(const struct guide *guide)
{
    struct routes *routes = guide->field->routes;
    struct effort *effort = guide->query->effort;
    if (routes->is_complete || ++routes->requests <= POPULAR_REQUESTS)
        return;
    if (effort->is_spare)
        routes->is_complete = chart(guide, (struct range){1, guide->query->topology->node_count});
    else
        effort->wants_spare = true;
}

static bool chart_if_new(const struct guide *guide, uint32_t node)
{
    return guide->field->routes->places[node] || chart(guide, (struct range){node, node + 1});
}

uint32_t routes_next_move(const struct guide *guide, uint32_t node)
{
    const struct routes *routes = guide->field->routes;
    return chart_if_new(guide, node) ? routes->words[routes->places[node] - 1] : 0;
}

bool routes_follow(const struct guide *guide, uint32_t node, GArray *moves)
{
    const struct routes *routes = guide->field->routes;
    if (!chart_if_new(guide, node))
        return false;
    for (uint32_t place = routes->places[node]; place;) {
        const uint32_t *run = &routes->words[place - 1];
        uint32_t count = 1;
        while (!(run[count] & END_OF_RUN))
            count++;
        place = run[count] & ~END_OF_RUN;
        prefetch(&routes->words[place]);
        g_array_append_vals(moves, run, count);
    }
    return true;
}
