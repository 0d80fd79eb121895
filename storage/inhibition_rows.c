#include "storage/inhibition_rows.h"

#include <time.h>

#include "storage/checksum.h"
#include "storage/documents.h"

#define SELECT_INHIBITIONS                                                                         \
    "SELECT row, coalesce(first_row, row), ttl_us, deadline_us, boot, record, checksum "           \
    "FROM inhibitions "

int64_t time_since_boot(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec * G_USEC_PER_SEC + now.tv_nsec / 1000;
}

/* Where the kernel does not say which boot this is, every start counts as a new one. */
static char *read_boot_id(void)
{
    char *id;
    return g_file_get_contents("/proc/sys/kernel/random/boot_id", &id, NULL, NULL)
               ? g_strchomp(id)
               : g_uuid_string_random();
}

static struct inhibition *parse_row(struct database *database, Rows *rows)
{
    static const Enad__V1__Inhibition MALFORMED = ENAD__V1__INHIBITION__INIT;
    struct pool scratch = {0};
    const Enad__V1__Inhibition *record =
        column_message(&database->sql, rows, 5, &enad__v1__inhibition__descriptor, &scratch);
    struct inhibition *inhibition = inhibition_new(record ? record : &MALFORMED);
    pool_clear(&scratch);
    inhibition->row = sqlite3_column_int64(rows, 0);
    inhibition->first_row = sqlite3_column_int64(rows, 1);
    inhibition->ttl_us = sqlite3_column_int64(rows, 2);
    inhibition->deadline_us = sqlite3_column_int64(rows, 3);
    inhibition->stale = inhibition->ttl_us && !g_str_equal(sql_text(rows, 4), database->boot_id);
    if (inhibition->stale)
        inhibition->deadline_us =
            time_since_boot() +
            CLAMP(inhibition->record->expires_us - g_get_real_time(), 0, inhibition->ttl_us);
    return inhibition;
}

void inhibition_rows_load(struct database *database)
{
    database->boot_id = read_boot_id();
    database->last_inhibition_row =
        SQL_RUN(&database->sql, "SELECT seq FROM sqlite_sequence WHERE name = 'inhibitions'");
    g_autoptr(Rows) rows =
        SQL_QUERY(&database->sql, SELECT_INHIBITIONS "WHERE ended_version IS NULL ORDER BY 2");
    while (sql_next(&database->sql, rows))
        g_ptr_array_add(database->head.inhibitions, parse_row(database, rows));
}

struct closures *inhibition_rows_read(struct database *database, const int64_t *rows, size_t count)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)inhibition_unref);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(Rows) row =
            SQL_QUERY(&database->sql, SELECT_INHIBITIONS "WHERE row = ?", SQL_INT(rows[i]));
        if (sql_next(&database->sql, row))
            g_ptr_array_add(found, parse_row(database, row));
        else
            sql_damaged(&database->sql, "an inhibition is missing");
    }
    return closures_new(found, database->head.catalog);
}

/* Returns whether the row was missing. */
static bool insert(struct database *database, const struct inhibition *inhibition)
{
    const Enad__V1__Inhibition *record = inhibition->record;
    struct pool scratch = {0};
    ProtobufCBinaryData bytes = pool_pack(&scratch, &record->base);
    SQL_RUN(&database->sql,
            "INSERT OR IGNORE INTO inhibitions VALUES (?1, nullif(?2, ?1), ?, ?, ?, ?, ?, ?, ?, ?, "
            "?, ?, NULL, NULL)",
            SQL_INT(inhibition->row), SQL_INT(inhibition->first_row), SQL_INT(record->id),
            SQL_TEXT(record->node), SQL_TEXT(record->reason), SQL_INT(record->created_us),
            SQL_NONZERO(record->expires_us), SQL_BLOB(bytes.data, bytes.len),
            SQL_INT(checksum(bytes.data, bytes.len, 0)), SQL_NONZERO(inhibition->ttl_us),
            SQL_NONZERO(inhibition->deadline_us), SQL_TEXT(database->boot_id));
    pool_clear(&scratch);
    return sqlite3_changes(database->sql.connection) > 0;
}

void inhibition_rows_add(struct database *database, struct inhibition *inhibition)
{
    inhibition->row = ++database->last_inhibition_row;
    if (!inhibition->first_row)
        inhibition->first_row = inhibition->row;
    if (database->diskless && !database->first_diskless_row)
        database->first_diskless_row = inhibition->row;
    if (database->diskless)
        database->last_diskless_row = inhibition->row;
    insert(database, inhibition);
}

void inhibition_rows_end(struct database *database, int64_t row, uint64_t version)
{
    SQL_RUN(&database->sql, "UPDATE inhibitions SET ended_version = ?, ended_us = ? WHERE row = ?",
            SQL_INT(version), SQL_INT(g_get_real_time()), SQL_INT(row));
}

static bool may_be_missing(const struct database *database, const struct inhibition *inhibition)
{
    return inhibition->row >= database->first_diskless_row &&
           inhibition->row <= database->last_diskless_row;
}

void inhibition_rows_catch_up(struct database *database)
{
    struct sql *sql = &database->sql;
    const GPtrArray *in_force = database->head.inhibitions;
    g_autoptr(GHashTable) rows_in_force = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t i = 0; i < in_force->len; i++) {
        struct inhibition *inhibition = in_force->pdata[i];
        g_hash_table_add(rows_in_force, &inhibition->row);
        if (may_be_missing(database, inhibition))
            insert(database, inhibition);
    }
    g_autoptr(Rows) rows =
        SQL_QUERY(sql, "SELECT row FROM inhibitions WHERE ended_version IS NULL");
    while (sql_next(sql, rows)) {
        int64_t row = sqlite3_column_int64(rows, 0);
        if (!g_hash_table_contains(rows_in_force, &row))
            inhibition_rows_end(database, row, database->head.version.number);
    }
    SQL_RUN(sql, "UPDATE site SET version = ?", SQL_INT(database->head.version.number));
}

void inhibition_rows_add_missing(struct database *database, const struct closures *closures)
{
    for (uint32_t i = 0; i < closures->count; i++) {
        const struct inhibition *inhibition = closures->at[i].inhibition;
        if (may_be_missing(database, inhibition) && insert(database, inhibition))
            inhibition_rows_end(database, inhibition->row, database->head.version.number);
    }
}

void inhibition_rows_prune(struct database *database, uint64_t version)
{
    /* The day's grace covers decisions that are still on their way to the log. */
    SQL_RUN(&database->sql, "DELETE FROM inhibitions WHERE ended_version <= ? AND ended_us < ?",
            SQL_INT(version), SQL_INT(g_get_real_time() - G_TIME_SPAN_DAY));
}
