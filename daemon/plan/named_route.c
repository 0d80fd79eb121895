#include "daemon/plan/named_route.h"

#include "daemon/plan/estimating.h"
#include "daemon/plan/no_route.h"
#include "daemon/plan/origins.h"
#include "daemon/plan/veto.h"
#include "daemon/route/reach.h"

/* The cheapest way to one node of one of the places. */
struct arrival_at {
    uint32_t node;
    /* 0 at the start, and after a stop. */
    uint32_t move;
    /* The index of the arrival at the place before. */
    uint32_t from;
    double cost;
};

struct access {
    struct barriers barriers;
    struct network network;
};

struct resolver {
    const struct query *query;
    const struct place *places;
    size_t place_count;
    char *const *actions;
    /* A node that is closed only to transit is open to a robot that stops there, and only then. */
    struct ids stop_nodes;
    struct access stopping;
    struct access passing;
    /* Of struct arrival_at, place after place. */
    GArray *arrivals;
    /* From a node to the index of its arrival plus 1: at the latest place, and at the next. */
    GHashTable *here;
    GHashTable *there;
};

static struct arrival_at *arrival_at(const struct resolver *resolver, uint32_t index)
{
    return &g_array_index(resolver->arrivals, struct arrival_at, index);
}

static uint32_t find_arrival(GHashTable *arrivals, uint32_t node)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(arrivals, GUINT_TO_POINTER(node)));
}

static char *action_at(const struct resolver *resolver, size_t step)
{
    return resolver->actions ? resolver->actions[step] : "";
}

/* As in an episode, staying at a node without an action is no move. */
static bool stops_at(const struct resolver *resolver, size_t index, uint32_t node)
{
    return index + 1 == resolver->place_count ||
           (!*action_at(resolver, index) && id_set_has(resolver->places[index + 1].nodes, node));
}

static struct ids list_stop_nodes(const struct resolver *resolver)
{
    g_autoptr(GArray) nodes = id_array_new();
    for (size_t i = 0; i < resolver->place_count; i++)
        FOR_EACH_ID (node, resolver->places[i].nodes)
            if (stops_at(resolver, i, node))
                id_array_add(nodes, node);
    return ids_make_set(pool_copy_array(resolver->query->pool, nodes), nodes->len);
}

static void open_access(struct access *access, const struct query *query, struct ids stop_nodes)
{
    access->barriers = barriers_raise(query->memory, &query->restrictions, stop_nodes, query->pool);
    access->network = network_within(query, &access->barriers);
}

static const struct access *access_for(const struct resolver *resolver, size_t step, uint32_t move)
{
    uint32_t end = resolver->query->memory->topology->moves[move].to;
    return id_set_has(resolver->stop_nodes, end) && !stops_at(resolver, step + 1, end)
               ? &resolver->passing
               : &resolver->stopping;
}

/* How many of the kinds of move it is: any, active and open. */
static int openness(const struct resolver *resolver, size_t step, uint32_t move)
{
    const struct network *network = &access_for(resolver, step, move)->network;
    return reach_can_pass(network, ANY_MOVE, move) + reach_can_pass(network, ACTIVE_MOVE, move) +
           reach_can_pass(network, OPEN_MOVE, move);
}

static bool sorts_first(const struct topology *topology, uint32_t move, uint32_t other)
{
    if (!move || !other)
        return other;
    int order = strcmp(topology->action_names[topology->moves[move].action],
                       topology->action_names[topology->moves[other].action]);
    return order ? order < 0
                 : strcmp(topology->node_names[move_origin(topology, move)],
                          topology->node_names[move_origin(topology, other)]) < 0;
}

static bool is_better(const struct resolver *resolver, struct arrival_at one,
                      struct arrival_at other)
{
    return one.cost != other.cost
               ? one.cost < other.cost
               : sorts_first(resolver->query->memory->topology, one.move, other.move);
}

static void offer(struct resolver *resolver, struct arrival_at arrival)
{
    uint32_t known = find_arrival(resolver->there, arrival.node);
    if (!known)
        g_hash_table_insert(resolver->there, GUINT_TO_POINTER(arrival.node),
                            GUINT_TO_POINTER(g_array_append_val(resolver->arrivals, arrival)->len));
    else if (is_better(resolver, arrival, *arrival_at(resolver, known - 1)))
        *arrival_at(resolver, known - 1) = arrival;
}

static Enad__V1__NoRoute *refuse_step(const struct resolver *resolver, size_t step, uint32_t move)
{
    const struct access *access = access_for(resolver, step, move);
    struct pool *pool = resolver->query->pool;
    Enad__V1__NoRoute *no_route =
        no_route_new(pool,
                     cause_without_way(reach_can_pass(&access->network, ACTIVE_MOVE, move),
                                       reach_can_pass(&access->network, ANY_MOVE, move)),
                     NULL);
    const char *fault = no_route->cause == CAUSE(EXCLUDED_BY_CONTEXT)
                            ? "needs episodes that the context excludes"
                        : resolver->query->memory->site.map ? "is no edge of the map"
                                                            : "is no remembered move";
    if (no_route->cause == CAUSE(CUT_OFF)) {
        no_route->vetoes = POOL_ARRAY(pool, Enad__V1__Veto *, no_route->n_vetoes = 1);
        Enad__V1__Veto *veto = no_route->vetoes[0] =
            veto_describe(&access->barriers, access->network.topology->moves[move].action);
        fault = pool_printf(pool, "is cut off: action '%s' %s", veto->action->name,
                            veto_word(&access->barriers, veto));
    }
    no_route->message =
        pool_printf(pool, "step %zu, from '%s' to '%s', %s", step + 1, resolver->places[step].name,
                    resolver->places[step + 1].name, fault);
    return no_route;
}

