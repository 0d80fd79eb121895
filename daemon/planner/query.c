#include "daemon/planner/query.h"

#include "daemon/planner/barriers.h"
#include "daemon/planner/zeros.h"

static struct ids find_nodes(const struct query *query, char **names, size_t count)
{
    if (count == 0)
        return (struct ids){0};
    g_autoptr(GArray) nodes = id_array_new();
    for (size_t i = 0; i < count; i++)
        memory_find_place(query->memory, names[i], nodes);
    return ids_make_set(pool_copy_array(query->pool, nodes), nodes->len);
}

static struct ids find_avoided_actions(const struct query *query)
{
    const Enad__V1__PlanStepRequest *request = query->request;
    if (request->n_avoid_actions == 0)
        return (struct ids){0};
    g_autoptr(GArray) actions = id_array_new();
    for (size_t i = 0; i < request->n_avoid_actions; i++)
        memory_find_actions(query->memory,
                            memory_find_node(query->memory, request->avoid_actions[i]->node),
                            request->avoid_actions[i]->name, actions);
    return ids_make_set(pool_copy_array(query->pool, actions), actions->len);
}

static void mark_goals(struct query *query)
{
    size_t count = 0;
    FOR_EACH_ID (goal, query->goals)
        count += moves_into(query->topology, goal).count;
    uint32_t *next = POOL_ARRAY(query->pool, uint32_t, count);
    query->goal_moves = (struct ids){next, (uint32_t)count};
    FOR_EACH_ID (goal, query->goals) {
        FOR_EACH_ID (move, moves_into(query->topology, goal)) {
            query->marks[move] = MARK_GOAL;
            *next++ = move;
        }
    }
}

static void key_append_message(const struct query *query, GByteArray *key,
                               const ProtobufCMessage *message)
{
    ProtobufCBinaryData bytes = pool_pack(query->pool, message);
    g_byte_array_append(key, (const uint8_t *)&message->descriptor, sizeof(void *));
    g_byte_array_append(key, (const uint8_t *)&bytes.len, sizeof(bytes.len));
    g_byte_array_append(key, bytes.data, (guint)bytes.len);
}

static void make_key(struct query *query)
{
    GByteArray *key = query->key = g_byte_array_sized_new(128);
    selection_append_context_key(&query->selection, key);
    query->context_key_length = key->len;
    key_append_ids(key, query->goals);
    key_append_ids(key, query->avoided_nodes);
    key_append_ids(key, query->avoided_actions);
    selection_append_models_key(&query->selection, key);
    if (query->request->vehicle && query->memory->site.map)
        key_append_message(query, key, &query->request->vehicle->base);
    for (uint32_t i = 0; i < query->closure_count; i++)
        if (query->closures[i].record->scope)
            key_append_ids(key, (struct ids){(const uint32_t *)&query->closures[i].record->id, 2});
    for (size_t i = 0; i < query->request->n_ceilings; i++)
        key_append_message(query, key, &query->request->ceilings[i]->base);
    for (size_t i = 0; i < query->request->n_avoid_regions; i++)
        key_append_message(query, key, &query->request->avoid_regions[i]->base);
}

void query_init(struct query *query, const struct workspace *workspace,
                const Enad__V1__PlanStepRequest *request, struct journey journey)
{
    const struct memory *memory = workspace->memory;
    const struct topology *topology = memory->topology;
    GArray *table = zeros_borrow(topology->move_count + topology->action_count);
    *query = (struct query){
        .memory = memory,
        .topology = topology,
        .cache = workspace->cache,
        .pool = workspace->pool,
        .effort = workspace->effort,
        .request = request,
        .journey = journey,
        .last_sequence = memory->version.imprints,
        .node = journey.node ? memory_find_node(memory, journey.node) : NOWHERE,
        .marks = (uint8_t *)table->data,
        .vetoed = (bool *)table->data + topology->move_count,
        .table = table,
    };
    selection_init(&query->selection, memory, request->context, request->goal_episodes,
                   query->pool);
    query->goals = find_nodes(query, journey.goals, journey.goal_count);
    query->avoided_nodes = find_nodes(query, request->avoid, request->n_avoid);
    query->avoided_actions = find_avoided_actions(query);
    mark_goals(query);
    barriers_raise(query);
    make_key(query);
}

void query_unmark(struct query *query)
{
    FOR_EACH_ID (move, query->goal_moves)
        query->marks[move] = 0;
    FOR_EACH_ID (move, query->blocked_moves) {
        query->marks[move] = 0;
        query->vetoed[query->topology->moves[move].action] = false;
    }
    if (query->topology->illegal)
        memset(query->vetoed, false, query->topology->action_count);
}

void query_clear(struct query *query)
{
    query_unmark(query);
    zeros_return(query->table);
    g_byte_array_unref(query->key);
}

void *query_obtain(const struct query *query, enum key_scope scope, const struct recipe *recipe,
                   void *data)
{
    size_t length = scope == KEY_CONTEXT ? query->context_key_length : query->key->len;
    return cache_obtain(query->cache, (struct cache_key){recipe, query->key->data, length},
                        query->memory->version, query->effort, data);
}

bool query_affords_changes(const struct query *query, struct version then)
{
    return effort_spend(query->effort,
                        selection_measure_change(&query->selection, then) * 4 * EFFORT_PER_STATE);
}

bool query_scan(const struct query *query, struct scan *scan, struct scan_filter filter)
{
    filter.memory = query->memory;
    scan_begin(scan, filter);
    if (query->effort->insists)
        return true;
    struct scan_size size = scan_measure(filter);
    /* A episode set spares the reading of most. */
    uint64_t reading = size.episodes * EFFORT_PER_EPISODE_READ +
                       (filter.headers_only ? 0 : size.moves * EFFORT_PER_MOVE_READ);
    return effort_spend(query->effort, size.episodes + (filter.set.words ? reading / 16 : reading));
}
