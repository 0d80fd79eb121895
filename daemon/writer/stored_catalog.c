#include "daemon/writer/stored_catalog.h"

#include "daemon/memory/codes.h"
#include "proto/contract.h"
#include "storage/catalog_tables.h"
#include "storage/site_tables.h"

static const enum table TABLES[CATALOG_TABLE_COUNT] = {
    [CATALOG_NODES] = TABLE_NODES, [CATALOG_ACTION_NAMES] = TABLE_LABELS,
    [CATALOG_TAGS] = TABLE_TAGS,   [CATALOG_ANNOTATIONS] = TABLE_ANNOTATIONS,
    [CATALOG_CODES] = TABLE_CODES, [CATALOG_MOVES] = TABLE_MOVES,
};

static struct catalog_record describe(const struct catalog *catalog, enum table table, uint32_t id)
{
    if (table < NAME_TABLE_COUNT)
        return (struct catalog_record){id, .name = catalog_name(catalog, table, id)};
    if (table == TABLE_ANNOTATIONS) {
        const struct annotation *entry = catalog_annotation(catalog, id);
        return (struct catalog_record){id, .list = {entry->tags, entry->tag_count},
                                       .rating = entry->rating};
    }
    if (table == TABLE_CODES) {
        const struct code *code = catalog_entry(catalog, table, id);
        return (struct catalog_record){id, .list = {code->bits, code->count}, .node = code->node};
    }
    struct move move = catalog_moves(catalog)[id];
    struct action action = catalog_actions(catalog)[move.action];
    return (struct catalog_record){id, .node = action.node, .action_name = action.label,
                                   .outcome = move.to};
}

/* Returns the entry's ID, or 0 if it is invalid. */
static uint32_t add(struct catalog *catalog, enum table table, const struct catalog_record *record)
{
    if (table < NAME_TABLE_COUNT)
        return check_name("", record->name, NULL) ? catalog_add_name(catalog, table, record->name)
                                                  : 0;
    struct catalog_sizes sizes = catalog_sizes(catalog);
    struct ids list = {record->list.at, record->list.count};
    if (table == TABLE_ANNOTATIONS)
        return ids_are_within(list, 1, sizes.of[TABLE_TAGS])
                   ? catalog_add_annotation(catalog, list, record->rating)
                   : 0;
    if (MAX(record->node, record->outcome) >= sizes.of[TABLE_NODES] ||
        record->action_name >= sizes.of[TABLE_LABELS])
        return 0;
    if (table == TABLE_MOVES)
        return catalog_add_move(catalog, record->node, record->action_name, record->outcome);
    if (list.count)
        code_register(catalog, record->node, list);
    return catalog_sizes(catalog).of[TABLE_CODES] - 1;
}

/* Codes leave no gaps. */
static bool skip_to(struct catalog *catalog, enum table table, uint32_t id)
{
    return table == TABLE_CODES ? id > 0 : catalog_skip_to(catalog, table, id);
}

void stored_catalog_load(struct sql *sql, struct catalog *catalog)
{
    uint64_t sum = 0;
    struct pool scratch = {0};
    for (int table = 0; table < CATALOG_TABLE_COUNT; table++) {
        g_autoptr(Rows) rows = catalog_table_rows(sql, table);
        for (struct catalog_record record;
             catalog_table_next(sql, rows, pool_allocator(&scratch), &record);
             pool_clear(&scratch)) {
            if (!skip_to(catalog, TABLES[table], record.id) ||
                add(catalog, TABLES[table], &record) != record.id)
                sql_damaged(sql, "a name, annotation or move is missing, repeated or invalid");
            sum += catalog_table_checksum(table, &record);
        }
    }
    pool_clear(&scratch);
    catalog_offer_vacancies(catalog);
    if (sum != site_table_get(sql, COUNTER_CATALOG_CHECKSUM))
        sql_damaged(sql, "the names, annotations, codes or moves fail their checksum");
}

/* Both return what the checksum gains. */
static uint64_t insert(struct sql *sql, const struct catalog *catalog, enum catalog_table table,
                       uint32_t id)
{
    struct catalog_record record = describe(catalog, TABLES[table], id);
    catalog_table_insert(sql, table, &record);
    return catalog_table_checksum(table, &record);
}

static uint64_t erase(struct sql *sql, const struct catalog *catalog, enum catalog_table table,
                      uint32_t id)
{
    struct catalog_record record = describe(catalog, TABLES[table], id);
    catalog_table_delete(sql, table, id);
    return -catalog_table_checksum(table, &record);
}

void stored_catalog_save(struct sql *sql, const struct catalog *catalog, struct catalog_sizes saved)
{
    struct catalog_sizes sizes = catalog_sizes(catalog);
    uint64_t sum = 0;
    for (int table = 0; table < CATALOG_TABLE_COUNT; table++) {
        for (uint32_t i = saved.reuses; i < sizes.reuses; i++)
            if (catalog_reuse(catalog, i).table == TABLES[table])
                sum += insert(sql, catalog, table, catalog_reuse(catalog, i).id);
        for (uint32_t id = saved.of[TABLES[table]]; id < sizes.of[TABLES[table]]; id++)
            sum += insert(sql, catalog, table, id);
    }
    site_table_add(sql, COUNTER_CATALOG_CHECKSUM, sum);
}

void stored_catalog_replace(struct sql *sql, const struct catalog *old, const struct catalog *rest)
{
    struct catalog_sizes sizes = catalog_sizes(old);
    uint32_t codes = catalog_count(rest, TABLE_CODES);
    bool codes_move = codes != catalog_count(old, TABLE_CODES);
    uint64_t sum = 0;
    for (int table = 0; table < CATALOG_TABLE_COUNT; table++)
        for (uint32_t id = 1; id < sizes.of[TABLES[table]]; id++)
            if (table == CATALOG_CODES ? codes_move
                                       : catalog_is_vacant(rest, TABLES[table], id) &&
                                             !catalog_is_vacant(old, TABLES[table], id))
                sum += erase(sql, old, table, id);
    for (uint32_t id = 1; codes_move && id <= codes; id++)
        sum += insert(sql, rest, CATALOG_CODES, id);
    site_table_add(sql, COUNTER_CATALOG_CHECKSUM, sum);
}
