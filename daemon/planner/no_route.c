#include "daemon/planner/no_route.h"

#include "daemon/planner/reach.h"
#include "daemon/planner/veto.h"

enum {
    MAX_VETOES = 64
};

enum side {
    UNREACHED,
    FROM_START,
    TO_GOAL,
};

Enad__V1__NoRoute *no_route_new(struct pool *pool, Enad__V1__Cause cause, char *message)
{
    Enad__V1__NoRoute *no_route = NEW_MESSAGE(pool, NoRoute, no_route);
    no_route->cause = cause;
    no_route->message = message;
    return no_route;
}

static char *name_goals(const struct query *query)
{
    if (query->journey.goal_count == 1)
        return pool_printf(query->pool, "'%s'", query->journey.goals[0]);
    return pool_printf(query->pool, "any of the %zu goals", query->journey.goal_count);
}

Enad__V1__NoRoute *no_route_unknown_node(const struct query *query)
{
    char *subject = query->node == NOWHERE ? pool_printf(query->pool, "'%s'", query->journey.node)
                                           : name_goals(query);
    return no_route_new(query->pool, CAUSE(UNKNOWN_NODE),
                        pool_printf(query->pool, "%s %s",
                                    query->memory->site.map ? "neither the map nor an episode has"
                                                            : "no episode has visited",
                                    subject));
}

static bool has_route(const struct guide *guide, enum passage passage)
{
    g_autofree uint8_t *sides = g_new0(uint8_t, guide->query->topology->node_count);
    reach_spread(guide, (struct search){passage, BACKWARD, sides, TO_GOAL}, guide->query->goals,
                 NULL);
    return sides[guide->query->node] == TO_GOAL;
}

static bool bridges(const struct guide *guide, uint32_t action, const uint8_t *sides)
{
    const struct topology *topology = guide->query->topology;
    FOR_EACH_ID (move, moves_of(topology, action))
        if (reach_can_pass(guide, ACTIVE_MOVE, move) && sides[topology->moves[move].to] == TO_GOAL)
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

/* Marks where the robot can get, and returns the vetoed actions there. */
static GArray *spread_from_start(const struct guide *guide, uint8_t *sides)
{
    const struct query *query = guide->query;
    g_autoptr(GArray) reached = g_array_new(false, false, sizeof(struct reached));
    reach_spread(guide, (struct search){OPEN_MOVE, FORWARD, sides, FROM_START},
                 (struct ids){&query->node, 1}, reached);
    GArray *blockers = g_array_new(false, false, sizeof(struct blocker));
    for (uint32_t i = 0; i < reached->len; i++) {
        struct reached place = g_array_index(reached, struct reached, i);
        FOR_EACH_ID (action, actions_at(query->topology, place.node))
            if (query->vetoed[action])
                g_array_append_vals(blockers, &(struct blocker){place.steps, action}, 1);
    }
    return blockers;
}

/* Lists the vetoed actions that lead from where the robot can get to where the goal can be had. */
static void find_vetoes(const struct guide *guide, Enad__V1__NoRoute *no_route)
{
    const struct query *query = guide->query;
    g_autofree uint8_t *sides = g_new0(uint8_t, query->topology->node_count);
    g_autoptr(GArray) blockers = spread_from_start(guide, sides);
    reach_spread(guide, (struct search){ACTIVE_MOVE, BACKWARD, sides, TO_GOAL}, query->goals, NULL);
    g_array_sort_with_data(blockers, compare_blockers, (void *)query->memory);
    no_route->vetoes = POOL_ARRAY(query->pool, Enad__V1__Veto *, MAX_VETOES);
    for (uint32_t i = 0; i < blockers->len && no_route->n_vetoes < MAX_VETOES; i++) {
        uint32_t action = g_array_index(blockers, struct blocker, i).action;
        if (bridges(guide, action, sides))
            no_route->vetoes[no_route->n_vetoes++] = veto_describe(query, action);
    }
}

Enad__V1__NoRoute *no_route_diagnose(const struct guide *guide)
{
    const struct query *query = guide->query;
    struct pool *pool = query->pool;
    if (!effort_spend(query->effort,
                      (uint64_t)query->topology->move_count * EFFORT_PER_MOVE_SEARCHED))
        return NULL;
    char *trip = pool_printf(pool, "from '%s' to %s", query->journey.node, name_goals(query));
    if (!has_route(guide, ACTIVE_MOVE)) {
        if (has_route(guide, ANY_MOVE))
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
    find_vetoes(guide, no_route);
    g_assert(no_route->n_vetoes > 0);
    const Enad__V1__Veto *first = no_route->vetoes[0];
    no_route->message =
        pool_printf(pool, "every known way %s is cut off: action '%s' at '%s' %s", trip,
                    first->action->name, first->action->node, veto_word(query, first));
    return no_route;
}
