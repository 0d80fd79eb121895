#include "daemon/writer/site/succession.h"

#include "daemon/base/hash.h"
#include "proto/contract.h"
#include "storage/checksum.h"

struct succession {
    const struct site *site;
    struct catalog *catalog;
    const GPtrArray *inhibitions;
    const struct site_map *draft;
    const struct matching *matching;
    struct pool *pool;
    uint32_t count;
    /* Per new node: the key that its name has had, whether that was another place's, and its key.
     */
    char **named;
    bool *reused;
    char **keys;
    /* From the key that a place has had until now to the index of its new node, plus 1. */
    GHashTable *heirs;
    /* Of FormerEdge, oldest first: those of the lineage and of the old map. And the same as a set.
     */
    GPtrArray *edges;
    GHashTable *edge_set;
};

static char *old_key(const struct succession *succession, uint32_t node)
{
    uint32_t old = succession->matching->old_of[node];
    return old == UNMATCHED ? NULL : succession->matching->old_keys->pdata[old];
}

/* The new node of any key that its place has had, or UNMATCHED. */
static uint32_t heir_of(const struct succession *succession, const char *key)
{
    const char *present = places_present_key(succession->site, succession->catalog, key);
    return GPOINTER_TO_UINT(g_hash_table_lookup(succession->heirs, present)) - 1;
}

/* Whether a renaming would join the node's name with another place of either map. */
static bool joins_stranger(const struct succession *succession, uint32_t node,
                           const GPtrArray *joined, GHashTable *old_keys)
{
    const char *own = old_key(succession, node);
    if (own && g_ptr_array_find_with_equal_func((GPtrArray *)joined, own, g_str_equal, NULL))
        return false;
    for (uint32_t i = 0; i < joined->len; i++)
        if (g_hash_table_contains(old_keys, joined->pdata[i]))
            return true;
    return !g_str_equal(joined->pdata[0], succession->named[node]) &&
           (own || g_hash_table_contains(succession->draft->names, key_name(joined->pdata[0])));
}

static void find_reused_names(struct succession *succession)
{
    const struct site *site = succession->site;
    g_autoptr(GHashTable) synonyms = places_index_synonyms(site, succession->catalog);
    g_autoptr(GHashTable) old_keys = g_hash_table_new(hash_text, g_str_equal);
    for (uint32_t old = 0; old < succession->matching->old_keys->len; old++)
        g_hash_table_add(old_keys, succession->matching->old_keys->pdata[old]);
    for (uint32_t node = 0; node < succession->count; node++) {
        char *named = succession->named[node] =
            places_key(site, succession->draft->definition->nodes[node]->name);
        char *own = old_key(succession, node);
        const GPtrArray *joined = g_hash_table_lookup(synonyms, named);
        succession->reused[node] =
            g_strcmp0(own, named) != 0 &&
            (g_hash_table_contains(old_keys, named) || lineage_successor(site->lineage, named) ||
             (joined && joins_stranger(succession, node, joined, old_keys)));
        if (own)
            g_hash_table_insert(succession->heirs, own, GUINT_TO_POINTER(node + 1));
        if (!succession->reused[node])
            g_hash_table_insert(succession->heirs, named, GUINT_TO_POINTER(node + 1));
    }
}

static void list_old_edges(struct succession *succession)
{
    const struct site *site = succession->site;
    for (size_t i = 0; site->lineage && i < site->lineage->definition->n_former_edges; i++)
        g_ptr_array_add(succession->edges, site->lineage->definition->former_edges[i]);
    for (size_t i = 0; site->map && i < site->map->definition->n_edges; i++) {
        const struct map_edge *edge = &site->map->edges[i];
        FormerEdge *former = NEW_MESSAGE(succession->pool, FormerEdge, former_edge);
        former->from_node = site->map->keys[edge->from];
        former->name = edge_action_name(edge->record);
        former->to_node = site->map->keys[edge->to];
        g_ptr_array_add(succession->edges, former);
    }
    for (uint32_t i = 0; i < succession->edges->len; i++)
        g_hash_table_add(succession->edge_set, succession->edges->pdata[i]);
}

