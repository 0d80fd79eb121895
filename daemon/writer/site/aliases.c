#include "daemon/writer/site/aliases.h"

#include "proto/contract.h"
#include "storage/checksum.h"
#include "storage/site_tables.h"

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
    return sum;
}

void aliases_load(struct writer *writer)
{
    if (load_aliases(writer) != site_table_get(&writer->sql, COUNTER_ALIASES_CHECKSUM))
        sql_damaged(&writer->sql, "the aliases fail their checksum");
}

/* Returns the node of a new name, or NOWHERE with the catalog as it was. */
static uint32_t add_new_name(struct catalog *catalog, const char *name, GError **error)
{
    struct catalog_sizes before = catalog_sizes(catalog);
    uint32_t node = catalog_add_name(catalog, TABLE_NODES, name);
    catalog_add_name(catalog, TABLE_LABELS, name);
    return catalog_keep_within_limits(catalog, before, error) ? node : NOWHERE;
}

static void note_new_aliases(struct writer *writer)
{
    site_table_set(&writer->sql, COUNTER_ALIASES_CHECKSUM, load_aliases(writer));
    working_copy_note_new_layout(&writer->working);
    writer->working.version.number++;
}

bool aliases_replace(struct writer *writer, const GPtrArray *renames, GError **error)
{
    alias_table_delete_all(&writer->sql);
    g_autoptr(GHashTable) aliases = g_hash_table_new(NULL, NULL);
    bool fits = true;
    for (uint32_t i = 0; i < renames->len && fits; i++) {
        const Enad__V1__RenameNodeRequest *rename = renames->pdata[i];
        uint32_t node = add_new_name(writer->working.catalog, rename->node, error);
        uint32_t target =
            node ? add_new_name(writer->working.catalog, rename->new_name, error) : NOWHERE;
        fits = target != NOWHERE;
        if (!fits || site_resolve(&(struct site){.aliases = aliases}, target) == node)
            continue;
        g_hash_table_insert(aliases, GUINT_TO_POINTER(node), GUINT_TO_POINTER(target));
        alias_table_insert(&writer->sql, (struct alias_record){node, target});
    }
    note_new_aliases(writer);
    return fits;
}

static bool is_in_use(const struct writer *writer, uint32_t node)
{
    return writer->memory->topology->known_nodes[node];
}

static bool add_alias(struct writer *writer, uint32_t named,
                      const Enad__V1__RenameNodeRequest *request, GError **error)
{
    struct working_copy *working = &writer->working;
    uint32_t node = site_resolve(&working->site, named);
    if (!is_in_use(writer, node))
        return FAIL(error, NOT_FOUND, "neither the map nor an episode has '%s'", request->node);
    uint32_t target = catalog_find(working->catalog, TABLE_NODES, request->new_name);
    uint32_t resolved = site_resolve(&working->site, target);
    if (resolved != node && !request->merge && is_in_use(writer, resolved))
        return FAIL(error, CONFLICT,
                    "'%s' is already a node: ask for a merge if they are the same place",
                    request->new_name);
    target = add_new_name(working->catalog, request->new_name, error);
    if (target == NOWHERE)
        return false;
    /* Going back to one of the node's old names, or to that of a node which is gone, frees that
     * name. */
    if (resolved == node || !is_in_use(writer, resolved))
        alias_table_delete(&writer->sql, target);
    if (target != node)
        alias_table_insert(&writer->sql, (struct alias_record){node, target});
    return true;
}

static bool remove_alias(struct writer *writer, uint32_t node, const char *name, GError **error)
{
    return alias_table_delete(&writer->sql, node) ||
           FAIL(error, NOT_FOUND, "'%s' has not been renamed or merged", name);
}

bool aliases_rename(struct writer *writer, const Enad__V1__RenameNodeRequest *request,
                    GError **error)
{
    uint32_t node = catalog_find(writer->working.catalog, TABLE_NODES, request->node);
    g_autoptr(GError) refusal = NULL;
    transaction_begin(writer);
    if (*request->new_name ? add_alias(writer, node, request, &refusal)
                           : remove_alias(writer, node, request->node, &refusal)) {
        note_new_aliases(writer);
        writer_announce(writer, (struct edit){.kind = EDIT_ALIASES});
    }
    if (!transaction_commit(writer, error))
        return false;
    if (!refusal)
        return true;
    g_propagate_error(error, g_steal_pointer(&refusal));
    return false;
}
