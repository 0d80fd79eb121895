#include "daemon/site/pins.h"

struct pinning {
    const struct site *site;
    struct catalog *catalog;
    struct pool *pool;
};

static char *present_key(const struct pinning *pinning, const char *key)
{
    return places_present_key(pinning->site, pinning->catalog, key);
}

static char **copy_keys(const struct pinning *pinning, const GPtrArray *keys, size_t *count)
{
    char **pins = POOL_ARRAY(pinning->pool, char *, keys->len);
    for (*count = 0; *count < keys->len; ++*count)
        pins[*count] = keys->pdata[*count];
    return pins;
}

static char **pin_name(const struct pinning *pinning, const char *name, size_t *count)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    if (*name)
        places_list_synonyms(pinning->site, pinning->catalog, name, keys);
    return copy_keys(pinning, keys, count);
}

/* The set of the pinned places, as the map's stations list them. */
static GArray *find_nodes(const struct pinning *pinning, char *const *keys, size_t count)
{
    GArray *nodes = id_array_new();
    for (size_t i = 0; i < count; i++) {
        uint32_t index = site_map_find_key(pinning->site->map, present_key(pinning, keys[i]));
        if (index != NOT_ON_MAP)
            id_array_add(nodes, pinning->site->map->nodes[index]);
    }
    id_array_make_set(nodes);
    return nodes;
}

static struct ids station_called(const struct pinning *pinning, const char *name)
{
    const struct site_map *map = pinning->site->map;
    const struct ids *station = map ? g_hash_table_lookup(map->stations, name) : NULL;
    return station ? *station : (struct ids){0};
}

static uint32_t count_common(struct ids station, const GArray *nodes)
{
    uint32_t count = 0;
    FOR_EACH_ID (node, station)
        count += id_set_has(ids_of(nodes), node);
    return count;
}

/* A station is known by its nodes, since its name may have passed to another. NULL if none is. */
static char *find_station(const struct pinning *pinning, char *name, const GArray *nodes)
{
    const struct site_map *map = pinning->site->map;
    if (count_common(station_called(pinning, name), nodes))
        return name;
    for (size_t i = 0; nodes->len && i < map->definition->n_stations; i++) {
        struct ids station = station_called(pinning, map->definition->stations[i]->name);
        if (station.count == nodes->len && count_common(station, nodes) == nodes->len)
            return map->definition->stations[i]->name;
    }
    return NULL;
}

/* One end of an inhibition. */
struct side {
    char ***keys;
    size_t *count;
    char **station;
};

/* Pins the nodes that its station has now. Returns what the side is called. */
static char *follow_station(const struct pinning *pinning, struct side side, bool is_fresh)
{
    if (!*side.count)
        return "";
    char *first = present_key(pinning, (*side.keys)[0]);
    char *name = key_name((*side.keys)[0]);
    g_autoptr(GArray) nodes = find_nodes(pinning, *side.keys, *side.count);
    /* The station may come with a later map, unless the name has stood for a node. */
    bool is_new = !**side.station && station_called(pinning, name).count &&
                  !g_hash_table_contains(pinning->site->map->names, name) &&
                  (is_fresh || (!nodes->len && !lineage_is_absent(pinning->site->lineage, first)));
    if (!is_new && !(**side.station && (name = find_station(pinning, *side.station, nodes))))
        return key_name(first);
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (size_t i = 0; nodes->len && i < *side.count; i++)
        g_ptr_array_add(keys, (*side.keys)[i]);
    FOR_EACH_ID (node, station_called(pinning, name))
        if (!id_set_has(ids_of(nodes), node))
            g_ptr_array_add(keys, catalog_name(pinning->catalog, TABLE_NODES, node));
    *side.keys = copy_keys(pinning, keys, side.count);
    return *side.station = name;
}

static struct ids exits_of(const struct pinning *pinning, const char *key)
{
    uint32_t index = site_map_find_key(pinning->site->map, present_key(pinning, key));
    return index == NOT_ON_MAP ? (struct ids){0} : groups_get(&pinning->site->map->exits, index);
}

static bool ends_at_namesake(const struct pinning *pinning, const Enad__V1__Pins *pins,
                             const char *end)
{
    for (size_t i = 0; i < pins->n_namesakes; i++)
        if (g_str_equal(present_key(pinning, pins->namesakes[i]), present_key(pinning, end)))
            return true;
    return false;
}