static FormerEdge *find_old_edge(const struct succession *succession, char *key,
                                 const struct map_edge *edge)
{
    FormerEdge wanted = {.from_node = key, .name = edge_action_name(edge->record)};
    return g_hash_table_lookup(succession->edge_set, &wanted);
}

/* Between parallel edges only their names tell, so one that is new while one has gone casts doubt
 * on the rest. */
static bool has_renumbered_parallels(const struct succession *succession, uint32_t node)
{
    const struct site_map *map = succession->site->map;
    uint32_t old = site_map_find_key(map, succession->named[node]);
    if (old == NOT_ON_MAP)
        return false;
    g_autoptr(GHashTable) kept = g_hash_table_new(hash_text, g_str_equal);
    g_autoptr(GArray) gained = id_array_new();
    g_autoptr(GArray) retained = id_array_new();
    FOR_EACH_ID (index, groups_get(&succession->draft->exits, node)) {
        const struct map_edge *edge = &succession->draft->edges[index];
        bool is_old = find_old_edge(succession, succession->named[node], edge);
        id_array_add(is_old ? retained : gained, edge->to);
        g_hash_table_add(kept, edge_action_name(edge->record));
    }
    id_array_make_set(gained);
    id_array_make_set(retained);
    FOR_EACH_ID (index, gained->len ? groups_get(&map->exits, old) : (struct ids){0}) {
        uint32_t end = heir_of(succession, map->keys[map->edges[index].to]);
        if (!g_hash_table_contains(kept, edge_action_name(map->edges[index].record)) &&
            id_set_has(ids_of(gained), end) && id_set_has(ids_of(retained), end))
            return true;
    }
    return false;
}

/* Whether episodes without names for their actions may have used the edge's name for another way.
 */
static bool has_name_of_other_node(const struct succession *succession, const struct map_edge *edge)
{
    const struct site *site = succession->site;
    const char *key = places_key(site, edge_action_name(edge->record));
    return (site_map_find_key(site->map, key) != NOT_ON_MAP ||
            lineage_is_absent(site->lineage, key) || lineage_successor(site->lineage, key)) &&
           (heir_of(succession, key) != edge->to || key_has_prefix(key));
}

/* The other way round: an edge that is gone had the name of this one's end. */
static bool ends_at_old_name(const struct succession *succession, const struct map_edge *edge)
{
    FormerEdge wanted = {.from_node = succession->named[edge->from], .name = edge->record->to_node};
    const FormerEdge *former = g_hash_table_lookup(succession->edge_set, &wanted);
    if (!former || heir_of(succession, former->to_node) == edge->to)
        return false;
    FOR_EACH_ID (index, groups_get(&succession->draft->exits, edge->from))
        if (g_str_equal(edge_action_name(succession->draft->edges[index].record), wanted.name))
            return false;
    return true;
}

/* An action is stored by its start and its name, which may be that of its end. */
static bool needs_new_key(const struct succession *succession, uint32_t node)
{
    FOR_EACH_ID (index, groups_get(&succession->draft->exits, node)) {
        const struct map_edge *edge = &succession->draft->edges[index];
        const FormerEdge *former = find_old_edge(succession, succession->named[node], edge);
        if (succession->reused[edge->to] || ends_at_old_name(succession, edge) ||
            (former ? heir_of(succession, former->to_node) != edge->to
                    : old_key(succession, node) && has_name_of_other_node(succession, edge)))
            return true;
    }
    return succession->reused[node] || has_renumbered_parallels(succession, node);
}

/* Gateways that go from the same map to the same map come to the same keys. */
static uint32_t find_edition(const struct succession *succession)
{
    const struct lineage *lineage = succession->site->lineage;
    ProtobufCBinaryData map = pool_pack(succession->pool, &succession->draft->definition->base);
    uint64_t sum = checksum(succession->matching->old_of, succession->count * sizeof(uint32_t), 0);
    sum = checksum(map.data, map.len, sum);
    ProtobufCBinaryData past =
        lineage ? pool_pack(succession->pool, &lineage->definition->base) : map;
    return (uint32_t)checksum(past.data, past.len, sum);
}

