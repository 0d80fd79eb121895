#include "daemon/writer/site/node_attributes.h"

#include <inttypes.h>

#include "daemon/base/hash.h"
#include "daemon/site/places.h"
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

/* From the present key of each place that has had others to all that it has had before. */
static GHashTable *index_former_keys(const struct working_copy *working)
{
    GHashTable *formers =
        g_hash_table_new_full(hash_text, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    uint32_t count = catalog_sizes(working->catalog).of[TABLE_NODES];
    for (uint32_t node = 1; node < count; node++) {
        char *key = catalog_name(working->catalog, TABLE_NODES, node);
        char *present = places_present_key(&working->site, working->catalog, key);
        if (g_str_equal(key, present))
            continue;
        if (!g_hash_table_contains(formers, present))
            g_hash_table_insert(formers, present, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(formers, present), key);
    }
    return formers;
}

struct keys {
    GHashTable *synonyms;
    GHashTable *formers;
};

static void delete_row(struct writer *writer, Enad__V1__NodeAttribute row, char *key)
{
    row.node = key;
    if (attribute_table_delete(&writer->sql, &row))
        writer_announce(writer, (struct edit){EDIT_REMOVE_ATTRIBUTE, .attribute = &row});
}

/* A value goes to each node that renamings have joined, so that it holds if they are undone. */
static void put_for_place(struct writer *writer, struct keys keys, Enad__V1__NodeAttribute row,
                          bool removes)
{
    const struct working_copy *working = &writer->working;
    void *place =
        places_present_key(&working->site, working->catalog, places_key(&working->site, row.node));
    const GPtrArray *joined = g_hash_table_lookup(keys.synonyms, place);
    const GPtrArray alone = {&place, 1};
    joined = joined ? joined : &alone;
    for (uint32_t i = 0; i < joined->len; i++) {
        row.node = joined->pdata[i];
        const GPtrArray *formers = g_hash_table_lookup(keys.formers, row.node);
        for (uint32_t former = 0; formers && former < formers->len; former++)
            delete_row(writer, row, formers->pdata[former]);
        delete_row(writer, row, row.node);
        if (removes)
            continue;
        attribute_table_write(&writer->sql, &row);
        catalog_add_name(working->catalog, TABLE_NODES, row.node);
        writer_announce(writer, (struct edit){EDIT_SET_ATTRIBUTE, .attribute = &row});
    }
}

static void write_rows(struct writer *writer, const Enad__V1__SetNodeAttributesRequest *request)
{
    const struct working_copy *working = &writer->working;
    g_autoptr(GHashTable) synonyms = places_index_synonyms(&working->site, working->catalog);
    g_autoptr(GHashTable) formers = index_former_keys(working);
    for (size_t i = 0; i < request->n_remove; i++)
        put_for_place(writer, (struct keys){synonyms, formers}, *request->remove[i], true);
    for (size_t i = 0; i < request->n_set; i++)
        put_for_place(writer, (struct keys){synonyms, formers}, *request->set[i], false);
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

/* Gives the row its node's present name. Returns false if the place has it under its new name. */
static bool restate(struct writer *writer, GHashTable *synonyms, Enad__V1__NodeAttribute *row)
{
    row->node = places_present_key(&writer->working.site, writer->working.catalog, row->node);
    const GPtrArray *joined = g_hash_table_lookup(synonyms, row->node);
    Enad__V1__NodeAttribute renamed = *row;
    renamed.node = joined ? joined->pdata[0] : row->node;
    bool is_copy =
        !g_str_equal(renamed.node, row->node) && attribute_table_has(&writer->sql, &renamed);
    row->node = key_name(row->node);
    return !is_copy;
}

void node_attributes_list(struct writer *writer, uint64_t offset, struct pool *pool,
                          Enad__V1__ListNodeAttributesResponse *response)
{
    g_autoptr(GHashTable) synonyms =
        places_index_synonyms(&writer->working.site, writer->working.catalog);
    g_autoptr(Rows) rows = attribute_table_rows(&writer->sql, offset);
    response->attributes = POOL_ARRAY(pool, Enad__V1__NodeAttribute *, MAX_PAGE_SIZE);
    for (Enad__V1__NodeAttribute row; attribute_table_next(&writer->sql, rows, &row); offset++) {
        if (response->n_attributes == MAX_PAGE_SIZE) {
            response->next_page_token = pool_printf(pool, "%" PRIu64, offset);
            return;
        }
        if (restate(writer, synonyms, &row))
            response->attributes[response->n_attributes++] = pool_copy(pool, &row.base);
    }
}
