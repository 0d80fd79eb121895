#include "daemon/planner/no_route.h"

#include <inttypes.h>

enum {
    MAX_VETOES = 64
};

/* Which moves a search may follow. */
enum passage {
    ANY_MOVE,
    ACTIVE_MOVE,
    OPEN_MOVE,
};

enum side {
    UNREACHED,
    FROM_START,
    TO_GOAL,
};

Enad__V1__NoRoute *no_route_new(struct arena *arena, Enad__V1__Cause cause, char *message)
{
    Enad__V1__NoRoute *no_route = NEW_MESSAGE(arena, NoRoute, no_route);
    no_route->cause = cause;
    no_route->message = message;
    return no_route;
}

static char *name_goals(const struct query *query)
{
    const Enad__V1__PlanStepRequest *request = query->request;
    if (request->n_goals == 1)
        return arena_printf(query->arena, "'%s'", request->goals[0]);
    return arena_printf(query->arena, "any of the %zu goals", request->n_goals);
}

Enad__V1__NoRoute *no_route_unknown_node(const struct query *query)
{
    char *subject = query->node == NOWHERE
                        ? arena_printf(query->arena, "'%s'", query->request->node)
                        : name_goals(query);
    return no_route_new(query->arena, CAUSE(UNKNOWN_NODE),
                        arena_printf(query->arena, "no episode has visited %s", subject));
}

static bool can_pass(const struct guide *guide, enum passage passage, uint32_t move)
{
    struct move parts = guide->query->topology->moves[move];
    return parts.action && parts.to != NOWHERE &&
           (passage == ANY_MOVE || guide->graph->chances[move] > 0) &&
           (passage != OPEN_MOVE || !guide->query->vetoed[parts.action]);
}

static void reach(uint8_t *sides, GArray *queue, uint32_t node, enum side side)
{
    if (sides[node] == UNREACHED)
        id_array_add(queue, node);
    sides[node] = sides[node] == UNREACHED ? side : sides[node];
}

/* Marks the nodes that lead to a goal without passing one that is already marked. */
static void spread_from_goals(const struct guide *guide, enum passage passage, uint8_t *sides)
{
    const struct topology *topology = guide->query->topology;
    g_autoptr(GArray) queue = id_array_new();
    FOR_EACH_ID (goal, guide->query->goals)
        reach(sides, queue, goal, TO_GOAL);
    for (uint32_t i = 0; i < queue->len; i++)
        FOR_EACH_ID (move, moves_into(topology, g_array_index(queue, uint32_t, i)))
            if (can_pass(guide, passage, move))
                reach(sides, queue, move_origin(topology, move), TO_GOAL);
}

static bool has_route(const struct guide *guide, enum passage passage)
{
    g_autofree uint8_t *sides = g_new0(uint8_t, guide->query->topology->node_count);
    spread_from_goals(guide, passage, sides);
    return sides[guide->query->node] == TO_GOAL;
}

static bool bridges(const struct guide *guide, uint32_t action, const uint8_t *sides)
{
    const struct topology *topology = guide->query->topology;
    FOR_EACH_ID (move, moves_of(topology, action))
        if (can_pass(guide, ACTIVE_MOVE, move) && sides[topology->moves[move].to] == TO_GOAL)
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
    const struct topology *topology = guide->query->topology;
    GArray *blockers = g_array_new(false, false, sizeof(struct blocker));
    g_autoptr(GArray) queue = id_array_new();
    reach(sides, queue, guide->query->node, FROM_START);
    for (uint32_t i = 0, distance = 0; i < queue->len; distance++) {
        for (uint32_t ring_end = queue->len; i < ring_end; i++) {
            FOR_EACH_ID (action, actions_at(topology, g_array_index(queue, uint32_t, i))) {
                if (guide->query->vetoed[action])
                    g_array_append_vals(blockers, &(struct blocker){distance, action}, 1);
                FOR_EACH_ID (move, moves_of(topology, action))
                    if (can_pass(guide, OPEN_MOVE, move))
                        reach(sides, queue, topology->moves[move].to, FROM_START);
            }
        }
    }
    return blockers;
}

/* Lists the vetoed actions that lead from where the robot can get to where the goal can be had. */
static void find_vetoes(const struct guide *guide, Enad__V1__NoRoute *no_route)
{
    const struct query *query = guide->query;
    g_autofree uint8_t *sides = g_new0(uint8_t, query->topology->node_count);
    g_autoptr(GArray) blockers = spread_from_start(guide, sides);
    spread_from_goals(guide, ACTIVE_MOVE, sides);
    g_array_sort_with_data(blockers, compare_blockers, (void *)query->memory);
    no_route->vetoes = ARENA_ARRAY(query->arena, Enad__V1__Veto *, MAX_VETOES);
    for (uint32_t i = 0; i < blockers->len && no_route->n_vetoes < MAX_VETOES; i++) {
        uint32_t action = g_array_index(blockers, struct blocker, i).action;
        if (bridges(guide, action, sides))
            no_route->vetoes[no_route->n_vetoes++] = query_describe_veto(query, action);
    }
}

char *describe_closure(const struct query *query, const Enad__V1__Veto *veto)
{
    if (!*veto->closed_node)
        return "is avoided by the request";
    const char *state = "the request avoids";
    for (uint32_t i = 0; i < query->closures->count && veto->n_inhibition_ids; i++) {
        const Enad__V1__Inhibition *record = query->closures->at[i].record;
        if (record->id == veto->inhibition_ids[0])
            state = *record->reason
                        ? arena_printf(query->arena, "is inhibited (%s)", record->reason)
                        : "is inhibited";
    }
    return arena_printf(query->arena, "led episode %" PRIu64 " into '%s', which %s",
                        veto->episode_id, veto->closed_node, state);
}

Enad__V1__NoRoute *no_route_diagnose(const struct guide *guide)
{
    const struct query *query = guide->query;
    struct arena *arena = query->arena;
    if (!effort_spend(query->effort,
                      (uint64_t)query->topology->move_count * EFFORT_PER_MOVE_SEARCHED))
        return NULL;
    char *trip = arena_printf(arena, "from '%s' to %s", query->request->node, name_goals(query));
    if (!has_route(guide, ACTIVE_MOVE)) {
        if (has_route(guide, ANY_MOVE))
            return no_route_new(arena, CAUSE(EXCLUDED_BY_CONTEXT),
                                arena_printf(arena,
                                             "every remembered way %s needs episodes that "
                                             "the context excludes",
                                             trip));
        return no_route_new(arena, CAUSE(NOTHING_REMEMBERED),
                            arena_printf(arena, "no remembered moves lead %s", trip));
    }
    Enad__V1__NoRoute *no_route = no_route_new(arena, CAUSE(CUT_OFF), NULL);
    find_vetoes(guide, no_route);
    g_assert(no_route->n_vetoes > 0);
    const Enad__V1__Veto *first = no_route->vetoes[0];
    no_route->message =
        arena_printf(arena, "every remembered way %s is cut off: action '%s' at '%s' %s", trip,
                     first->action->name, first->action->node, describe_closure(query, first));
    return no_route;
}