/* A gateway without this map knows a place only by where it used to lie. */
static uint32_t known_spot(const struct succession *succession, uint32_t node)
{
    uint32_t old = succession->matching->old_of[node];
    uint32_t spot =
        old == UNMATCHED ? 0 : map_node_spot(succession->matching->originals->pdata[old]);
    return spot ? spot : map_node_spot(succession->draft->definition->nodes[node]);
}

static void choose_keys(struct succession *succession)
{
    uint32_t edition = find_edition(succession);
    for (uint32_t node = 0; node < succession->count; node++) {
        const Enad__V1__MapNode *record = succession->draft->definition->nodes[node];
        const char *own = old_key(succession, node);
        bool is_renumbered = own && record->position && !g_str_equal(own, succession->named[node]);
        succession->keys[node] =
            is_renumbered || needs_new_key(succession, node)
                ? key_new(succession->pool, known_spot(succession, node), edition, record->name)
                : succession->named[node];
    }
}

/* Takes the array over. */
static void *into_pool(struct pool *pool, GPtrArray *array, size_t *count)
{
    void **copy = POOL_ARRAY(pool, void *, array->len);
    for (*count = 0; *count < array->len; ++*count)
        copy[*count] = array->pdata[*count];
    g_ptr_array_unref(array);
    return copy;
}

static GPtrArray *list_keys(const struct succession *succession)
{
    const struct lineage *lineage = succession->site->lineage;
    GPtrArray *keys = g_ptr_array_new();
    for (size_t i = 0; lineage && i < lineage->definition->n_keys; i++)
        if (!g_hash_table_contains(succession->draft->names,
                                   key_name(lineage->definition->keys[i])))
            g_ptr_array_add(keys, lineage->definition->keys[i]);
    for (uint32_t node = 0; node < succession->count; node++)
        if (key_has_prefix(succession->keys[node]))
            g_ptr_array_add(keys, succession->keys[node]);
    return keys;
}

static GPtrArray *list_absent_nodes(const struct succession *succession)
{
    const struct matching *matching = succession->matching;
    GPtrArray *absent = g_ptr_array_new();
    for (uint32_t old = 0; old < matching->olds->len; old++) {
        if (matching->new_of[old] != UNMATCHED)
            continue;
        const Enad__V1__MapNode *was = matching->olds->pdata[old];
        Enad__V1__MapNode *node = NEW_MESSAGE(succession->pool, MapNode, map_node);
        node->name = matching->old_keys->pdata[old];
        node->position = was->position;
        node->floor = was->floor;
        g_ptr_array_add(absent, node);
    }
    return absent;
}

static void add_former(const struct succession *succession, char *key, char *present,
                       GPtrArray *formers)
{
    if (!key || g_str_equal(key, present))
        return;
    Enad__V1__Renaming *former = NEW_MESSAGE(succession->pool, Renaming, renaming);
    former->node = key;
    former->new_name = present;
    g_ptr_array_add(formers, former);
}

static void add_pinned_keys(const Enad__V1__Pins *pins, GHashTable *keys)
{
    for (size_t i = 0; i < pins->n_nodes; i++)
        g_hash_table_add(keys, pins->nodes[i]);
    for (size_t i = 0; i < pins->n_to_nodes; i++)
        g_hash_table_add(keys, pins->to_nodes[i]);
    for (size_t i = 0; i < pins->n_namesakes; i++)
        g_hash_table_add(keys, pins->namesakes[i]);
    if (pins->edge) {
        g_hash_table_add(keys, pins->edge->from_node);
        g_hash_table_add(keys, pins->edge->to_node);
    }
}

/* The keys of a map that lost to another gateway's are found by their spot, which this map may
 * move. So the lineage takes them in. */
static void adopt_foreign_keys(const struct succession *succession, GPtrArray *formers)
{
    const struct site *site = succession->site;
    g_autoptr(GHashTable) set = g_hash_table_new(hash_text, g_str_equal);
    for (uint32_t node = 1; node < catalog_sizes(succession->catalog).of[TABLE_NODES]; node++)
        if (key_has_prefix(catalog_name(succession->catalog, TABLE_NODES, node)))
            g_hash_table_add(set, catalog_name(succession->catalog, TABLE_NODES, node));
    for (uint32_t i = 0; i < succession->inhibitions->len; i++) {
        const struct inhibition *inhibition = succession->inhibitions->pdata[i];
        if (inhibition->record->pins)
            add_pinned_keys(inhibition->record->pins, set);
    }
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(set), (GCompareFunc)strcmp);
    for (const GList *link = keys; link; link = link->next) {
        char *present = places_present_key(site, succession->catalog, link->data);
        if (lineage_successor(site->lineage, link->data) || g_str_equal(present, link->data) ||
            present != site_map_key_at(site->map, key_spot(link->data)))
            continue;
        uint32_t heir = heir_of(succession, present);
        add_former(succession, link->data, heir == UNMATCHED ? present : succession->keys[heir],
                   formers);
    }
}

