#include "storage/site_tables.h"

#include "storage/blobs.h"

#define COUNTER(column)                                                                            \
    {                                                                                              \
        "SELECT " column " FROM site", "UPDATE site SET " column " = ?"                            \
    }

static const struct {
    const char *select;
    const char *update;
} COUNTERS[] = {
    [COUNTER_VERSION] = COUNTER("version"),
    [COUNTER_IMPRINTS] = COUNTER("imprints"),
    [COUNTER_EPISODES] = COUNTER("episodes"),
    [COUNTER_KEY_SEED] = COUNTER("key_seed"),
    [COUNTER_DECISION_BYTES] = COUNTER("decision_bytes"),
    [COUNTER_CATALOG_CHECKSUM] = COUNTER("catalog_checksum"),
    [COUNTER_ALIASES_CHECKSUM] = COUNTER("aliases_checksum"),
    [COUNTER_ATTRIBUTES_CHECKSUM] = COUNTER("attributes_checksum"),
    [COUNTER_CLOCK] = COUNTER("clock_us"),
    [COUNTER_ON_TIME_BALANCE] = COUNTER("on_time_balance"),
    [COUNTER_ON_TIME_SINCE] = COUNTER("on_time_since_us"),
};

uint64_t site_table_get(struct sql *sql, enum counter counter)
{
    g_autoptr(Rows) rows = sql_query(sql, COUNTERS[counter].select, &(struct sql_value){0});
    if (sql_next(sql, rows))
        return sql_unsigned(rows, 0);
    sql_damaged(sql, "the site table is empty");
    return 0;
}

void site_table_set(struct sql *sql, enum counter counter, uint64_t value)
{
    sql_run(sql,
            sql_query(sql, COUNTERS[counter].update, (struct sql_value[]){SQL_INT(value), {0}}));
}

void site_table_add(struct sql *sql, enum counter counter, uint64_t amount)
{
    if (amount)
        site_table_set(sql, counter, site_table_get(sql, counter) + amount);
}

char *site_table_name(struct sql *sql)
{
    g_autoptr(Rows) rows = SQL_QUERY(sql, "SELECT name FROM site WHERE name IS NOT NULL");
    return sql_next(sql, rows) ? g_strdup(sql_text(rows, 0)) : NULL;
}

void site_table_set_name(struct sql *sql, const char *name)
{
    SQL_RUN(sql, "UPDATE site SET name = ?", SQL_TEXT(name));
}

void *document_table_read(struct sql *sql, const ProtobufCMessageDescriptor *type,
                          ProtobufCAllocator *allocator)
{
    g_autoptr(Rows) rows = SQL_QUERY(sql, "SELECT message, checksum FROM documents WHERE type = ?",
                                     SQL_TEXT(type->name));
    return sql_next(sql, rows) ? blob_decode(sql, rows, 0, type, allocator) : NULL;
}

void document_table_write(struct sql *sql, const ProtobufCMessage *message)
{
    g_auto(Blob) blob = blob_encode(message);
    SQL_RUN(sql, "INSERT OR REPLACE INTO documents VALUES (?, ?, ?)",
            SQL_TEXT(message->descriptor->name), SQL_CHECKED(blob));
}

void document_table_delete(struct sql *sql, const ProtobufCMessageDescriptor *type)
{
    SQL_RUN(sql, "DELETE FROM documents WHERE type = ?", SQL_TEXT(type->name));
}

Rows *alias_table_rows(struct sql *sql)
{
    return SQL_QUERY(sql, "SELECT node, new_node FROM aliases");
}

bool alias_table_next(struct sql *sql, Rows *rows, struct alias_record *alias)
{
    if (!sql_next(sql, rows))
        return false;
    *alias = (struct alias_record){sql_id(rows, 0), sql_id(rows, 1)};
    return true;
}

void alias_table_insert(struct sql *sql, struct alias_record alias)
{
    SQL_RUN(sql, "INSERT INTO aliases VALUES (?, ?)", SQL_INT(alias.node), SQL_INT(alias.new_node));
}

bool alias_table_delete(struct sql *sql, uint32_t node)
{
    return SQL_RUN(sql, "DELETE FROM aliases WHERE node = ? RETURNING 1", SQL_INT(node));
}

void alias_table_delete_all(struct sql *sql)
{
    SQL_RUN(sql, "DELETE FROM aliases");
}

Rows *attribute_table_rows(struct sql *sql, uint64_t offset)
{
    return SQL_QUERY(
        sql, "SELECT name, node, value FROM node_attributes ORDER BY name, node LIMIT -1 OFFSET ?",
        SQL_INT(offset));
}

bool attribute_table_next(struct sql *sql, Rows *rows, Enad__V1__NodeAttribute *attribute)
{
    if (!sql_next(sql, rows))
        return false;
    enad__v1__node_attribute__init(attribute);
    attribute->name = sql_text(rows, 0);
    attribute->node = sql_text(rows, 1);
    attribute->value = sqlite3_column_double(rows, 2);
    return true;
}

void attribute_table_write(struct sql *sql, const Enad__V1__NodeAttribute *attribute)
{
    SQL_RUN(sql, "INSERT OR REPLACE INTO node_attributes VALUES (?, ?, ?)",
            SQL_TEXT(attribute->name), SQL_TEXT(attribute->node), SQL_REAL(attribute->value));
}

bool attribute_table_delete(struct sql *sql, const Enad__V1__NodeAttribute *attribute)
{
    return SQL_RUN(sql, "DELETE FROM node_attributes WHERE name = ? AND node = ? RETURNING 1",
                   SQL_TEXT(attribute->name), SQL_TEXT(attribute->node));
}

bool attribute_table_has(struct sql *sql, const Enad__V1__NodeAttribute *attribute)
{
    g_autoptr(Rows) rows =
        SQL_QUERY(sql, "SELECT value FROM node_attributes WHERE name = ? AND node = ?",
                  SQL_TEXT(attribute->name), SQL_TEXT(attribute->node));
    return sql_next(sql, rows) && sqlite3_column_double(rows, 0) == attribute->value;
}

int64_t attribute_table_count(struct sql *sql)
{
    return SQL_RUN(sql, "SELECT count(*) FROM node_attributes");
}
