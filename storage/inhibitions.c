#include "storage/inhibitions.h"

#include <inttypes.h>
#include <math.h>

#include "proto/contract.h"
#include "storage/documents.h"

#define SELECT_INHIBITIONS "SELECT record FROM inhibitions "

enum {
    MAX_INHIBITIONS = 10000
};

static Enad__V1__Inhibition *parse_row(struct sql *sql, Rows *rows)
{
    static const Enad__V1__Inhibition MALFORMED = ENAD__V1__INHIBITION__INIT;
    struct arena scratch = {0};
    const Enad__V1__Inhibition *record =
        column_message(sql, rows, 0, &enad__v1__inhibition__descriptor, &scratch);
    Enad__V1__Inhibition *copy = inhibition_copy(record ? record : &MALFORMED);
    arena_clear(&scratch);
    return copy;
}

/* Takes `inhibition` over. */
static void put_in_force(struct database *database, Enad__V1__Inhibition *inhibition)
{
    g_ptr_array_add(database->head.inhibitions, inhibition);
    g_clear_pointer(&database->head.closures, closures_unref);
    if (!inhibition->expires_us)
        return;
    /* A clock that has gone back must not make it last longer than it was meant to. */
    int64_t left_us = inhibition->expires_us - MAX(g_get_real_time(), inhibition->created_us);
    int64_t deadline = g_get_monotonic_time() + MAX(left_us, 0);
    g_hash_table_insert(database->deadlines, GSIZE_TO_POINTER(inhibition->id),
                        GSIZE_TO_POINTER(deadline));
}

void inhibitions_load(struct database *database)
{
    g_autoptr(Rows) rows = SQL_QUERY(&database->sql, SELECT_INHIBITIONS
                                     "WHERE ended_version IS NULL ORDER BY sequence");
    while (sql_next(&database->sql, rows))
        put_in_force(database, parse_row(&database->sql, rows));
}

bool inhibitions_add(struct database *database, const Enad__V1__InhibitNodeRequest *request,
                     Enad__V1__InhibitNodeResponse *response, GError **error)
{
    if (!check_count("inhibitions in force", database->head.inhibitions->len + 1, MAX_INHIBITIONS,
                     error))
        return false;
    if (request->region && !database->head.space)
        return FAIL(error, INVALID_ARGUMENT, "a region needs an arena: define one first");
    Enad__V1__Inhibition row = ENAD__V1__INHIBITION__INIT;
    row.id = database->next_inhibition_id++;
    row.node = request->node;
    row.reason = request->reason;
    row.region = request->region;
    row.created_us = g_get_real_time();
    if (request->ttl_seconds > 0)
        row.expires_us = row.created_us + (int64_t)ceil(request->ttl_seconds * G_USEC_PER_SEC);
    struct arena scratch = {0};
    ProtobufCBinaryData record = arena_pack(&scratch, &row.base);
    SQL_RUN(&database->sql,
            "INSERT INTO inhibitions (id, node, reason, created_us, expires_us, record) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            SQL_INT(row.id), SQL_TEXT(row.node), SQL_TEXT(row.reason), SQL_INT(row.created_us),
            SQL_NONZERO(row.expires_us), SQL_BLOB(record.data, record.len));
    arena_clear(&scratch);
    put_in_force(database, inhibition_copy(&row));
    database->head.version.number++;
    response->inhibition_id = row.id;
    response->expires_us = row.expires_us;
    return true;
}

static Enad__V1__Inhibition *in_force_at(const struct database *database, uint32_t index)
{
    return database->head.inhibitions->pdata[index];
}

static void lift(struct database *database, uint32_t index)
{
    g_ptr_array_remove_index(database->head.inhibitions, index);
    g_clear_pointer(&database->head.closures, closures_unref);
    database->head.version.number++;
}

