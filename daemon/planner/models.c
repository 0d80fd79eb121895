#include "daemon/planner/models.h"

#include "daemon/planner/no_route.h"

struct models {
    struct derived derived;
    /* A set of nodes. */
    GArray *ends;
    /* Per entry of the selection's `model_ids`. */
    bool found[];
};

static void clear_models(void *data)
{
    g_array_unref(((struct models *)data)->ends);
}

static uint32_t last_node(const struct topology *topology, struct episode episode)
{
    uint32_t move = episode_move_at(episode, episode_moves(episode).end - 1);
    uint32_t end = topology->moves[move].to;
    return end != NOWHERE ? end : move_origin(topology, move);
}

static void *derive_models(const void *old_models, struct version then, void *data)
{
    const struct query *query = data;
    const struct selection *selection = &query->selection;
    bool revised = memory_first_revision_after(query->memory, then.number) <
                   query->memory->sizes.of[TABLE_REVISIONS];
    const struct models *old = revised || selection->max_age_us ? NULL : old_models;
    struct scan scan;
    if (!query_scan(query, &scan,
                    (struct scan_filter){.every_episode = true, .after = old ? then.imprints : 0}))
        return NULL;
    struct models *models = derived_new(sizeof(*models) + selection->model_id_count, clear_models);
    models->ends = old ? g_array_copy(old->ends) : id_array_new();
    if (old)
        memcpy(models->found, old->found, selection->model_id_count);
    for (struct episode episode; scan_next(&scan, &episode);) {
        if (selection_depth(selection, episode) <= LAYER_PREFERRED)
            continue;
        id_array_add(models->ends, last_node(query->topology, episode));
        const uint64_t *id = selection_find_model(selection, episode_get(episode, COLUMN_ID));
        if (id)
            models->found[id - selection->model_ids] = true;
    }
    id_array_make_set(models->ends);
    GArray *fitted = g_array_append_vals(id_array_new(), models->ends->data, models->ends->len);
    g_array_unref(models->ends);
    models->ends = fitted;
    models->derived.bytes += fitted->len * sizeof(uint32_t);
    return models;
}

static const struct recipe RECIPE = {.derive = derive_models};

bool models_find_goals(const struct workspace *workspace, struct journey *journey,
                       struct plan *plan)
{
    const Enad__V1__EpisodeSet *set = plan->decision->request->goal_episodes;
    Enad__V1__PlanStepResponse *response = plan->response;
    g_auto(Query) query;
    query_init(&query, workspace, plan->decision->request, (struct journey){0});
    struct models *models = query_obtain(&query, KEY_JOURNEY, &RECIPE, &query);
    if (!models)
        return false;
    response->unknown_episode_ids = POOL_ARRAY(query.pool, uint64_t, set->n_ids);
    for (size_t i = 0; i < set->n_ids; i++)
        if (!models->found[selection_find_model(&query.selection, set->ids[i]) -
                           query.selection.model_ids])
            response->unknown_episode_ids[response->n_unknown_episode_ids++] = set->ids[i];
    if (models->ends->len == 0)
        response->no_route = no_route_new(query.pool, CAUSE(UNKNOWN_NODE),
                                          "none of the goal episodes exists and is active");
    if (journey->goal_count == 0) {
        journey->goals = POOL_ARRAY(query.pool, char *, models->ends->len);
        FOR_EACH_ID (node, ids_of(models->ends))
            journey->goals[journey->goal_count++] = node_name(query.memory, node);
    }
    derived_unref(models);
    return true;
}
