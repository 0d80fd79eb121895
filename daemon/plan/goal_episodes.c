#include "daemon/plan/goal_episodes.h"

struct endings {
    /* A set. */
    GArray *nodes;
    /* Per entry of the selection's `goal_ids`. */
    bool found[];
};

static void free_endings(void *data)
{
    g_array_unref(((struct endings *)data)->nodes);
    g_free(data);
}

static uint32_t last_node(const struct topology *topology, struct episode episode)
{
    uint32_t move = episode_move_at(episode, episode_moves(episode).end - 1);
    uint32_t end = topology->moves[move].to;
    return end != NOWHERE ? end : move_origin(topology, move);
}

static struct result *derive_endings(const void *earlier, struct version then, const void *data)
{
    const struct selection *selection = data;
    const struct memory *memory = selection->memory;
    bool revised =
        memory_has_forgotten_since(memory, then.number) ||
        memory_first_revision_after(memory, then.number) < memory->sizes.of[TABLE_REVISIONS];
    const struct endings *old = revised || selection->max_age_us ? NULL : earlier;
    struct endings *endings = g_malloc0(sizeof(*endings) + selection->goal_id_count);
    g_autoptr(GArray) nodes = old ? g_array_copy(old->nodes) : id_array_new();
    if (old)
        memcpy(endings->found, old->found, selection->goal_id_count);
    struct scan scan;
    scan_begin(&scan,
               (struct scan_filter){memory, .every_episode = true, .selection = selection,
                                    .layer = LAYER_PREFERRED, .after = old ? then.imprints : 0});
    for (struct episode episode; scan_next(&scan, &episode);) {
        id_array_add(nodes, last_node(memory->topology, episode));
        const uint64_t *id =
            selection_find_goal_episode(selection, episode_get(episode, COLUMN_ID));
        if (id)
            endings->found[id - selection->goal_ids] = true;
    }
    id_array_make_set(nodes);
    /* Without the room that the repeats took. */
    endings->nodes = g_array_append_vals(id_array_new(), nodes->data, nodes->len);
    return result_new(endings, selection->goal_id_count + nodes->len * sizeof(uint32_t),
                      free_endings);
}

static const struct recipe ENDINGS = {.derive = derive_endings};

void goal_episodes_resolve(struct query *query, Enad__V1__PlanStepResponse *response)
{
    const struct selection *selection = &query->selection;
    const Enad__V1__EpisodeSet *set = query->request->goal_episodes;
    g_autoptr(GByteArray) key = g_byte_array_new();
    selection_append_context_key(selection, key);
    selection_append_goal_key(selection, key);
    const struct endings *endings =
        workspace_obtain(query->workspace,
                         (struct cache_key){&ENDINGS, key->data, .length = key->len},
                         (struct sources){0}, selection)
            ->value;
    response->unknown_episode_ids = POOL_ARRAY(query->pool, uint64_t, set->n_ids);
    for (size_t i = 0; i < set->n_ids; i++)
        if (!endings
                 ->found[selection_find_goal_episode(selection, set->ids[i]) - selection->goal_ids])
            response->unknown_episode_ids[response->n_unknown_episode_ids++] = set->ids[i];
    if (endings->nodes->len == 0)
        response->no_route = no_route_new(query->pool, CAUSE(UNKNOWN_NODE),
                                          "none of the goal episodes exists and is active");
    struct journey *journey = &query->journey;
    if (journey->goal_count)
        return;
    journey->goals = POOL_ARRAY(query->pool, struct place, endings->nodes->len);
    FOR_EACH_ID (node, ids_of(endings->nodes))
        journey->goals[journey->goal_count++] = place_of_node(query, node);
}
