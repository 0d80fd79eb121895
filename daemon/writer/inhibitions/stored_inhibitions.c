#include "daemon/writer/inhibitions/stored_inhibitions.h"

#include <time.h>

#include "daemon/writer/documents.h"
#include "storage/checksum.h"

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

static struct inhibition *parse_row(struct writer *writer, Rows *rows)
{
    static const Enad__V1__Inhibition MALFORMED = ENAD__V1__INHIBITION__INIT;
    struct pool scratch = {0};
    const Enad__V1__Inhibition *record =
        column_message(&writer->sql, rows, 5, &enad__v1__inhibition__descriptor, &scratch);
    struct inhibition *inhibition = inhibition_new(record ? record : &MALFORMED);
    pool_clear(&scratch);
    inhibition->row = sqlite3_column_int64(rows, 0);
    inhibition->first_row = sqlite3_column_int64(rows, 1);
    inhibition->ttl_us = sqlite3_column_int64(rows, 2);
    inhibition->deadline_us = sqlite3_column_int64(rows, 3);
    inhibition->stale = inhibition->ttl_us && !g_str_equal(sql_text(rows, 4), writer->boot_id);
    if (inhibition->stale)
        inhibition->deadline_us =
            time_since_boot() +
            CLAMP(inhibition->record->expires_us - g_get_real_time(), 0, inhibition->ttl_us);
    return inhibition;
}

void stored_inhibitions_load(struct writer *writer)
{
    writer->boot_id = read_boot_id();
    writer->last_inhibition_row =
        SQL_RUN(&writer->sql, "SELECT seq FROM sqlite_sequence WHERE name = 'inhibitions'");
    g_autoptr(Rows) rows =
        SQL_QUERY(&writer->sql, SELECT_INHIBITIONS "WHERE ended_version IS NULL ORDER BY 2");
    while (sql_next(&writer->sql, rows))
        g_ptr_array_add(writer->working.inhibitions, parse_row(writer, rows));
}

struct closures *stored_inhibitions_read(struct writer *writer, const int64_t *rows, size_t count)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)inhibition_unref);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(Rows) row =
            SQL_QUERY(&writer->sql, SELECT_INHIBITIONS "WHERE row = ?", SQL_INT(rows[i]));
        if (sql_next(&writer->sql, row))
            g_ptr_array_add(found, parse_row(writer, row));
        else
            sql_damaged(&writer->sql, "an inhibition is missing");
    }
    return closures_new(found, writer->working.catalog);
}

/* Returns whether the row was missing. */
static bool insert(struct writer *writer, const struct inhibition *inhibition)
{
    const Enad__V1__Inhibition *record = inhibition->record;
    struct pool scratch = {0};
    ProtobufCBinaryData bytes = pool_pack(&scratch, &record->base);
    SQL_RUN(&writer->sql,
            "INSERT OR IGNORE INTO inhibitions VALUES (?1, nullif(?2, ?1), ?, ?, ?, ?, ?, ?, ?, ?, "
            "?, ?, NULL, NULL)",
            SQL_INT(inhibition->row), SQL_INT(inhibition->first_row), SQL_INT(record->id),
            SQL_TEXT(record->node), SQL_TEXT(record->reason), SQL_INT(record->created_us),
            SQL_NONZERO(record->expires_us), SQL_BLOB(bytes.data, bytes.len),
            SQL_INT(checksum(bytes.data, bytes.len, 0)), SQL_NONZERO(inhibition->ttl_us),
            SQL_NONZERO(inhibition->deadline_us), SQL_TEXT(writer->boot_id));
    pool_clear(&scratch);
    return sqlite3_changes(writer->sql.connection) > 0;
}

void stored_inhibitions_add(struct writer *writer, struct inhibition *inhibition)
{
    inhibition->row = ++writer->last_inhibition_row;
    if (!inhibition->first_row)
        inhibition->first_row = inhibition->row;
    if (writer->diskless && !writer->first_diskless_row)
        writer->first_diskless_row = inhibition->row;
    if (writer->diskless)
        writer->last_diskless_row = inhibition->row;
    insert(writer, inhibition);
}

void stored_inhibitions_end(struct writer *writer, int64_t row, uint64_t version)
{
    SQL_RUN(&writer->sql, "UPDATE inhibitions SET ended_version = ?, ended_us = ? WHERE row = ?",
            SQL_INT(version), SQL_INT(g_get_real_time()), SQL_INT(row));
}

static bool may_be_missing(const struct writer *writer, const struct inhibition *inhibition)
{
    return inhibition->row >= writer->first_diskless_row &&
           inhibition->row <= writer->last_diskless_row;
}

void stored_inhibitions_catch_up(struct writer *writer)
{
    struct sql *sql = &writer->sql;
    const GPtrArray *in_force = writer->working.inhibitions;
    g_autoptr(GHashTable) rows_in_force = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t i = 0; i < in_force->len; i++) {
        struct inhibition *inhibition = in_force->pdata[i];
        g_hash_table_add(rows_in_force, &inhibition->row);
        if (may_be_missing(writer, inhibition))
            insert(writer, inhibition);
    }
    g_autoptr(Rows) rows =
        SQL_QUERY(sql, "SELECT row FROM inhibitions WHERE ended_version IS NULL");
    while (sql_next(sql, rows)) {
        int64_t row = sqlite3_column_int64(rows, 0);
        if (!g_hash_table_contains(rows_in_force, &row))
            stored_inhibitions_end(writer, row, writer->working.version.number);
    }
    SQL_RUN(sql, "UPDATE site SET version = ?", SQL_INT(writer->working.version.number));
}

void stored_inhibitions_add_missing(struct writer *writer, const struct closures *closures)
{
    for (uint32_t i = 0; i < closures->count; i++) {
        const struct inhibition *inhibition = closures->at[i].inhibition;
        if (may_be_missing(writer, inhibition) && insert(writer, inhibition))
            stored_inhibitions_end(writer, inhibition->row, writer->working.version.number);
    }
}

void stored_inhibitions_prune(struct writer *writer, uint64_t version)
{
    /* The day's grace covers decisions that are still on their way to the log. */
    SQL_RUN(&writer->sql, "DELETE FROM inhibitions WHERE ended_version <= ? AND ended_us < ?",
            SQL_INT(version), SQL_INT(g_get_real_time() - G_TIME_SPAN_DAY));
}
