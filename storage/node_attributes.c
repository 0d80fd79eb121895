#include "storage/node_attributes.h"

#include <inttypes.h>

#include "proto/contract.h"

enum {
    MAX_ATTRIBUTES = 1000000
};

static int highest_first(const void *left, const void *right)
{
    double a = ((const struct attribute *)left)->value;
    double b = ((const struct attribute *)right)->value;
    return (a < b) - (a > b);
}

static void load_attribute(struct database *database, GHashTable *attributes, const char *name)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct attribute));
    g_autoptr(Rows) rows = SQL_QUERY(
        &database->sql, "SELECT node, value FROM node_attributes WHERE name = ?", SQL_TEXT(name));
    while (sql_next(&database->sql, rows)) {
        struct attribute entry = {
            catalog_find(database->head.catalog, TABLE_NODES, sql_text(rows, 0)),
            sqlite3_column_double(rows, 1)};
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, highest_first);
    if (entries->len)
        g_hash_table_insert(attributes, g_strdup(name), g_steal_pointer(&entries));
}

void node_attributes_load(struct database *database)
{
    g_autoptr(Rows) names = SQL_QUERY(&database->sql, "SELECT DISTINCT name FROM node_attributes");
    GHashTable *attributes = attributes_new();
    while (sql_next(&database->sql, names))
        load_attribute(database, attributes, sql_text(names, 0));
    g_hash_table_unref(database->head.site.attributes);
    database->head.site.attributes = attributes;
}

static void write_rows(struct sql *sql, const Enad__V1__SetNodeAttributesRequest *request)
{
    for (size_t i = 0; i < request->n_remove; i++)
        SQL_RUN(sql, "DELETE FROM node_attributes WHERE name = ? AND node = ?",
                SQL_TEXT(request->remove[i]->name), SQL_TEXT(request->remove[i]->node));
    for (size_t i = 0; i < request->n_set; i++)
        SQL_RUN(sql, "INSERT OR REPLACE INTO node_attributes VALUES (?, ?, ?)",
                SQL_TEXT(request->set[i]->name), SQL_TEXT(request->set[i]->node),
                SQL_REAL(request->set[i]->value));
}

bool node_attributes_set(struct database *database,
                         const Enad__V1__SetNodeAttributesRequest *request, GError **error)
{
    struct sql *sql = &database->sql;
    struct catalog *catalog = database->head.catalog;
    struct catalog_sizes before = catalog_sizes(catalog);
    SQL_RUN(sql, "SAVEPOINT attributes");
    write_rows(sql, request);
    for (size_t i = 0; i < request->n_set; i++)
        catalog_add_name(catalog, TABLE_NODES, request->set[i]->node);
    bool fits =
        check_count("attributes", (size_t)SQL_RUN(sql, "SELECT count(*) FROM node_attributes"),
                    MAX_ATTRIBUTES, error) &&
        catalog_check_limits(catalog, error);
    if (fits) {
        node_attributes_load(database);
        database->head.version.number++;
    } else {
        SQL_RUN(sql, "ROLLBACK TO attributes");
        catalog_truncate(catalog, before);
    }
    SQL_RUN(sql, "RELEASE attributes");
    return fits;
}

void node_attributes_list(struct database *database, uint64_t offset, struct arena *arena,
                          Enad__V1__ListNodeAttributesResponse *response)
{
    g_autoptr(Rows) rows = SQL_QUERY(
        &database->sql,
        "SELECT name, node, value FROM node_attributes ORDER BY name, node LIMIT -1 OFFSET ?",
        SQL_INT(offset));
    response->attributes = ARENA_ARRAY(arena, Enad__V1__NodeAttribute *, MAX_PAGE_SIZE);
    while (sql_next(&database->sql, rows)) {
        if (response->n_attributes == MAX_PAGE_SIZE) {
            response->next_page_token = arena_printf(arena, "%" PRIu64, offset + MAX_PAGE_SIZE);
            return;
        }
        Enad__V1__NodeAttribute *attribute = NEW_MESSAGE(arena, NodeAttribute, node_attribute);
        attribute->name = arena_strdup(arena, sql_text(rows, 0));
        attribute->node = arena_strdup(arena, sql_text(rows, 1));
        attribute->value = sqlite3_column_double(rows, 2);
        response->attributes[response->n_attributes++] = attribute;
    }
}
