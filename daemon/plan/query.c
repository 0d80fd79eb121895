#include "daemon/plan/query.h"

#include "daemon/memory/codes.h"
#include "daemon/plan/extra_seconds.h"
#include "daemon/plan/near_names.h"

enum {
    /* Further unknown nodes are named without suggestions. */
    MAX_SUGGESTED_NODES = 4
};

static struct ids copy_as_set(const GArray *ids, struct pool *pool)
{
    return ids_make_set(pool_copy_array(pool, ids), ids->len);
}

struct ids find_nodes(const struct memory *memory, char **names, size_t count, struct pool *pool)
{
    g_autoptr(GArray) nodes = id_array_new();
    for (size_t i = 0; i < count; i++)
        memory_find_place(memory, names[i], nodes);
    return copy_as_set(nodes, pool);
}

struct place place_of_node(const struct query *query, uint32_t node)
{
    uint32_t *copy = POOL_ARRAY(query->pool, uint32_t, 1);
    *copy = node;
    return (struct place){node_name(query->memory, node), {copy, 1}};
}

const struct ids *find_available(const struct query *query, struct journey journey)
{
    if (!query->request->n_available_actions || journey.is_later)
        return NULL;
    g_autoptr(GArray) actions = id_array_new();
    for (size_t i = 0; i < query->request->n_available_actions; i++)
        memory_find_actions(query->memory, journey.start, query->request->available_actions[i],
                            actions);
    struct ids *available = POOL_ARRAY(query->pool, struct ids, 1);
    *available = copy_as_set(actions, query->pool);
    return available;
}

struct ids journey_goal_nodes(struct journey journey, struct pool *pool)
{
    if (journey.goal_count == 1)
        return journey.goals[0].nodes;
    g_autoptr(GArray) nodes = id_array_new();
    for (size_t i = 0; i < journey.goal_count; i++)
        FOR_EACH_ID (node, journey.goals[i].nodes)
            id_array_add(nodes, node);
    return copy_as_set(nodes, pool);
}

Enad__V1__Rule rule_for(const struct workspace *workspace, const Enad__V1__PlanStepRequest *request)
{
    Enad__V1__Rule rule = request->rule ? request->rule : workspace->settings.default_rule;
    /* The paper has one rule for poses. */
    return MAX(request->pose ? MIN(rule, ENAD__V1__RULE__RULE_OUTCOME) : rule,
               ENAD__V1__RULE__RULE_GUIDED);
}

struct paper_rule paper_rule_of(const Enad__V1__PlanStepRequest *request, Enad__V1__Rule rule)
{
    return (struct paper_rule){
        .kind = rule,
        .sums_goals = request->sum_goals,
        .has_goals = request->n_goals || request->n_goal_codes,
        .goal_codes = request->goal_codes,
        .goal_code_count = request->n_goal_codes,
        .goal_pose = request->goal_pose,
    };
}

static void note_unknown_node(const struct query *query, char *name,
                              Enad__V1__PlanStepResponse *response)
{
    for (size_t i = 0; i < MIN(response->n_unknown_nodes, MAX_SUGGESTED_NODES); i++)
        if (g_str_equal(response->unknown_nodes[i]->name, name))
            return;
    Enad__V1__UnknownNode *unknown = NEW_MESSAGE(query->pool, UnknownNode, unknown_node);
    unknown->name = name;
    response->unknown_nodes[response->n_unknown_nodes++] = unknown;
}

struct place find_place(const struct query *query, char *name, Enad__V1__PlanStepResponse *response)
{
    struct place place = {name, find_nodes(query->memory, &name, 1, query->pool)};
    if (place.nodes.count == 0)
        note_unknown_node(query, name, response);
    return place;
}

GArray *find_moves(const struct query *query, const char *node, const char *to_node,
                   const char *action)
{
    const struct memory *memory = query->memory;
    g_autoptr(GArray) origins = id_array_new();
    g_autoptr(GArray) ends = id_array_new();
    g_autoptr(GArray) named = id_array_new();
    memory_find_place(memory, node, origins);
    memory_find_place(memory, to_node, ends);
    id_array_make_set(ends);
    FOR_EACH_ID (origin, ids_of(origins)) {
        struct ids all = actions_at(memory->topology, origin);
        if (*action)
            memory_find_actions(memory, origin, action, named);
        else
            g_array_append_vals(named, all.at, all.count);
    }
    id_array_make_set(named);
    GArray *moves = id_array_new();
    FOR_EACH_ID (each, ids_of(named))
        FOR_EACH_ID (move, moves_of(memory->topology, each))
            if (leads_on(memory->topology, move) &&
                (!*to_node || id_set_has(ids_of(ends), memory->topology->moves[move].to)))
                id_array_add(moves, move);
    return moves;
}

