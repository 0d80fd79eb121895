#include "storage/layout.h"

#include "daemon/writer/map_difference.h"
#include "proto/contract.h"
#include "storage/checksum.h"
#include "storage/documents.h"
#include "storage/sharing/site_marks.h"

/* Returns their checksum. */
static uint64_t load_aliases(struct database *database)
{
    uint64_t sum = 0;
    struct site *site = &database->head.site;
    uint32_t bound = catalog_sizes(database->head.catalog).of[TABLE_NODES];
    g_hash_table_unref(site->aliases);
    site->aliases = g_hash_table_new(NULL, NULL);
    g_autoptr(Rows) rows = SQL_QUERY(&database->sql, "SELECT node, new_node FROM aliases");
    while (sql_next(&database->sql, rows)) {
        uint32_t node = (uint32_t)sqlite3_column_int(rows, 0);
        uint32_t new_node = (uint32_t)sqlite3_column_int(rows, 1);
        sum += checksum(&new_node, sizeof(new_node), node);
        if (MIN(node, new_node) == NOWHERE || MAX(node, new_node) >= bound ||
            site_resolve(site, new_node) == node)
            sql_damaged(&database->sql, "an alias is malformed");
        else
            g_hash_table_insert(site->aliases, GUINT_TO_POINTER(node), GUINT_TO_POINTER(new_node));
    }
    return sum;
}

void layout_load(struct database *database)
{
    struct pool scratch = {0};
    const Enad__V1__SiteMap *definition =
        documents_read(&database->sql, &enad__v1__site_map__descriptor, &scratch);
    if (definition &&
        !(database->head.site.map = site_map_new(definition, database->head.catalog, NULL)))
        sql_damaged(&database->sql, "the map is malformed");
    pool_clear(&scratch);
    if (load_aliases(database) !=
        (uint64_t)SQL_RUN(&database->sql, "SELECT aliases_checksum FROM site"))
        sql_damaged(&database->sql, "the aliases fail their checksum");
}

static void note_change(struct head *head)
{
    head_note_new_layout(head);
    head->version.number++;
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

static void install_map(struct database *database, struct site_map *map)
{
    if (map->definition->n_nodes) {
        documents_write(&database->sql, &map->definition->base);
    } else {
        documents_delete(&database->sql, &enad__v1__site_map__descriptor);
        g_clear_pointer(&map, site_map_unref);
    }
    site_map_unref(database->head.site.map);
    database->head.site.map = map;
    note_change(&database->head);
}

bool layout_replace_map(struct database *database, const Enad__V1__LoadMapRequest *request,
                        struct pool *pool, Enad__V1__LoadMapResponse *response, GError **error)
{
    struct head *head = &database->head;
    struct catalog_sizes before = catalog_sizes(head->catalog);
    struct site_map *map = build_map(head->catalog, request->map, error);
    if (!map)
        return false;
    map_difference(head, map, pool, response);
    if (request->dry_run) {
        site_map_unref(map);
        catalog_truncate(head->catalog, before);
    } else {
        install_map(database, map);
        site_marks_add_map(database);
    }
    return true;
}

bool layout_set_map(struct database *database, const Enad__V1__SiteMap *definition, GError **error)
{
    struct site_map *map = build_map(database->head.catalog, definition, error);
    if (map)
        install_map(database, map);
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

static void note_new_aliases(struct database *database)
{
    uint64_t sum = load_aliases(database);
    SQL_RUN(&database->sql, "UPDATE site SET aliases_checksum = ?", SQL_INT(sum));
    note_change(&database->head);
}

bool layout_replace_aliases(struct database *database, const GPtrArray *renames, GError **error)
{
    SQL_RUN(&database->sql, "DELETE FROM aliases");
    g_autoptr(GHashTable) aliases = g_hash_table_new(NULL, NULL);
    bool fits = true;
    for (uint32_t i = 0; i < renames->len && fits; i++) {
        const Enad__V1__RenameNodeRequest *rename = renames->pdata[i];
        uint32_t node = add_new_name(database->head.catalog, rename->node, error);
        uint32_t target =
            node ? add_new_name(database->head.catalog, rename->new_name, error) : NOWHERE;
        fits = target != NOWHERE;
        if (!fits || site_resolve(&(struct site){.aliases = aliases}, target) == node)
            continue;
        g_hash_table_insert(aliases, GUINT_TO_POINTER(node), GUINT_TO_POINTER(target));
        SQL_RUN(&database->sql, "INSERT INTO aliases VALUES (?, ?)", SQL_INT(node),
                SQL_INT(target));
    }
    note_new_aliases(database);
    return fits;
}

static bool is_in_use(const struct database *database, uint32_t node)
{
    return database->memory->topology->known_nodes[node];
}

static bool add_alias(struct database *database, uint32_t named,
                      const Enad__V1__RenameNodeRequest *request, GError **error)
{
    struct head *head = &database->head;
    uint32_t node = site_resolve(&head->site, named);
    if (!is_in_use(database, node))
        return FAIL(error, NOT_FOUND, "neither the map nor an episode has '%s'", request->node);
    uint32_t target = catalog_find(head->catalog, TABLE_NODES, request->new_name);
    uint32_t resolved = site_resolve(&head->site, target);
    if (resolved != node && !request->merge && is_in_use(database, resolved))
        return FAIL(error, CONFLICT,
                    "'%s' is already a node: ask for a merge if they are the same place",
                    request->new_name);
    target = add_new_name(head->catalog, request->new_name, error);
    if (target == NOWHERE)
        return false;
    /* Going back to one of the node's old names, or to that of a node which is gone, frees that
     * name. */
    if (resolved == node || !is_in_use(database, resolved))
        SQL_RUN(&database->sql, "DELETE FROM aliases WHERE node = ?", SQL_INT(target));
    if (target != node)
        SQL_RUN(&database->sql, "INSERT INTO aliases VALUES (?, ?)", SQL_INT(node),
                SQL_INT(target));
    return true;
}

static bool remove_alias(struct database *database, uint32_t node, const char *name, GError **error)
{
    return SQL_RUN(&database->sql, "DELETE FROM aliases WHERE node = ? RETURNING node",
                   SQL_INT(node)) ||
           FAIL(error, NOT_FOUND, "'%s' has not been renamed or merged", name);
}

bool layout_rename(struct database *database, const Enad__V1__RenameNodeRequest *request,
                   GError **error)
{
    uint32_t node = catalog_find(database->head.catalog, TABLE_NODES, request->node);
    g_autoptr(GError) refusal = NULL;
    database_begin(database);
    if (*request->new_name ? add_alias(database, node, request, &refusal)
                           : remove_alias(database, node, request->node, &refusal)) {
        note_new_aliases(database);
        site_marks_add_aliases(database);
    }
    if (!database_commit(database, error))
        return false;
    if (!refusal)
        return true;
    g_propagate_error(error, g_steal_pointer(&refusal));
    return false;
}