static void end(struct database *database, uint32_t index)
{
    SQL_RUN(&database->sql, "UPDATE inhibitions SET ended_version = ?, ended_us = ? WHERE id = ?",
            SQL_INT(database->head.version.number + 1), SQL_INT(g_get_real_time()),
            SQL_INT(in_force_at(database, index)->id));
    lift(database, index);
}

bool inhibitions_release(struct database *database, uint64_t id, struct arena *arena,
                         Enad__V1__ReleaseResponse *response, GError **error)
{
    const GPtrArray *in_force = database->head.inhibitions;
    uint32_t index = 0;
    while (index < in_force->len && in_force_at(database, index)->id != id)
        index++;
    if (index == in_force->len)
        return FAIL(error, NOT_FOUND, "no inhibition with the ID %" PRIu64 " is in force", id);
    response->node = arena_strdup(arena, in_force_at(database, index)->node);
    end(database, index);
    for (index = 0; index < in_force->len; index++)
        response->remaining +=
            *response->node && g_str_equal(in_force_at(database, index)->node, response->node);
    return true;
}

void inhibitions_prune(struct database *database, uint64_t version)
{
    /* The day's grace covers decisions that are still on their way to the log. */
    SQL_RUN(&database->sql, "DELETE FROM inhibitions WHERE ended_version <= ? AND ended_us < ?",
            SQL_INT(version), SQL_INT(g_get_real_time() - G_TIME_SPAN_DAY));
}

static int64_t deadline_at(const struct database *database, uint32_t index)
{
    void *id = GSIZE_TO_POINTER(in_force_at(database, index)->id);
    void *deadline = g_hash_table_lookup(database->deadlines, id);
    return deadline ? (int64_t)GPOINTER_TO_SIZE(deadline) : INT64_MAX;
}

static void for_each_due(struct database *database, int64_t now,
                         void (*act)(struct database *, uint32_t))
{
    for (uint32_t index = database->head.inhibitions->len; index-- > 0;)
        if (deadline_at(database, index) <= now)
            act(database, index);
}

static int64_t next_deadline(const struct database *database)
{
    int64_t next = INT64_MAX;
    for (uint32_t index = 0; index < database->head.inhibitions->len; index++)
        next = MIN(next, deadline_at(database, index));
    return next;
}

static void drop_spent_deadlines(struct database *database)
{
    GHashTable *kept = g_hash_table_new(NULL, NULL);
    for (uint32_t index = 0; index < database->head.inhibitions->len; index++)
        if (in_force_at(database, index)->expires_us)
            g_hash_table_insert(kept, GSIZE_TO_POINTER(in_force_at(database, index)->id),
                                GSIZE_TO_POINTER(deadline_at(database, index)));
    g_hash_table_unref(database->deadlines);
    database->deadlines = kept;
}

int64_t inhibitions_expire(struct database *database)
{
    int64_t now = g_get_monotonic_time();
    if (next_deadline(database) <= now) {
        database_begin(database);
        for_each_due(database, now, end);
        /* Time runs out on a broken disk too, and the next start finds the same rows due. */
        if (!database_commit(database, NULL)) {
            for_each_due(database, now, lift);
            database_publish(database);
        }
    }
    if (g_hash_table_size(database->deadlines) > 2 * database->head.inhibitions->len)
        drop_spent_deadlines(database);
    int64_t next = next_deadline(database);
    return next == INT64_MAX ? next : next - g_get_monotonic_time();
}

struct closures *inhibitions_read(struct database *database, const int64_t *ids, size_t count)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)inhibition_unref);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(Rows) rows =
            SQL_QUERY(&database->sql, SELECT_INHIBITIONS "WHERE id = ?", SQL_INT(ids[i]));
        if (sql_next(&database->sql, rows))
            g_ptr_array_add(found, parse_row(&database->sql, rows));
        else
            sql_damaged(&database->sql, "an inhibition is missing");
    }
    return closures_new(found, database->head.catalog);
}
