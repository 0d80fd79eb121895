#include "daemon/writer/site/node_attributes.h"

#include <inttypes.h>

#include "daemon/writer/sharing/marks.h"
#include "proto/contract.h"
#include "storage/checksum.h"

enum {
    MAX_ATTRIBUTES = 1000000
};

static int highest_first(const void *left, const void *right)
{
    double a = ((const struct attribute *)left)->value;
    double b = ((const struct attribute *)right)->value;
    return (a < b) - (a > b);
}

/* This and the next return a checksum of what they read. */
static uint64_t load_attribute(struct writer *writer, GHashTable *attributes, const char *name)
{
    uint64_t sum = 0;
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct attribute));
    g_autoptr(Rows) rows = SQL_QUERY(
        &writer->sql, "SELECT node, value FROM node_attributes WHERE name = ?", SQL_TEXT(name));
    while (sql_next(&writer->sql, rows)) {
        struct attribute entry = {
            catalog_find(writer->working.catalog, TABLE_NODES, sql_text(rows, 0)),
            sqlite3_column_double(rows, 1)};
        g_array_append_val(entries, entry);
        sum += checksum(&entry.value, sizeof(entry.value), entry.node);
    }
    g_array_sort(entries, highest_first);
    if (entries->len)
        g_hash_table_insert(attributes, g_strdup(name), g_steal_pointer(&entries));
    return checksum(name, strlen(name), sum);
}

static uint64_t load_all(struct writer *writer)
{
    uint64_t sum = 0;
    g_autoptr(Rows) names = SQL_QUERY(&writer->sql, "SELECT DISTINCT name FROM node_attributes");
    GHashTable *attributes = attributes_new();
    while (sql_next(&writer->sql, names))
        sum += load_attribute(writer, attributes, sql_text(names, 0));
    g_hash_table_unref(writer->working.site.attributes);
    writer->working.site.attributes = attributes;
    return sum;
}

void node_attributes_load(struct writer *writer)
{
    if (load_all(writer) != (uint64_t)SQL_RUN(&writer->sql, "SELECT attributes_checksum FROM site"))
        sql_damaged(&writer->sql, "the node attributes fail their checksum");
}

/* From each node that has other names to all of them. */
static GHashTable *list_synonyms(const struct working_copy *working)
{
    GHashTable *synonyms = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, working->site.aliases);
    for (void *old; g_hash_table_iter_next(&iterator, &old, NULL);) {
        uint32_t node = site_resolve(&working->site, GPOINTER_TO_UINT(old));
        GArray *names = g_hash_table_lookup(synonyms, GUINT_TO_POINTER(node));
        if (!names)
            g_hash_table_insert(synonyms, GUINT_TO_POINTER(node),
                                names = g_array_append_vals(id_array_new(), &node, 1));
        id_array_add(names, GPOINTER_TO_UINT(old));
    }
    return synonyms;
}

static bool delete_row(struct sql *sql, const Enad__V1__NodeAttribute *attribute)
{
    return SQL_RUN(sql, "DELETE FROM node_attributes WHERE name = ? AND node = ? RETURNING 1",
                   SQL_TEXT(attribute->name), SQL_TEXT(attribute->node));
}

static void insert_row(struct sql *sql, const Enad__V1__NodeAttribute *attribute)
{
    SQL_RUN(sql, "INSERT OR REPLACE INTO node_attributes VALUES (?, ?, ?)",
            SQL_TEXT(attribute->name), SQL_TEXT(attribute->node), SQL_REAL(attribute->value));
}

static void delete_under_any_name(struct writer *writer, GHashTable *synonyms,
                                  const Enad__V1__NodeAttribute *attribute)
{
    struct catalog *catalog = writer->working.catalog;
    uint32_t node =
        site_resolve(&writer->working.site, catalog_find(catalog, TABLE_NODES, attribute->node));
    const GArray *names = g_hash_table_lookup(synonyms, GUINT_TO_POINTER(node));
    Enad__V1__NodeAttribute named = *attribute;
    FOR_EACH_ID (name, names ? ids_of(names) : ((struct ids){&node, node != NOWHERE})) {
        named.node = catalog_name(catalog, TABLE_NODES, name);
        if (delete_row(&writer->sql, &named))
            marks_add(writer, MARK_OF(ATTRIBUTE, .attribute = &named, .removed = true));
    }
}

