#include "daemon/planner/query.h"

static struct ids find_nodes(const struct query *query, char **names, size_t count)
{
    uint32_t *nodes = ARENA_ARRAY(query->arena, uint32_t, count);
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        nodes[known] = memory_find_node(query->memory, names[i]);
        known += nodes[known] != NOWHERE;
    }
    return ids_make_set(nodes, known);
}

static struct ids find_avoided_actions(const struct query *query)
{
    const Enad__V1__PlanStepRequest *request = query->request;
    uint32_t *actions = ARENA_ARRAY(query->arena, uint32_t, request->n_avoid_actions);
    size_t known = 0;
    for (size_t i = 0; i < request->n_avoid_actions; i++) {
        uint32_t node = memory_find_node(query->memory, request->avoid_actions[i]->node);
        actions[known] = memory_find_action(query->memory, node, request->avoid_actions[i]->name);
        known += actions[known] != 0;
    }
    return ids_make_set(actions, known);
}

static void mark_moves(struct query *query, struct ids moves, enum mark mark, GArray *marked)
{
    FOR_EACH_ID (move, moves) {
        if (!(query->marks[move] & mark))
            id_array_add(marked, move);
        query->marks[move] |= mark;
    }
}

static void close_node(struct query *query, uint32_t node, GArray *blocked)
{
    if (node == NOWHERE || node >= query->topology->node_count)
        return;
    struct ids arrivals = moves_into(query->topology, node);
    mark_moves(query, arrivals, MARK_BLOCKED, blocked);
    FOR_EACH_ID (move, arrivals)
        if (move_origin(query->topology, move) != node)
            query->vetoed[query->topology->moves[move].action] = true;
}

/* Empties `moves`. */
static struct ids take_set(struct arena *arena, GArray *moves)
{
    uint32_t count = moves->len;
    uint32_t *copy = ARENA_ARRAY(arena, uint32_t, count);
    if (count)
        memcpy(copy, moves->data, count * sizeof(*copy));
    g_array_set_size(moves, 0);
    return ids_make_set(copy, count);
}

static void mark_terrain(struct query *query)
{
    const struct topology *topology = query->topology;
    size_t bytes = (size_t)topology->move_count + topology->action_count;
    query->marks = memset(arena_alloc(query->arena, bytes), 0, bytes);
    query->vetoed = (bool *)query->marks + topology->move_count;

    g_autoptr(GArray) moves = id_array_new();
    FOR_EACH_ID (goal, query->goals)
        mark_moves(query, moves_into(topology, goal), MARK_GOAL, moves);
    query->goal_moves = take_set(query->arena, moves);

    for (uint32_t i = 0; i < query->closures->count; i++)
        close_node(query, query->closures->at[i].node, moves);
    FOR_EACH_ID (node, query->avoided_nodes)
        close_node(query, node, moves);
    FOR_EACH_ID (action, query->avoided_actions) {
        mark_moves(query, moves_of(topology, action), MARK_BLOCKED, moves);
        query->vetoed[action] = true;
    }
    query->blocked_moves = take_set(query->arena, moves);
}

void query_init(struct query *query, const struct workspace *workspace,
                const Enad__V1__PlanStepRequest *request, const struct closures *closures)
{
    const struct memory *memory = workspace->memory;
    *query = (struct query){
        .memory = memory,
        .topology = memory->topology,
        .cache = workspace->cache,
        .arena = workspace->arena,
        .effort = workspace->effort,
        .request = request,
        .closures = closures,
        .last_sequence = memory->version.imprints,
        .node = memory_find_node(memory, request->node),
    };
    selection_init(&query->selection, memory, request->context, query->arena);
    query->goals = find_nodes(query, request->goals, request->n_goals);
    query->avoided_nodes = find_nodes(query, request->avoid, request->n_avoid);
    query->avoided_actions = find_avoided_actions(query);
    mark_terrain(query);
}