/* A code that matches nothing keeps its own name, which is then unknown. */
static char *name_code(const struct query *query, const Enad__V1__Code *code)
{
    char *name = code_name(code, query->pool);
    uint32_t match = memory_find_node(query->memory, name) == NOWHERE
                         ? code_match(query->memory, code)
                         : NOWHERE;
    return match != NOWHERE ? node_name(query->memory, match) : name;
}

static struct journey find_journey(const struct query *query, Enad__V1__PlanStepResponse *response)
{
    const Enad__V1__PlanStepRequest *request = query->request;
    char *start = request->node_code ? name_code(query, request->node_code) : request->node;
    size_t count = request->n_goals + request->n_goal_codes;
    struct journey journey = {start, memory_find_node(query->memory, start),
                              POOL_ARRAY(query->pool, struct place, count), .goal_count = count};
    if (journey.start == NOWHERE && !request->pose)
        find_place(query, start, response);
    for (size_t i = 0; i < count; i++)
        journey.goals[i] = find_place(
            query, request->n_goals ? request->goals[i] : name_code(query, request->goal_codes[i]),
            response);
    return journey;
}

static struct restrictions find_restrictions(const struct query *query,
                                             Enad__V1__PlanStepResponse *response)
{
    const Enad__V1__PlanStepRequest *request = query->request;
    const struct memory *memory = query->memory;
    g_autoptr(GArray) nodes = id_array_new();
    for (size_t i = 0; i < request->n_avoid; i++)
        if (!memory_find_place(memory, request->avoid[i], nodes))
            note_unknown_node(query, request->avoid[i], response);
    g_autoptr(GArray) actions = id_array_new();
    response->unknown_actions = POOL_ARRAY(query->pool, Enad__V1__Action *,
                                           request->n_avoid_actions + request->n_extra_seconds);
    for (size_t i = 0; i < request->n_avoid_actions; i++) {
        Enad__V1__Action *action = request->avoid_actions[i];
        if (!memory_find_actions(memory, memory_find_node(memory, action->node), action->name,
                                 actions))
            response->unknown_actions[response->n_unknown_actions++] = action;
    }
    response->unknown_attributes = POOL_ARRAY(query->pool, char *, request->n_ceilings);
    for (size_t i = 0; i < request->n_ceilings; i++)
        if (!g_hash_table_contains(memory->site.attributes, request->ceilings[i]->attribute))
            response->unknown_attributes[response->n_unknown_attributes++] =
                request->ceilings[i]->attribute;
    return (struct restrictions){
        .avoided_nodes = copy_as_set(nodes, query->pool),
        .avoided_actions = copy_as_set(actions, query->pool),
        .ceilings = request->ceilings,
        .ceiling_count = request->n_ceilings,
        .regions = request->avoid_regions,
        .region_count = request->n_avoid_regions,
        .robot = request->robot,
        .vehicle = request->vehicle,
        .context = request->context,
    };
}

static enum traffic_view view_of(const struct query *query)
{
    if (!minds_trips(query))
        return TRAFFIC_AS_USUAL;
    return *query->request->robot ? TRAFFIC_BY_TRIPS : TRAFFIC_BY_TRIPS_IF_ANY;
}

bool query_open(struct query *query, const struct workspace *workspace,
                Enad__V1__PlanStepRequest *request, Enad__V1__PlanStepResponse *response)
{
    const struct memory *memory = workspace->memory;
    struct pool *pool = workspace->pool;
    *query = (struct query){workspace, memory, pool, .request = request,
                            .rule = rule_for(workspace, request)};
    selection_init(&query->selection, memory, request->context, request->goal_episodes, pool);
    if (!costs_obtain(workspace, &query->selection, request->depart_us, view_of(query),
                      &query->costs))
        return false;
    /* The members of the second layer are the preferred episodes, not the goal episodes. */
    query->selection.layers = request->goal_episodes ? NULL : query->costs.members;
    response->unknown_tags = selection_unknown_tags(
        memory, request->context, request->goal_episodes, pool, &response->n_unknown_tags);
    response->unknown_nodes =
        POOL_ARRAY(pool, Enad__V1__UnknownNode *,
                   1 + request->n_via + request->n_goals + request->n_goal_codes +
                       request->n_avoid + request->n_extra_seconds);
    query->journey = find_journey(query, response);
    query->via = POOL_ARRAY(pool, struct place, request->n_via);
    for (size_t i = 0; i < request->n_via; i++)
        query->via[i] = find_place(query, request->via[i], response);
    query->restrictions = find_restrictions(query, response);
    if (!extra_seconds_resolve(query, response) ||
        (response->n_unknown_nodes && workspace_is_on_loop(workspace)))
        return false;
    for (size_t i = 0; i < MIN(response->n_unknown_nodes, MAX_SUGGESTED_NODES); i++)
        response->unknown_nodes[i] =
            suggest_near_names(memory, response->unknown_nodes[i]->name, pool);
    return true;
}
