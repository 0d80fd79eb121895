#include "daemon/plan/no_route.h"

#include "daemon/plan/vehicle_hint.h"
#include "daemon/plan/veto.h"
#include "daemon/route/reach.h"

enum {
    MAX_VETOES = 64
};

enum side {
    UNREACHED,
    FROM_START,
    TO_GOAL,
};

static char *name_goals(const struct query *query, struct journey journey)
{
    if (journey.goal_count == 1)
        return pool_printf(query->pool, "'%s'", journey.goals[0].name);
    return pool_printf(query->pool, "any of the %zu goals", journey.goal_count);
}

Enad__V1__NoRoute *no_route_unknown_node(const struct query *query, struct journey journey)
{
    char *subject = !memory_find_place(query->memory, journey.start_name, NULL)
                        ? pool_printf(query->pool, "'%s'", journey.start_name)
                        : name_goals(query, journey);
    return no_route_new(query->pool, CAUSE(UNKNOWN_NODE),
                        pool_printf(query->pool, "%s %s",
                                    query->memory->site.map ? "neither the map nor an episode has"
                                                            : "no episode has visited",
                                    subject));
}

static bool has_route(const struct leg *leg, enum move_kind kind)
{
    g_autofree uint8_t *sides = g_new0(uint8_t, leg->query->memory->topology->node_count);
    reach_spread(&leg->policy.network, (struct spread){kind, BACKWARD, sides, TO_GOAL}, leg->goals,
                 NULL);
    return sides[leg->journey.start] == TO_GOAL;
}

static bool bridges(const struct leg *leg, uint32_t action, const uint8_t *sides)
{
    const struct topology *topology = leg->query->memory->topology;
    FOR_EACH_ID (move, moves_of(topology, action))
        if (reach_can_pass(&leg->policy.network, ACTIVE_MOVE, move) &&
            sides[topology->moves[move].to] == TO_GOAL)
            return true;
    return false;
}

struct blocker {
    /* Steps from the start. */
    uint32_t distance;
    uint32_t action;
};

static int compare_blockers(const void *left, const void *right, void *data)
{
    const struct memory *memory = data;
    const struct blocker *a = left;
    const struct blocker *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    const struct action *actions = memory->topology->actions;
    int order = strcmp(node_name(memory, actions[a->action].node),
                       node_name(memory, actions[b->action].node));
    return order ? order : strcmp(action_name(memory, a->action), action_name(memory, b->action));
}

static bool is_barred(const struct leg *leg, uint32_t action)
{
    FOR_EACH_ID (move, moves_of(leg->query->memory->topology, action))
        if (id_set_has(leg->barriers.shunned_moves, move))
            return true;
    return leg->barriers.vetoed[action];
}

/* Marks where the robot can get, and returns the vetoed actions there. */
static GArray *spread_from_start(const struct leg *leg, uint8_t *sides)
{
    const struct query *query = leg->query;
    g_autoptr(GArray) reached = g_array_new(false, false, sizeof(struct reached));
    reach_spread(&leg->policy.network, (struct spread){OPEN_MOVE, FORWARD, sides, FROM_START},
                 (struct ids){&leg->journey.start, 1}, reached);
    GArray *blockers = g_array_new(false, false, sizeof(struct blocker));
    for (uint32_t i = 0; i < reached->len; i++) {
        struct reached place = g_array_index(reached, struct reached, i);
        FOR_EACH_ID (action, actions_at(query->memory->topology, place.node))
            if (is_barred(leg, action))
                g_array_append_vals(blockers, &(struct blocker){place.steps, action}, 1);
    }
    return blockers;
}

/* Lists the vetoed actions that lead from where the robot can get to where the goal can be had. */
static void find_vetoes(const struct leg *leg, Enad__V1__NoRoute *no_route)
{
    const struct query *query = leg->query;
    g_autofree uint8_t *sides = g_new0(uint8_t, query->memory->topology->node_count);
    g_autoptr(GArray) blockers = spread_from_start(leg, sides);
    reach_spread(&leg->policy.network, (struct spread){ACTIVE_MOVE, BACKWARD, sides, TO_GOAL},
                 leg->goals, NULL);
    g_array_sort_with_data(blockers, compare_blockers, (void *)query->memory);
    no_route->vetoes = POOL_ARRAY(query->pool, Enad__V1__Veto *, MAX_VETOES);
    for (uint32_t i = 0; i < blockers->len && no_route->n_vetoes < MAX_VETOES; i++) {
        uint32_t action = g_array_index(blockers, struct blocker, i).action;
        if (bridges(leg, action, sides))
            no_route->vetoes[no_route->n_vetoes++] = veto_describe(&leg->barriers, action);
    }
}

static Enad__V1__NoRoute *find_why_unreachable(const struct leg *leg)
{
    const struct query *query = leg->query;
    struct pool *pool = query->pool;
    char *trip = pool_printf(pool, "from '%s' to %s", leg->journey.start_name,
                             name_goals(query, leg->journey));
    if (!has_route(leg, ACTIVE_MOVE)) {
        if (has_route(leg, ANY_MOVE))
            return no_route_new(pool, CAUSE(EXCLUDED_BY_CONTEXT),
                                pool_printf(pool,
                                            "every remembered way %s needs episodes that "
                                            "the context excludes",
                                            trip));
        return no_route_new(
            pool, CAUSE(NOTHING_REMEMBERED),
            pool_printf(pool, "no %s lead %s",
                        query->memory->site.map ? "edges of the map" : "remembered moves", trip));
    }
    Enad__V1__NoRoute *no_route = no_route_new(pool, CAUSE(CUT_OFF), NULL);
    find_vetoes(leg, no_route);
    g_assert(no_route->n_vetoes > 0);
    const Enad__V1__Veto *first = no_route->vetoes[0];
    no_route->vehicle_hint = vehicle_hint(query, no_route);
    no_route->message =
        pool_printf(pool, "every known way %s is cut off: action '%s' at '%s' %s%s%s", trip,
                    first->action->name, first->action->node, veto_word(&leg->barriers, first),
                    *no_route->vehicle_hint ? "; " : "", no_route->vehicle_hint);
    return no_route;
}

Enad__V1__NoRoute *no_route_diagnose(const struct leg *leg, const GArray *options)
{
    if (isinf(leg->policy.cost_to_go[leg->journey.start]))
        return find_why_unreachable(leg);
    if (options_winner(options))
        return no_route_new(leg->query->pool, CAUSE(NO_EVIDENCE),
                            "no active episode links an action here to the goal; the guided rule "
                            "has a route");
    return no_route_new(leg->query->pool, CAUSE(NO_AVAILABLE_ACTION),
                        "none of the available actions has a known way on to the goal");
}
