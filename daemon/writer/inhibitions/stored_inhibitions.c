#include "daemon/writer/inhibitions/stored_inhibitions.h"

#include <time.h>

#include "daemon/base/global_id.h"
#include "storage/inhibition_table.h"
#include "storage/site_tables.h"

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

/* The date may be wrong. Whoever keeps renewing an inhibition could not do so during the reboot,
 * and gets time to. */
static int64_t time_left_after_reboot(const struct inhibition *inhibition)
{
    int64_t least_us = inhibition->record->renewed ? G_TIME_SPAN_HOUR : 0;
    return MIN(MAX(inhibition->record->expires_us - g_get_real_time(), least_us),
               inhibition->ttl_us);
}

/* NULL at the end. */
static struct inhibition *read_next(struct writer *writer, Rows *rows)
{
    struct pool scratch = {0};
    struct inhibition_record row;
    bool found = inhibition_table_next(&writer->sql, rows, pool_allocator(&scratch), &row);
    struct inhibition *inhibition = found ? inhibition_new(row.inhibition) : NULL;
    pool_clear(&scratch);
    if (!found)
        return NULL;
    inhibition->row = row.row;
    inhibition->first_row = row.first_row;
    inhibition->ttl_us = row.ttl_us;
    inhibition->deadline_us = row.deadline_us;
    inhibition->stale = row.ttl_us && !g_str_equal(row.boot, writer->inhibitions->boot_id);
    if (inhibition->stale)
        inhibition->deadline_us = time_since_boot() + time_left_after_reboot(inhibition);
    return inhibition;
}

void stored_inhibitions_load(struct writer *writer)
{
    writer->inhibitions = g_new(struct inhibitions, 1);
    *writer->inhibitions = (struct inhibitions){
        .next_id = global_id_draw(),
        .last_row = inhibition_table_last_row(&writer->sql),
        .boot_id = read_boot_id(),
    };
    g_autoptr(Rows) rows = inhibition_table_rows_in_force(&writer->sql);
    for (struct inhibition *inhibition; (inhibition = read_next(writer, rows));)
        g_ptr_array_add(writer->working.inhibitions, inhibition);
}

void stored_inhibitions_free(struct inhibitions *inhibitions)
{
    g_free(inhibitions->boot_id);
    g_free(inhibitions);
}

struct closures *stored_inhibitions_read(struct writer *writer, struct number_list rows)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)inhibition_unref);
    for (uint32_t i = 0; i < rows.count; i++) {
        g_autoptr(Rows) row = inhibition_table_row(&writer->sql, rows.at[i]);
        struct inhibition *inhibition = read_next(writer, row);
        if (inhibition)
            g_ptr_array_add(found, inhibition);
        else
            sql_damaged(&writer->sql, "an inhibition is missing");
    }
    return closures_new(found, &writer->working.site, writer->working.catalog);
}

/* Returns whether the row was missing. */
static bool insert(struct writer *writer, const struct inhibition *inhibition)
{
    struct inhibition_record row = {
        inhibition->row,         inhibition->first_row,        inhibition->ttl_us,
        inhibition->deadline_us, writer->inhibitions->boot_id, inhibition->record};
    return inhibition_table_insert(&writer->sql, &row);
}

void stored_inhibitions_add(struct writer *writer, struct inhibition *inhibition)
{
    inhibition->row = ++writer->inhibitions->last_row;
    if (!inhibition->first_row)
        inhibition->first_row = inhibition->row;
    if (writer->transaction.diskless && !writer->inhibitions->first_diskless_row)
        writer->inhibitions->first_diskless_row = inhibition->row;
    if (writer->transaction.diskless)
        writer->inhibitions->last_diskless_row = inhibition->row;
    insert(writer, inhibition);
}

void stored_inhibitions_end(struct writer *writer, int64_t row, uint64_t version)
{
    inhibition_table_end(&writer->sql, row, version, g_get_real_time());
}

static bool may_be_missing(const struct writer *writer, const struct inhibition *inhibition)
{
    return inhibition->row >= writer->inhibitions->first_diskless_row &&
           inhibition->row <= writer->inhibitions->last_diskless_row;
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
    g_autoptr(GArray) stored = g_array_new(false, false, sizeof(int64_t));
    inhibition_table_list_in_force(sql, stored);
    FOR_EACH_ELEMENT (int64_t, row, stored)
        if (!g_hash_table_contains(rows_in_force, row))
            stored_inhibitions_end(writer, *row, writer->working.version.number);
    site_table_set(sql, COUNTER_VERSION, writer->working.version.number);
}

void stored_inhibitions_add_missing(struct writer *writer, const struct closures *closures)
{
    for (uint32_t i = 0; i < closures->count; i++) {
        struct inhibition *inhibition = closures->at[i].inhibition;
        if (!inhibition->row)
            inhibition->row = inhibition->first_row = ++writer->inhibitions->last_row;
        if ((inhibition->is_early || may_be_missing(writer, inhibition)) &&
            insert(writer, inhibition))
            stored_inhibitions_end(writer, inhibition->row, writer->working.version.number);
    }
}

void stored_inhibitions_prune(struct writer *writer, uint64_t version)
{
    /* The day's grace covers decisions that are still on their way to the log. */
    inhibition_table_prune(&writer->sql, version, g_get_real_time() - G_TIME_SPAN_DAY);
}
