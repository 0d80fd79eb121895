#include "daemon/writer/site/node_attributes.h"

#include <inttypes.h>

#include "proto/contract.h"
#include "storage/checksum.h"
#include "storage/site_tables.h"

enum {
    MAX_ATTRIBUTES = 1000000
};

static int highest_first(const void *left, const void *right)
{
    double a = ((const struct attribute *)left)->value;
    double b = ((const struct attribute *)right)->value;
    return (a < b) - (a > b);
}

/* Returns their checksum. */
static uint64_t load_all(struct writer *writer)
{
    GHashTable *attributes = attributes_new();
    g_autoptr(Rows) rows = attribute_table_rows(&writer->sql, 0);
    for (Enad__V1__NodeAttribute row; attribute_table_next(&writer->sql, rows, &row);) {
        GArray *entries = g_hash_table_lookup(attributes, row.name);
        if (!entries)
            g_hash_table_insert(attributes, g_strdup(row.name),
                                entries = g_array_new(false, false, sizeof(struct attribute)));
        struct attribute entry = {catalog_find(writer->working.catalog, TABLE_NODES, row.node),
                                  row.value};
        g_array_append_val(entries, entry);
    }
    uint64_t total = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, attributes);
    for (void *name, *value; g_hash_table_iter_next(&iterator, &name, &value);) {
        GArray *entries = value;
        g_array_sort(entries, highest_first);
        uint64_t sum = 0;
        FOR_EACH_ELEMENT (struct attribute, entry, entries)
            sum += checksum(&entry->value, sizeof(entry->value), entry->node);
        total += checksum(name, strlen(name), sum);
    }
    g_hash_table_unref(writer->working.site.attributes);
    writer->working.site.attributes = attributes;
    return total;
}

void node_attributes_load(struct writer *writer)
{
    if (load_all(writer) != site_table_get(&writer->sql, COUNTER_ATTRIBUTES_CHECKSUM))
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
        if (attribute_table_delete(&writer->sql, &named))
            writer_announce(writer, (struct edit){EDIT_REMOVE_ATTRIBUTE, .attribute = &named});
    }
}

static void write_rows(struct writer *writer, const Enad__V1__SetNodeAttributesRequest *request)
{
    g_autoptr(GHashTable) synonyms = list_synonyms(&writer->working);
    for (size_t i = 0; i < request->n_remove; i++)
        delete_under_any_name(writer, synonyms, request->remove[i]);
    for (size_t i = 0; i < request->n_set; i++) {
        delete_under_any_name(writer, synonyms, request->set[i]);
        attribute_table_write(&writer->sql, request->set[i]);
        writer_announce(writer, (struct edit){EDIT_SET_ATTRIBUTE, .attribute = request->set[i]});
    }
}

void node_attributes_note_change(struct writer *writer)
{
    site_table_set(&writer->sql, COUNTER_ATTRIBUTES_CHECKSUM, load_all(writer));
    writer->working.version.number++;
}

bool node_attributes_put(struct writer *writer, const Enad__V1__NodeAttribute *attribute,
                         bool removed, int64_t *count, GError **error)
{
    if (*count < 0)
        *count = attribute_table_count(&writer->sql);
    *count -= attribute_table_delete(&writer->sql, attribute);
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
    attribute_table_write(&writer->sql, attribute);
    ++*count;
    return true;
}

bool node_attributes_set(struct writer *writer, const Enad__V1__SetNodeAttributesRequest *request,
                         GError **error)
{
    struct sql *sql = &writer->sql;
    struct catalog *catalog = writer->working.catalog;
    struct catalog_sizes before = catalog_sizes(catalog);
    sql_begin_part(sql);
    write_rows(writer, request);
    for (size_t i = 0; i < request->n_set; i++)
        catalog_add_name(catalog, TABLE_NODES, request->set[i]->node);
    bool fits =
        check_count("attributes", (size_t)attribute_table_count(sql), MAX_ATTRIBUTES, error) &&
        catalog_check_limits(catalog, error);
    sql_end_part(sql, fits);
    if (fits)
        node_attributes_note_change(writer);
    else
        catalog_truncate(catalog, before);
    return fits;
}

void node_attributes_list(struct writer *writer, uint64_t offset, struct pool *pool,
                          Enad__V1__ListNodeAttributesResponse *response)
{
    g_autoptr(Rows) rows = attribute_table_rows(&writer->sql, offset);
    response->attributes = POOL_ARRAY(pool, Enad__V1__NodeAttribute *, MAX_PAGE_SIZE);
    for (Enad__V1__NodeAttribute row; attribute_table_next(&writer->sql, rows, &row);) {
        if (response->n_attributes == MAX_PAGE_SIZE) {
            response->next_page_token = pool_printf(pool, "%" PRIu64, offset + MAX_PAGE_SIZE);
            return;
        }
        response->attributes[response->n_attributes++] = pool_copy(pool, &row.base);
    }
}