/* Finds the arrivals at the next place. Returns why there are none, or NULL. */
static Enad__V1__NoRoute *take_step(struct resolver *resolver, size_t step)
{
    const struct topology *topology = resolver->query->memory->topology;
    FOR_EACH_ID (node, resolver->places[step].nodes) {
        uint32_t from = find_arrival(resolver->here, node);
        if (from && stops_at(resolver, step, node))
            offer(resolver,
                  (struct arrival_at){node, 0, from - 1, arrival_at(resolver, from - 1)->cost});
    }
    g_autoptr(GArray) moves =
        find_moves(resolver->query, resolver->places[step].name, resolver->places[step + 1].name,
                   action_at(resolver, step));
    uint32_t most_open = 0;
    FOR_EACH_ID (move, ids_of(moves)) {
        uint32_t from = find_arrival(resolver->here, move_origin(topology, move));
        if (!from || stops_at(resolver, step, move_origin(topology, move)))
            continue;
        int lead = openness(resolver, step, move) - openness(resolver, step, most_open);
        if (lead > 0 || (lead == 0 && sorts_first(topology, move, most_open)))
            most_open = move;
        const struct network *network = &access_for(resolver, step, move)->network;
        if (!reach_can_pass(network, OPEN_MOVE, move))
            continue;
        double cost = step_cost(network_quote(network, topology->moves[move].action).price,
                                network_chance(network, move));
        offer(resolver, (struct arrival_at){topology->moves[move].to, move, from - 1,
                                            arrival_at(resolver, from - 1)->cost + cost});
    }
    return g_hash_table_size(resolver->there) ? NULL : refuse_step(resolver, step, most_open);
}

static void set_off(struct resolver *resolver)
{
    struct ids nodes = resolver->places[0].nodes;
    struct origins origins = nodes.count > 1
                                 ? origins_among(resolver->query, nodes)
                                 : (struct origins){&(struct origin){.node = nodes.at[0]}, 1};
    for (uint32_t i = 0; i < origins.count; i++)
        offer(resolver, (struct arrival_at){.node = origins.at[i].node});
}

static void trace_back(const struct resolver *resolver, struct named_route *route)
{
    uint32_t count = resolver->arrivals->len;
    uint32_t best = count - g_hash_table_size(resolver->there);
    for (uint32_t i = best; i < count; i++)
        best =
            is_better(resolver, *arrival_at(resolver, i), *arrival_at(resolver, best)) ? i : best;
    size_t steps = resolver->place_count - 1;
    uint32_t *moves = POOL_ARRAY(resolver->query->pool, uint32_t, steps + 1);
    uint32_t *stops = POOL_ARRAY(resolver->query->pool, uint32_t, steps + 1);
    for (size_t step = steps; step-- > 0; best = arrival_at(resolver, best)->from)
        moves[step] = arrival_at(resolver, best)->move;
    route->moves = (struct ids){moves, 0};
    route->stops = (struct ids){stops, 0};
    for (size_t step = 0; step <= steps; step++)
        if (step < steps && moves[step])
            moves[route->moves.count++] = moves[step];
        else
            stops[route->stops.count++] = route->moves.count;
}

struct named_route named_route_resolve(const struct query *query, char *const *actions)
{
    struct named_route route = {0};
    const struct place *places = query->journey.goals;
    for (size_t i = 0; i < query->journey.goal_count && !route.no_route; i++)
        if (places[i].nodes.count == 0)
            route.no_route =
                no_route_unknown_node(query, (struct journey){.start_name = places[i].name});
    if (route.no_route)
        return route;
    g_autoptr(GArray) arrivals = g_array_new(false, false, sizeof(struct arrival_at));
    g_autoptr(GHashTable) one = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) other = g_hash_table_new(NULL, NULL);
    struct resolver resolver = {
        query, places, query->journey.goal_count, actions, .arrivals = arrivals, .there = one};
    resolver.stop_nodes = list_stop_nodes(&resolver);
    open_access(&resolver.stopping, query, resolver.stop_nodes);
    open_access(&resolver.passing, query, (struct ids){0});
    set_off(&resolver);
    for (size_t step = 0; step + 1 < resolver.place_count && !route.no_route; step++) {
        resolver.here = resolver.there;
        resolver.there = resolver.here == one ? other : one;
        g_hash_table_remove_all(resolver.there);
        route.no_route = take_step(&resolver, step);
    }
    route.network = resolver.stopping.network;
    if (!route.no_route)
        trace_back(&resolver, &route);
    return route;
}
