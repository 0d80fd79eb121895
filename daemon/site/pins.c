#include "daemon/site/pins.h"

struct pinning {
    const struct site *site;
    struct catalog *catalog;
    struct pool *pool;
};

void pins_add_station(const Enad__V1__Inhibition *record, const struct site *site, GArray *nodes)
{
    const char *name =
        record->pins && record->pins->n_nodes ? key_name(record->pins->nodes[0]) : record->node;
    const struct ids *station = site->map ? g_hash_table_lookup(site->map->stations, name) : NULL;
    if (station && !g_hash_table_contains(site->map->names, name))
        g_array_append_vals(nodes, station->at, station->count);
}

/* `members` are pinned too. */
static char **pin_name(const struct pinning *pinning, const char *name, struct ids members,
                       size_t *count)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    if (*name)
        places_list_synonyms(pinning->site, pinning->catalog, name, keys);
    FOR_EACH_ID (node, members)
        g_ptr_array_add(keys, catalog_name(pinning->catalog, TABLE_NODES, node));
    char **pins = POOL_ARRAY(pinning->pool, char *, keys->len);
    for (*count = 0; *count < keys->len; ++*count)
        pins[*count] = keys->pdata[*count];
    return pins;
}

static char *present_key(const struct pinning *pinning, const char *key)
{
    return places_present_key(pinning->site, pinning->catalog, key);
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

static Enad__V1__Pins *pin(const struct pinning *pinning, const Enad__V1__Inhibition *record)
{
    Enad__V1__Pins *pins = NEW_MESSAGE(pinning->pool, Pins, pins);
    if (record->pins) {
        *pins = *record->pins;
    } else {
        g_autoptr(GArray) station = id_array_new();
        pins_add_station(record, pinning->site, station);
        pins->nodes = pin_name(pinning, record->node, ids_of(station), &pins->n_nodes);
        pins->to_nodes = pin_name(pinning, record->to_node, (struct ids){0}, &pins->n_to_nodes);
        pins->namesakes = pin_name(pinning, record->action, (struct ids){0}, &pins->n_namesakes);
    }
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
    const Enad__V1__Pins *pins = next->pins = pin(&pinning, record);
    next->node = key_name(present_key(&pinning, pins->nodes[0]));
    next->to_node = pins->n_to_nodes ? key_name(present_key(&pinning, pins->to_nodes[0])) : "";
    if (pins->n_namesakes)
        next->action = key_name(present_key(&pinning, pins->namesakes[0]));
    if (pins->edge && !answers_to_end(&pinning, pins, next->action))
        restate_edge(&pinning, pins->edge, next);
    return next;
}
