#include "daemon/plan/vehicle_hint.h"

#include "daemon/plan/veto.h"

enum {
    MAX_CHOICES_SHOWN = 8
};

/* What some permits depend on. */
struct demands {
    /* Sets of names. */
    GHashTable *types;
    GHashTable *load_sets;
    bool load;
};

static struct demands demands_new(void)
{
    return (struct demands){g_hash_table_new(g_str_hash, g_str_equal),
                            .load_sets = g_hash_table_new(g_str_hash, g_str_equal)};
}

static void demands_clear(struct demands *demands)
{
    g_hash_table_unref(demands->types);
    g_hash_table_unref(demands->load_sets);
}

/* With a `type`, only the permits that hold for it count. */
static void add_permits(struct demands *demands, Enad__V1__Permit *const *permits, size_t count,
                        const char *type)
{
    for (size_t i = 0; i < count; i++) {
        const Enad__V1__Permit *permit = permits[i];
        if (*permit->vehicle_type)
            g_hash_table_add(demands->types, permit->vehicle_type);
        if (type && *permit->vehicle_type && !g_str_equal(type, permit->vehicle_type))
            continue;
        demands->load |= permit->load != ENAD__V1__LOAD__LOAD_UNSPECIFIED;
        for (size_t set = 0; set < permit->n_load_sets; set++)
            g_hash_table_add(demands->load_sets, permit->load_sets[set]);
    }
}

static struct demands demands_of_map(const struct site_map *map)
{
    struct demands demands = demands_new();
    FOR_EACH_ID (index, ids_of(map->restricted_nodes)) {
        const Enad__V1__MapNode *node = map->definition->nodes[index];
        add_permits(&demands, node->permits, node->n_permits, NULL);
    }
    FOR_EACH_ID (index, ids_of(map->restricted_edges)) {
        const Enad__V1__MapEdge *edge = map->edges[index].record;
        add_permits(&demands, edge->permits, edge->n_permits, NULL);
    }
    return demands;
}

static void add_veto(struct demands *demands, const struct memory *memory,
                     const Enad__V1__Veto *veto, const char *type)
{
    const struct site_map *map = memory->site.map;
    uint32_t closed = *veto->closed_node ? memory_find_node(memory, veto->closed_node) : NOWHERE;
    FOR_EACH_ID (index, ids_of(map->restricted_nodes)) {
        const Enad__V1__MapNode *node = map->definition->nodes[index];
        if (canonical_node(memory->topology, map->nodes[index]) == closed)
            add_permits(demands, node->permits, node->n_permits, type);
    }
    uint32_t start = memory_find_node(memory, veto->action->node);
    const struct map_edge *edge =
        edge_of(memory->topology, memory_find_action(memory, start, veto->action->name));
    if (edge && closed == NOWHERE && !edge->record->locked)
        add_permits(demands, edge->record->permits, edge->record->n_permits, type);
}

static char *offer(struct pool *pool, const char *subject, const char *stated, GHashTable *choices)
{
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(choices), (GCompareFunc)strcmp);
    g_autoptr(GString) text = g_string_new(NULL);
    if (*stated)
        g_string_printf(text, "the map knows no %s '%s'; ", subject, stated);
    g_string_append_printf(text, "state a %s: %s", subject, (char *)names->data);
    const GList *name = names->next;
    for (int shown = 1; name && shown < MAX_CHOICES_SHOWN; name = name->next, shown++)
        g_string_append_printf(text, "%s%s", name->next ? ", " : " or ", (char *)name->data);
    return pool_printf(pool, "%s%s", text->str, name ? " or another of the map's" : "");
}

char *vehicle_hint(const struct query *query, const Enad__V1__NoRoute *no_route)
{
    static const Enad__V1__Vehicle UNSTATED = ENAD__V1__VEHICLE__INIT;
    const Enad__V1__Vehicle *vehicle =
        query->request->vehicle ? query->request->vehicle : &UNSTATED;
    if (!query->memory->site.map)
        return "";
    struct demands known = demands_of_map(query->memory->site.map);
    struct demands unmet = demands_new();
    for (size_t i = 0; i < no_route->n_vetoes; i++)
        if (no_route->vetoes[i]->kind == VETO(NOT_PERMITTED))
            add_veto(&unmet, query->memory, no_route->vetoes[i], vehicle->type);

    char *hint = "";
    if (g_hash_table_size(unmet.types) && !g_hash_table_contains(known.types, vehicle->type))
        hint = offer(query->pool, "vehicle", vehicle->type, known.types);
    else if (unmet.load && !vehicle->load && !*vehicle->load_set)
        hint = "state a load: empty or loaded";
    else if (g_hash_table_size(unmet.load_sets) && vehicle->load != ENAD__V1__LOAD__LOAD_EMPTY &&
             !g_hash_table_contains(known.load_sets, vehicle->load_set))
        hint = offer(query->pool, "load set", vehicle->load_set, known.load_sets);
    demands_clear(&known);
    demands_clear(&unmet);
    return hint;
}