static GPtrArray *list_former_nodes(const struct succession *succession)
{
    const struct lineage *lineage = succession->site->lineage;
    GPtrArray *formers = g_ptr_array_new();
    for (size_t i = 0; lineage && i < lineage->definition->n_former_nodes; i++) {
        const Enad__V1__Renaming *former = lineage->definition->former_nodes[i];
        uint32_t heir = heir_of(succession, former->node);
        add_former(succession, former->node,
                   heir == UNMATCHED ? former->new_name : succession->keys[heir], formers);
    }
    for (uint32_t node = 0; node < succession->count; node++) {
        add_former(succession, old_key(succession, node), succession->keys[node], formers);
        if (!succession->reused[node] &&
            g_strcmp0(old_key(succession, node), succession->named[node]) != 0)
            add_former(succession, succession->named[node], succession->keys[node], formers);
    }
    adopt_foreign_keys(succession, formers);
    return formers;
}

static GPtrArray *list_former_edges(const struct succession *succession)
{
    for (size_t i = 0; i < succession->draft->definition->n_edges; i++) {
        const struct map_edge *edge = &succession->draft->edges[i];
        FormerEdge *kept = find_old_edge(succession, succession->keys[edge->from], edge);
        if (kept)
            g_hash_table_remove(succession->edge_set, kept);
    }
    GPtrArray *formers = g_ptr_array_new();
    for (uint32_t i = 0; i < succession->edges->len; i++)
        if (g_hash_table_contains(succession->edge_set, succession->edges->pdata[i]))
            g_ptr_array_add(formers, succession->edges->pdata[i]);
    return formers;
}

/* It must fit in a record. The oldest edges go first, since their tries show where they led. */
static void trim(Enad__V1__Lineage *lineage)
{
    while (lineage->n_former_edges &&
           enad__v1__lineage__get_packed_size(lineage) > MAX_FRAME_BYTES) {
        size_t dropped = lineage->n_former_edges / 4 + 1;
        lineage->former_edges += dropped;
        lineage->n_former_edges -= dropped;
    }
}

Enad__V1__Lineage *succession_trace(const struct working_copy *working,
                                    const struct site_map *draft, const struct matching *matching,
                                    struct pool *pool)
{
    uint32_t count = (uint32_t)draft->definition->n_nodes;
    g_autoptr(GHashTable) heirs = g_hash_table_new(hash_text, g_str_equal);
    g_autoptr(GPtrArray) edges = g_ptr_array_new();
    g_autoptr(GHashTable) edge_set = former_edge_set_new();
    struct succession succession = {&working->site,
                                    working->catalog,
                                    working->inhibitions,
                                    draft,
                                    matching,
                                    pool,
                                    count,
                                    POOL_ARRAY(pool, char *, count),
                                    POOL_ZEROS(pool, bool, count),
                                    POOL_ARRAY(pool, char *, count),
                                    heirs,
                                    edges,
                                    edge_set};
    find_reused_names(&succession);
    list_old_edges(&succession);
    choose_keys(&succession);
    Enad__V1__Lineage *lineage = NEW_MESSAGE(pool, Lineage, lineage);
    lineage->keys = into_pool(pool, list_keys(&succession), &lineage->n_keys);
    lineage->absent_nodes =
        into_pool(pool, list_absent_nodes(&succession), &lineage->n_absent_nodes);
    lineage->former_nodes =
        into_pool(pool, list_former_nodes(&succession), &lineage->n_former_nodes);
    lineage->former_edges =
        into_pool(pool, list_former_edges(&succession), &lineage->n_former_edges);
    trim(lineage);
    return lineage;
}
