#include "daemon/site/places.h"

#include "daemon/base/hash.h"

char *places_key(const struct site *site, const char *name)
{
    char *key = lineage_key(site->lineage, name);
    if (!key && g_hash_table_size(site->given_names) &&
        site_map_find_key(site->map, name) == NOT_ON_MAP)
        key = g_hash_table_lookup(site->given_names, name);
    return key ? key : (char *)name;
}

static bool is_renamed_or_given(const struct site *site, struct catalog *catalog, const char *key)
{
    return g_strcmp0(g_hash_table_lookup(site->given_names, key_name(key)), key) == 0 ||
           g_hash_table_contains(site->aliases,
                                 GUINT_TO_POINTER(catalog_find(catalog, TABLE_NODES, key)));
}

char *places_present_key(const struct site *site, struct catalog *catalog, const char *key)
{
    char *successor = lineage_successor(site->lineage, key);
    if (successor)
        return successor;
    char *named = places_key(site, key_name(key));
    if (g_str_equal(named, key) || lineage_is_absent(site->lineage, key) ||
        is_renamed_or_given(site, catalog, key))
        return (char *)key;
    /* It comes from a map that lost to another gateway's, or from a renaming that was undone. */
    char *there = site_map_key_at(site->map, key_spot(key));
    if (there)
        return there;
    successor = lineage_successor(site->lineage, named);
    return successor ? successor : named;
}

uint32_t places_find(const struct site *site, struct catalog *catalog, const char *key)
{
    uint32_t node = catalog_find(catalog, TABLE_NODES, places_present_key(site, catalog, key));
    return node ? node : catalog_find(catalog, TABLE_NODES, key);
}

static char *key_of(struct catalog *catalog, const void *node)
{
    return catalog_name(catalog, TABLE_NODES, GPOINTER_TO_UINT(node));
}

static int compare_keys(const void *left, const void *right, void *catalog)
{
    return strcmp(key_of(catalog, left), key_of(catalog, right));
}

static char *follow(GHashTable *joined, char *key)
{
    for (char *next; (next = g_hash_table_lookup(joined, key));)
        key = next;
    return key;
}

/* The renamings, between present keys. The order is one that all gateways share. */
static GHashTable *join_renamed(const struct site *site, struct catalog *catalog)
{
    GHashTable *joined = g_hash_table_new(hash_text, g_str_equal);
    g_autoptr(GList) nodes =
        g_list_sort_with_data(g_hash_table_get_keys(site->aliases), compare_keys, catalog);
    for (const GList *link = nodes; link; link = link->next) {
        const char *given = key_of(catalog, g_hash_table_lookup(site->aliases, link->data));
        char *from = follow(joined, places_present_key(site, catalog, key_of(catalog, link->data)));
        char *to = follow(joined, places_present_key(site, catalog, given));
        if (!g_str_equal(from, to))
            g_hash_table_insert(joined, from, to);
    }
    return joined;
}

uint32_t *places_resolve_all(const struct site *site, struct catalog *catalog)
{
    uint32_t count = catalog_sizes(catalog).of[TABLE_NODES];
    g_autoptr(GHashTable) joined = join_renamed(site, catalog);
    /* Where the catalog lacks a place's key, its first node stands for it. */
    g_autoptr(GHashTable) stand_ins = g_hash_table_new(hash_text, g_str_equal);
    uint32_t *places = NULL;
    for (uint32_t node = 1; node < count; node++) {
        char *key = catalog_name(catalog, TABLE_NODES, node);
        if (!site->lineage && !g_hash_table_size(site->aliases) && !key_has_prefix(key))
            continue;
        char *present = follow(joined, places_present_key(site, catalog, key));
        uint32_t place = present == key ? node : catalog_find(catalog, TABLE_NODES, present);
        if (!place && !g_hash_table_contains(stand_ins, present))
            g_hash_table_insert(stand_ins, present, GUINT_TO_POINTER(node));
        place = place ? place : GPOINTER_TO_UINT(g_hash_table_lookup(stand_ins, present));
        if (place == node)
            continue;
        if (!places) {
            places = g_new(uint32_t, count);
            for (uint32_t each = 0; each < count; each++)
                places[each] = each;
        }
        places[node] = place;
    }
    return places;
}

GHashTable *places_index_synonyms(const struct site *site, struct catalog *catalog)
{
    GHashTable *synonyms =
        g_hash_table_new_full(hash_text, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) joined = join_renamed(site, catalog);
    g_autoptr(GList) olds = g_list_sort(g_hash_table_get_keys(joined), (GCompareFunc)strcmp);
    for (const GList *old = olds; old; old = old->next) {
        char *place = follow(joined, old->data);
        GPtrArray *keys = g_hash_table_lookup(synonyms, place);
        if (!keys) {
            g_hash_table_insert(synonyms, place, keys = g_ptr_array_new());
            g_ptr_array_add(keys, place);
        }
        g_ptr_array_add(keys, old->data);
        g_hash_table_insert(synonyms, old->data, g_ptr_array_ref(keys));
    }
    return synonyms;
}

void places_list_synonyms(const struct site *site, struct catalog *catalog, const char *name,
                          GPtrArray *keys)
{
    char *key = places_key(site, name);
    g_ptr_array_add(keys, key);
    g_autoptr(GHashTable) synonyms = places_index_synonyms(site, catalog);
    const GPtrArray *all = g_hash_table_lookup(synonyms, places_present_key(site, catalog, key));
    for (uint32_t i = 0; all && i < all->len; i++)
        if (!g_str_equal(all->pdata[i], key))
            g_ptr_array_add(keys, all->pdata[i]);
}