void *query_obtain(const struct query *query, enum key_scope scope, derive_fn *derive, void *data)
{
    g_autoptr(GByteArray) key = g_byte_array_sized_new(128);
    selection_append_key(&query->selection, key);
    if (scope == KEY_JOURNEY) {
        key_append_ids(key, query->goals);
        key_append_ids(key, query->avoided_nodes);
        key_append_ids(key, query->avoided_actions);
    }
    return cache_obtain(query->cache, (struct cache_key){derive, key->data, key->len},
                        query->memory->version, query->effort, data);
}

bool query_scan(const struct query *query, struct scan *scan, struct scan_filter filter)
{
    filter.memory = query->memory;
    if (!query->effort->insists) {
        struct scan_size size = scan_measure(filter);
        if (!effort_spend(query->effort, size.episodes * EFFORT_PER_EPISODE_READ +
                                             size.moves * EFFORT_PER_MOVE_READ))
            return false;
    }
    scan_begin(scan, filter);
    return true;
}

bool query_is_closed(const struct query *query, uint32_t node)
{
    for (uint32_t i = 0; i < query->closures->count; i++)
        if (query->closures->at[i].node == node)
            return true;
    return id_set_has(query->avoided_nodes, node);
}

static struct recency newest_with_move(const struct memory *memory, uint32_t move)
{
    struct recency newest = {INT64_MIN, 0};
    struct scan scan;
    scan_begin(&scan, (struct scan_filter){memory, .moves = {&move, 1}});
    for (struct episode episode; scan_next(&scan, &episode); scan_skip_older(&scan, newest))
        if (is_newer(episode_recency(episode), newest))
            newest = episode_recency(episode);
    return newest;
}

static void name_inhibitions(const struct query *query, uint32_t node, Enad__V1__Veto *veto)
{
    const struct closures *closures = query->closures;
    size_t count = 0;
    for (uint32_t i = 0; i < closures->count; i++)
        count += closures->at[i].node == node;
    veto->inhibition_ids = ARENA_ARRAY(query->arena, uint64_t, count);
    for (uint32_t i = 0; i < closures->count; i++)
        if (closures->at[i].node == node)
            veto->inhibition_ids[veto->n_inhibition_ids++] = closures->at[i].record->id;
}

Enad__V1__Veto *query_describe_veto(const struct query *query, uint32_t action)
{
    uint32_t origin = query->topology->actions[action].node;
    Enad__V1__Veto *veto = NEW_MESSAGE(query->arena, Veto, veto);
    veto->action = NEW_MESSAGE(query->arena, Action, action);
    veto->action->node = node_name(query->memory, origin);
    veto->action->name = action_name(query->memory, action);
    if (id_set_has(query->avoided_actions, action)) {
        veto->kind = ENAD__V1__VETO_KIND__VETO_KIND_AVOIDED_ACTION;
        return veto;
    }

    uint32_t closed = NOWHERE;
    struct recency witness = {INT64_MIN, 0};
    FOR_EACH_ID (move, moves_of(query->topology, action)) {
        uint32_t end = query->topology->moves[move].to;
        if (end == origin || !(query->marks[move] & MARK_BLOCKED))
            continue;
        struct recency newest = newest_with_move(query->memory, move);
        bool same_episode = closed != NOWHERE && newest.id == witness.id;
        if (same_episode ? strcmp(node_name(query->memory, end), veto->closed_node) < 0
                         : is_newer(newest, witness)) {
            witness = newest;
            closed = end;
            veto->closed_node = node_name(query->memory, end);
        }
    }
    veto->episode_id = witness.id;
    name_inhibitions(query, closed, veto);
    veto->kind = veto->n_inhibition_ids ? ENAD__V1__VETO_KIND__VETO_KIND_INHIBITED
                                        : ENAD__V1__VETO_KIND__VETO_KIND_AVOIDED_NODE;
    return veto;
}
