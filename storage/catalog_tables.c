#include "storage/catalog_tables.h"

#include <math.h>

#include "storage/checksum.h"

#define NAMES(table, salt)                                                                         \
    {                                                                                              \
        "SELECT id, name, NULL, 0, 0, 0, 0 FROM " table " ORDER BY id",                            \
            "INSERT INTO " table " VALUES (?1, ?2)", "DELETE FROM " table " WHERE id = ?", salt    \
    }

/* Columns and parameters are in the order of the record's fields. */
static const struct {
    const char *select;
    const char *insert;
    const char *erase;
    uint64_t checksum_salt;
} TABLES[CATALOG_TABLE_COUNT] = {
    [CATALOG_NODES] = NAMES("nodes", 0),
    [CATALOG_ACTION_NAMES] = NAMES("action_names", 1),
    [CATALOG_TAGS] = NAMES("tags", 2),
    [CATALOG_ANNOTATIONS] = {"SELECT id, NULL, tags, rating, 0, 0, 0 FROM annotations ORDER BY id",
                             "INSERT INTO annotations VALUES (?1, ?3, ?4)",
                             "DELETE FROM annotations WHERE id = ?", 3},
    [CATALOG_CODES] = {"SELECT id, NULL, bits, 0, node, 0, 0 FROM codes ORDER BY id",
                       "INSERT INTO codes VALUES (?1, ?5, ?3)", "DELETE FROM codes WHERE id = ?",
                       5},
    [CATALOG_MOVES] = {"SELECT id, NULL, NULL, 0, node, action, outcome FROM moves ORDER BY id",
                       "INSERT INTO moves VALUES (?1, ?5, ?6, ?7)",
                       "DELETE FROM moves WHERE id = ?", 8},
};

Rows *catalog_table_rows(struct sql *sql, enum catalog_table table)
{
    return sql_query(sql, TABLES[table].select, &(struct sql_value){0});
}

bool catalog_table_next(struct sql *sql, Rows *rows, ProtobufCAllocator *allocator,
                        struct catalog_record *record)
{
    if (!sql_next(sql, rows))
        return false;
    *record = (struct catalog_record){
        .id = sql_id(rows, 0),
        .name = sql_text(rows, 1),
        .rating =
            sqlite3_column_type(rows, 3) == SQLITE_NULL ? NAN : sqlite3_column_double(rows, 3),
        .node = sql_id(rows, 4),
        .action_name = sql_id(rows, 5),
        .outcome = sql_id(rows, 6),
    };
    if (!number_list_parse_ids(sql_text(rows, 2), allocator, &record->list))
        sql_damaged(sql, "an annotation or a code is malformed");
    return !sql->failure;
}

void catalog_table_insert(struct sql *sql, enum catalog_table table,
                          const struct catalog_record *record)
{
    struct sql_value values[] = {
        SQL_INT(record->id),          SQL_TEXT(record->name),
        SQL_IDS(record->list),        isnan(record->rating) ? SQL_NULL : SQL_REAL(record->rating),
        SQL_NONZERO(record->node),    SQL_NONZERO(record->action_name),
        SQL_NONZERO(record->outcome), {0}};
    sql_run(sql, sql_query(sql, TABLES[table].insert, values));
}

void catalog_table_delete(struct sql *sql, enum catalog_table table, uint32_t id)
{
    sql_run(sql, sql_query(sql, TABLES[table].erase, (struct sql_value[]){SQL_INT(id), {0}}));
}

uint64_t catalog_table_checksum(enum catalog_table table, const struct catalog_record *record)
{
    uint64_t seed = TABLES[table].checksum_salt << 32 | record->id;
    size_t list_bytes = record->list.count * sizeof(uint32_t);
    if (table == CATALOG_ANNOTATIONS) {
        /* SQLite keeps neither the bits of a NaN nor the sign of a zero. */
        double rating = isnan(record->rating) ? INFINITY : record->rating + 0.0;
        return checksum(record->list.at, list_bytes, checksum(&rating, sizeof(rating), seed));
    }
    if (table == CATALOG_CODES) {
        g_autoptr(GArray) words = g_array_new(false, false, sizeof(uint32_t));
        g_array_append_vals(words, (uint32_t[]){record->node, record->list.count}, 2);
        g_array_append_vals(words, record->list.at, record->list.count);
        return checksum(words->data, words->len * sizeof(uint32_t), seed);
    }
    uint32_t move[] = {record->node, record->action_name, record->outcome};
    return table == CATALOG_MOVES ? checksum(move, sizeof(move), seed)
                                  : checksum(record->name, strlen(record->name), seed);
}
