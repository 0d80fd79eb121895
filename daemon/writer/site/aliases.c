#include "daemon/writer/site/aliases.h"

#include "daemon/site/places.h"
#include "proto/contract.h"
#include "storage/checksum.h"
#include "storage/site_tables.h"

enum {
    /* In the key that a renaming gives, in place of a position. */
    GIVEN_SPOT = 1
};

/* A key that a renaming has gone on from still has its name, unless another was given that. */
static void index_given_names(struct site *site, struct catalog *catalog)
{
    g_hash_table_unref(site->given_names);
    site->given_names = given_names_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, site->aliases);
    for (void *node; g_hash_table_iter_next(&iterator, NULL, &node);) {
        const char *key = catalog_name(catalog, TABLE_NODES, GPOINTER_TO_UINT(node));
        if (key_has_prefix(key) && key_spot(key) != GIVEN_SPOT)
            continue;
        const char *rival = g_hash_table_lookup(site->given_names, key_name(key));
        int order = 1;
        if (rival) {
            void *other = GUINT_TO_POINTER(catalog_find(catalog, TABLE_NODES, rival));
            order = g_hash_table_contains(site->aliases, other) -
                    g_hash_table_contains(site->aliases, node);
            order = order ? order : strcmp(key, rival);
        }
        if (order > 0) {
            char *copy = g_strdup(key);
            g_hash_table_replace(site->given_names, key_name(copy), copy);
        }
    }
}

/* Returns their checksum. */
static uint64_t load_aliases(struct writer *writer)
{
    uint64_t sum = 0;
    struct site *site = &writer->working.site;
    uint32_t bound = catalog_sizes(writer->working.catalog).of[TABLE_NODES];
    g_hash_table_unref(site->aliases);
    site->aliases = g_hash_table_new(NULL, NULL);
    g_autoptr(Rows) rows = alias_table_rows(&writer->sql);
    for (struct alias_record alias; alias_table_next(&writer->sql, rows, &alias);) {
        uint32_t node = alias.node;
        uint32_t new_node = alias.new_node;
        sum += checksum(&new_node, sizeof(new_node), node);
        if (MIN(node, new_node) == NOWHERE || MAX(node, new_node) >= bound ||
            site_resolve(site, new_node) == node)
            sql_damaged(&writer->sql, "an alias is malformed");
        else
            g_hash_table_insert(site->aliases, GUINT_TO_POINTER(node), GUINT_TO_POINTER(new_node));
    }
    index_given_names(site, writer->working.catalog);
    return sum;
}

void aliases_load(struct writer *writer)
{
    if (load_aliases(writer) != site_table_get(&writer->sql, COUNTER_ALIASES_CHECKSUM))
        sql_damaged(&writer->sql, "the aliases fail their checksum");
}

/* Returns the node of a new key, or NOWHERE with the catalog as it was. */
static uint32_t add_new_name(struct catalog *catalog, const char *name, GError **error)
{
    struct catalog_sizes before = catalog_sizes(catalog);
    uint32_t node = catalog_add_place(catalog, name);
    catalog_add_name(catalog, TABLE_NODES, key_name(name));
    return catalog_keep_within_limits(catalog, before, error) ? node : NOWHERE;
}

static void note_new_aliases(struct writer *writer)
{
    site_table_set(&writer->sql, COUNTER_ALIASES_CHECKSUM, load_aliases(writer));
    working_copy_note_new_layout(&writer->working);
    writer->working.version.number++;
}

/* Whether a later renaming, at a gateway that was apart, gave the same name to another node.
 * `given` has the keys of the names so far, and `left` those that were renamed again. */
static bool loses_name(char *key, GHashTable *given, GHashTable *left)
{
    if (key_spot(key) != GIVEN_SPOT || g_hash_table_contains(left, key))
        return false;
    const char *winner = g_hash_table_lookup(given, key_name(key));
    if (!winner)
        g_hash_table_insert(given, key_name(key), key);
    return winner && !g_str_equal(winner, key);
}

bool aliases_replace(struct writer *writer, const GPtrArray *renames, GError **error)
{
    alias_table_delete_all(&writer->sql);
    g_autoptr(GHashTable) aliases = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) given = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) left = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < renames->len; i++)
        g_hash_table_add(left, ((Enad__V1__RenameNodeRequest *)renames->pdata[i])->node);
    bool fits = true;
    for (uint32_t i = 0; i < renames->len && fits; i++) {
        const Enad__V1__RenameNodeRequest *rename = renames->pdata[i];
        uint32_t node = add_new_name(writer->working.catalog, rename->node, error);
        uint32_t target =
            node ? add_new_name(writer->working.catalog, rename->new_name, error) : NOWHERE;
        fits = target != NOWHERE;
        /* What was stored under a name that it loses goes back to the node. */
        struct alias_record alias = loses_name(rename->new_name, given, left)
                                        ? (struct alias_record){target, node}
                                        : (struct alias_record){node, target};
        if (!fits || g_hash_table_contains(aliases, GUINT_TO_POINTER(alias.node)) ||
            site_resolve(&(struct site){.aliases = aliases}, alias.new_node) == alias.node)
            continue;
        g_hash_table_insert(aliases, GUINT_TO_POINTER(alias.node),
                            GUINT_TO_POINTER(alias.new_node));
        alias_table_insert(&writer->sql, alias);
    }
    note_new_aliases(writer);
    return fits;
}

