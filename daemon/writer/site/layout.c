#include "daemon/writer/site/layout.h"

#include "daemon/writer/documents.h"
#include "daemon/writer/sharing/site_marks.h"
#include "daemon/writer/site/map_difference.h"
#include "proto/contract.h"
#include "storage/checksum.h"

/* Returns their checksum. */
static uint64_t load_aliases(struct writer *writer)
{
    uint64_t sum = 0;
    struct site *site = &writer->working.site;
    uint32_t bound = catalog_sizes(writer->working.catalog).of[TABLE_NODES];
    g_hash_table_unref(site->aliases);
    site->aliases = g_hash_table_new(NULL, NULL);
    g_autoptr(Rows) rows = SQL_QUERY(&writer->sql, "SELECT node, new_node FROM aliases");
    while (sql_next(&writer->sql, rows)) {
        uint32_t node = (uint32_t)sqlite3_column_int(rows, 0);
        uint32_t new_node = (uint32_t)sqlite3_column_int(rows, 1);
        sum += checksum(&new_node, sizeof(new_node), node);
        if (MIN(node, new_node) == NOWHERE || MAX(node, new_node) >= bound ||
            site_resolve(site, new_node) == node)
            sql_damaged(&writer->sql, "an alias is malformed");
        else
            g_hash_table_insert(site->aliases, GUINT_TO_POINTER(node), GUINT_TO_POINTER(new_node));
    }
    return sum;
}

void layout_load(struct writer *writer)
{
    struct pool scratch = {0};
    const Enad__V1__SiteMap *definition =
        documents_read(&writer->sql, &enad__v1__site_map__descriptor, &scratch);
    if (definition &&
        !(writer->working.site.map = site_map_new(definition, writer->working.catalog, NULL)))
        sql_damaged(&writer->sql, "the map is malformed");
    pool_clear(&scratch);
    if (load_aliases(writer) !=
        (uint64_t)SQL_RUN(&writer->sql, "SELECT aliases_checksum FROM site"))
        sql_damaged(&writer->sql, "the aliases fail their checksum");
}

static void note_change(struct working_copy *working)
{
    working_copy_note_new_layout(working);
    working->version.number++;
}

/* Returns NULL, with the catalog as it was, if the map is invalid. */
static struct site_map *build_map(struct catalog *catalog, const Enad__V1__SiteMap *definition,
                                  GError **error)
{
    struct catalog_sizes before = catalog_sizes(catalog);
    struct site_map *map = site_map_new(definition, catalog, error);
    if (map && catalog_check_limits(catalog, error))
        return map;
    site_map_unref(map);
    catalog_truncate(catalog, before);
    return NULL;
}

static void install_map(struct writer *writer, struct site_map *map)
{
    if (map->definition->n_nodes) {
        documents_write(&writer->sql, &map->definition->base);
    } else {
        documents_delete(&writer->sql, &enad__v1__site_map__descriptor);
        g_clear_pointer(&map, site_map_unref);
    }
    site_map_unref(writer->working.site.map);
    writer->working.site.map = map;
    note_change(&writer->working);
}

bool layout_replace_map(struct writer *writer, const Enad__V1__LoadMapRequest *request,
                        struct pool *pool, Enad__V1__LoadMapResponse *response, GError **error)
{
    struct working_copy *working = &writer->working;
    struct catalog_sizes before = catalog_sizes(working->catalog);
    struct site_map *map = build_map(working->catalog, request->map, error);
    if (!map)
        return false;
    map_difference(working, map, pool, response);
    if (request->dry_run) {
        site_map_unref(map);
        catalog_truncate(working->catalog, before);
    } else {
        install_map(writer, map);
        site_marks_add_map(writer);
    }
    return true;
}

bool layout_set_map(struct writer *writer, const Enad__V1__SiteMap *definition, GError **error)
{
    struct site_map *map = build_map(writer->working.catalog, definition, error);
    if (map)
        install_map(writer, map);
    return map;
}

/* Returns the node of a new name, or NOWHERE with the catalog as it was. */
static uint32_t add_new_name(struct catalog *catalog, const char *name, GError **error)
{
    struct catalog_sizes before = catalog_sizes(catalog);
    uint32_t node = catalog_add_name(catalog, TABLE_NODES, name);
    catalog_add_name(catalog, TABLE_LABELS, name);
    if (catalog_check_limits(catalog, error))
        return node;
    catalog_truncate(catalog, before);
    return NOWHERE;
}

static void note_new_aliases(struct writer *writer)
{
    uint64_t sum = load_aliases(writer);
    SQL_RUN(&writer->sql, "UPDATE site SET aliases_checksum = ?", SQL_INT(sum));
    note_change(&writer->working);
}

bool layout_replace_aliases(struct writer *writer, const GPtrArray *renames, GError **error)
{
    SQL_RUN(&writer->sql, "DELETE FROM aliases");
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
        SQL_RUN(&writer->sql, "INSERT INTO aliases VALUES (?, ?)", SQL_INT(node), SQL_INT(target));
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
        SQL_RUN(&writer->sql, "DELETE FROM aliases WHERE node = ?", SQL_INT(target));
    if (target != node)
        SQL_RUN(&writer->sql, "INSERT INTO aliases VALUES (?, ?)", SQL_INT(node), SQL_INT(target));
    return true;
}

static bool remove_alias(struct writer *writer, uint32_t node, const char *name, GError **error)
{
    return SQL_RUN(&writer->sql, "DELETE FROM aliases WHERE node = ? RETURNING node",
                   SQL_INT(node)) ||
           FAIL(error, NOT_FOUND, "'%s' has not been renamed or merged", name);
}

bool layout_rename(struct writer *writer, const Enad__V1__RenameNodeRequest *request,
                   GError **error)
{
    uint32_t node = catalog_find(writer->working.catalog, TABLE_NODES, request->node);
    g_autoptr(GError) refusal = NULL;
    writer_begin(writer);
    if (*request->new_name ? add_alias(writer, node, request, &refusal)
                           : remove_alias(writer, node, request->node, &refusal)) {
        note_new_aliases(writer);
        site_marks_add_aliases(writer);
    }
    if (!writer_commit(writer, error))
        return false;
    if (!refusal)
        return true;
    g_propagate_error(error, g_steal_pointer(&refusal));
    return false;
}