/* The edge from its node that has the name, or else one to its namesake. */
static const struct map_edge *find_edge(const struct pinning *pinning, const Enad__V1__Pins *pins,
                                        const char *name)
{
    const struct site_map *map = pinning->site->map;
    const struct map_edge *found = NULL;
    for (size_t i = 0; i < pins->n_nodes; i++) {
        FOR_EACH_ID (index, exits_of(pinning, pins->nodes[i])) {
            if (g_str_equal(edge_action_name(map->edges[index].record), name))
                return &map->edges[index];
            if (ends_at_namesake(pinning, pins, map->keys[map->edges[index].to]))
                found = &map->edges[index];
        }
    }
    return found;
}

static FormerEdge *pin_edge(const struct pinning *pinning, const Enad__V1__Pins *pins, char *name)
{
    const struct map_edge *edge = find_edge(pinning, pins, name);
    if (!edge)
        return (FormerEdge *)lineage_edge(pinning->site->lineage, pins->nodes[0], name);
    FormerEdge *pin = NEW_MESSAGE(pinning->pool, FormerEdge, former_edge);
    pin->from_node = pinning->site->map->keys[edge->from];
    pin->name = name;
    pin->to_node = pinning->site->map->keys[edge->to];
    return pin;
}

/* Whether the name of the edge's end leads to it, as it does unless another edge has that name. */
static bool answers_to_end(const struct pinning *pinning, const Enad__V1__Pins *pins,
                           const char *name)
{
    const struct map_edge *edge = find_edge(pinning, pins, name);
    return pins->n_namesakes &&
           (!edge || ends_at_namesake(pinning, pins, pinning->site->map->keys[edge->to]));
}

/* Also gives its nodes their present names. */
static const Enad__V1__Pins *pin(const struct pinning *pinning, Enad__V1__Inhibition *record)
{
    Enad__V1__Pins *pins = NEW_MESSAGE(pinning->pool, Pins, pins);
    if (record->pins) {
        *pins = *record->pins;
    } else {
        pins->nodes = pin_name(pinning, record->node, &pins->n_nodes);
        pins->to_nodes = pin_name(pinning, record->to_node, &pins->n_to_nodes);
        pins->namesakes = pin_name(pinning, record->action, &pins->n_namesakes);
    }
    bool is_fresh = !record->pins;
    record->pins = pins;
    record->node = follow_station(
        pinning, (struct side){&pins->nodes, &pins->n_nodes, &pins->station}, is_fresh);
    record->to_node = follow_station(
        pinning, (struct side){&pins->to_nodes, &pins->n_to_nodes, &pins->to_station}, is_fresh);
    /* The edge may come with a later map. */
    if (!pins->edge && pins->n_namesakes &&
        g_str_equal(key_name(pins->namesakes[0]), record->action))
        pins->edge = pin_edge(pinning, pins, record->action);
    if (pins->edge && !ends_at_namesake(pinning, pins, pins->edge->to_node))
        pins->n_namesakes = 0;
    return pins;
}

/* Where it is not certain which edge that is now, all between its ends are closed. */
static void restate_edge(const struct pinning *pinning, const FormerEdge *pin,
                         Enad__V1__Inhibition *record)
{
    const struct site_map *map = pinning->site->map;
    const char *end = present_key(pinning, pin->to_node);
    bool start_kept_key = g_str_equal(present_key(pinning, pin->from_node), pin->from_node);
    uint32_t count = 0;
    record->action = pin->name;
    FOR_EACH_ID (index, exits_of(pinning, pin->from_node)) {
        if (!g_str_equal(map->keys[map->edges[index].to], end))
            continue;
        record->action = edge_action_name(map->edges[index].record);
        if (start_kept_key && g_str_equal(record->action, pin->name))
            return;
        count++;
    }
    if (count == 1 || (!map && start_kept_key))
        return;
    record->action = "";
    record->to_node = *record->to_node ? record->to_node : key_name(end);
}

Enad__V1__Inhibition *pins_restate(const Enad__V1__Inhibition *record, const struct site *site,
                                   struct catalog *catalog, struct pool *pool)
{
    struct pinning pinning = {site, catalog, pool};
    Enad__V1__Inhibition *next = POOL_ARRAY(pool, Enad__V1__Inhibition, 1);
    *next = *record;
    if (record->region)
        return next;
    const Enad__V1__Pins *pins = pin(&pinning, next);
    if (pins->n_namesakes)
        next->action = key_name(present_key(&pinning, pins->namesakes[0]));
    if (pins->edge && !answers_to_end(&pinning, pins, next->action))
        restate_edge(&pinning, pins->edge, next);
    return next;
}