static void write_rows(struct writer *writer, const Enad__V1__SetNodeAttributesRequest *request)
{
    g_autoptr(GHashTable) synonyms = list_synonyms(&writer->working);
    for (size_t i = 0; i < request->n_remove; i++)
        delete_under_any_name(writer, synonyms, request->remove[i]);
    for (size_t i = 0; i < request->n_set; i++) {
        delete_under_any_name(writer, synonyms, request->set[i]);
        insert_row(&writer->sql, request->set[i]);
        marks_add(writer, MARK_OF(ATTRIBUTE, .attribute = request->set[i]));
    }
}

static int64_t count_rows(struct sql *sql)
{
    return SQL_RUN(sql, "SELECT count(*) FROM node_attributes");
}

void node_attributes_note_change(struct writer *writer)
{
    uint64_t sum = load_all(writer);
    SQL_RUN(&writer->sql, "UPDATE site SET attributes_checksum = ?", SQL_INT(sum));
    writer->working.version.number++;
}

bool node_attributes_put(struct writer *writer, const Enad__V1__NodeAttribute *attribute,
                         bool removed, int64_t *count, GError **error)
{
    if (*count < 0)
        *count = count_rows(&writer->sql);
    *count -= delete_row(&writer->sql, attribute);
    if (removed)
        return true;
    struct catalog *catalog = writer->working.catalog;
    struct catalog_sizes before = catalog_sizes(catalog);
    catalog_add_name(catalog, TABLE_NODES, attribute->node);
    if (!check_count("attributes", (size_t)*count + 1, MAX_ATTRIBUTES, error) ||
        !catalog_check_limits(catalog, error)) {
        catalog_truncate(catalog, before);
        return false;
    }
    insert_row(&writer->sql, attribute);
    ++*count;
    return true;
}

bool node_attributes_set(struct writer *writer, const Enad__V1__SetNodeAttributesRequest *request,
                         GError **error)
{
    struct sql *sql = &writer->sql;
    struct catalog *catalog = writer->working.catalog;
    struct catalog_sizes before = catalog_sizes(catalog);
    SQL_RUN(sql, "SAVEPOINT attributes");
    write_rows(writer, request);
    for (size_t i = 0; i < request->n_set; i++)
        catalog_add_name(catalog, TABLE_NODES, request->set[i]->node);
    bool fits = check_count("attributes", (size_t)count_rows(sql), MAX_ATTRIBUTES, error) &&
                catalog_check_limits(catalog, error);
    if (fits) {
        node_attributes_note_change(writer);
    } else {
        SQL_RUN(sql, "ROLLBACK TO attributes");
        catalog_truncate(catalog, before);
    }
    SQL_RUN(sql, "RELEASE attributes");
    return fits;
}

void node_attributes_list(struct writer *writer, uint64_t offset, struct pool *pool,
                          Enad__V1__ListNodeAttributesResponse *response)
{
    g_autoptr(Rows) rows = SQL_QUERY(
        &writer->sql,
        "SELECT name, node, value FROM node_attributes ORDER BY name, node LIMIT -1 OFFSET ?",
        SQL_INT(offset));
    response->attributes = POOL_ARRAY(pool, Enad__V1__NodeAttribute *, MAX_PAGE_SIZE);
    while (sql_next(&writer->sql, rows)) {
        if (response->n_attributes == MAX_PAGE_SIZE) {
            response->next_page_token = pool_printf(pool, "%" PRIu64, offset + MAX_PAGE_SIZE);
            return;
        }
        Enad__V1__NodeAttribute *attribute = NEW_MESSAGE(pool, NodeAttribute, node_attribute);
        attribute->name = pool_strdup(pool, sql_text(rows, 0));
        attribute->node = pool_strdup(pool, sql_text(rows, 1));
        attribute->value = sqlite3_column_double(rows, 2);
        response->attributes[response->n_attributes++] = attribute;
    }
}