/* Undoes the renamings of a place, under whichever of its keys they were made. */
static bool remove_aliases(struct writer *writer, const char *key)
{
    const struct working_copy *working = &writer->working;
    const char *place = places_present_key(&working->site, working->catalog, key);
    bool any = false;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, working->site.aliases);
    for (void *node; g_hash_table_iter_next(&iterator, &node, NULL);) {
        const char *renamed = catalog_name(working->catalog, TABLE_NODES, GPOINTER_TO_UINT(node));
        if (g_str_equal(places_present_key(&working->site, working->catalog, renamed), place))
            any |= alias_table_delete(&writer->sql, GPOINTER_TO_UINT(node));
    }
    return any;
}

/* A name that is new to a shared site gets a key of its own, since another gateway may be giving it
 * to another node. So does one that a map has taken from its place. */
static char *choose_key(const struct writer *writer, uint32_t node, const char *name, bool is_taken,
                        struct pool *pool)
{
    const struct site *site = &writer->working.site;
    char *key = places_key(site, name);
    bool is_new = writer->ledger && !is_taken;
    if (!(is_new || lineage_successor(site->lineage, key)) || lineage_key(site->lineage, name) ||
        strlen(name) > MAX_NAME_BYTES - KEY_PREFIX_BYTES)
        return key;
    const char *old = catalog_name(writer->working.catalog, TABLE_NODES, node);
    return key_new(pool, GIVEN_SPOT, (uint32_t)checksum(old, strlen(old), 0), name);
}

static bool add_alias(struct writer *writer, const Enad__V1__RenameNodeRequest *request,
                      struct pool *pool, GError **error)
{
    const struct site *site = &writer->working.site;
    uint32_t node = memory_find_node(writer->memory, request->node);
    bool is_known = node != NOWHERE;
    if (!is_known && !request->carry_over)
        return FAIL(error, NOT_FOUND, "neither the map nor an episode has '%s'", request->node);
    if (!is_known) {
        node = add_new_name(writer->working.catalog, places_key(site, request->node), error);
        if (node == NOWHERE)
            return false;
        alias_table_delete(&writer->sql, node);
    }
    uint32_t other = memory_find_node(writer->memory, request->new_name);
    bool merges = other != NOWHERE && other != node;
    if (merges && is_known && !request->merge)
        return FAIL(error, CONFLICT,
                    "'%s' is already a node: ask for a merge if they are the same place",
                    request->new_name);
    const char *key = merges ? places_key(site, request->new_name)
                             : choose_key(writer, node, request->new_name, other, pool);
    if (!merges && lineage_successor(site->lineage, key))
        return FAIL(error, CONFLICT,
                    "an earlier map used '%s': choose another name, or load a map that has it",
                    request->new_name);
    uint32_t target = add_new_name(writer->working.catalog, key, error);
    if (target == NOWHERE)
        return false;
    /* Going back to one of the node's old names, or to that of a node which is gone, frees that
     * name. */
    if (!merges)
        remove_aliases(writer, key);
    if (!merges && other == NOWHERE)
        alias_table_delete(&writer->sql,
                           catalog_find(writer->working.catalog, TABLE_NODES, request->new_name));
    if (target != node)
        alias_table_insert(&writer->sql, (struct alias_record){node, target});
    return true;
}

static bool undo(struct writer *writer, const char *name, GError **error)
{
    return remove_aliases(writer, places_key(&writer->working.site, name)) ||
           FAIL(error, NOT_FOUND, "'%s' has not been renamed or merged", name);
}

static bool are_synonyms(const struct writer *writer, const char *name, const char *other)
{
    const struct working_copy *working = &writer->working;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    places_list_synonyms(&working->site, working->catalog, name, keys);
    return g_ptr_array_find_with_equal_func(keys, places_key(&working->site, other), g_str_equal,
                                            NULL);
}

bool aliases_rename(struct writer *writer, const Enad__V1__RenameNodeRequest *request,
                    GError **error)
{
    if (request->carry_over && are_synonyms(writer, request->node, request->new_name))
        return true;
    struct pool scratch = {0};
    g_autoptr(GError) refusal = NULL;
    transaction_begin(writer);
    if (*request->new_name ? add_alias(writer, request, &scratch, &refusal)
                           : undo(writer, request->node, &refusal)) {
        note_new_aliases(writer);
        writer_announce(writer, (struct edit){.kind = EDIT_ALIASES});
    }
    pool_clear(&scratch);
    if (!transaction_commit(writer, error))
        return false;
    if (!refusal)
        return true;
    g_propagate_error(error, g_steal_pointer(&refusal));
    return false;
}
