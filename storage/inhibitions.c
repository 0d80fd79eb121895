#include "storage/inhibitions.h"

#include <inttypes.h>
#include <time.h>

#include "proto/contract.h"
#include "storage/documents.h"

#define SELECT_INHIBITIONS                                                                         \
    "SELECT record, row, coalesce(first_row, row), ttl_us, deadline_us, boot FROM inhibitions "

enum {
    MAX_INHIBITIONS = 10000,
    /* A smaller difference between the clocks is drift, and not worth a write. */
    CLOCK_JUMP_US = 2 * G_USEC_PER_SEC,
};

static int64_t time_since_boot(void)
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
    struct arena scratch = {0};
    const Enad__V1__Inhibition *record =
        column_message(&database->sql, rows, 0, &enad__v1__inhibition__descriptor, &scratch);
    struct inhibition *inhibition = inhibition_new(record ? record : &MALFORMED);
    arena_clear(&scratch);
    inhibition->row = sqlite3_column_int64(rows, 1);
    inhibition->first_row = sqlite3_column_int64(rows, 2);
    inhibition->ttl_us = sqlite3_column_int64(rows, 3);
    inhibition->deadline_us = sqlite3_column_int64(rows, 4);
    inhibition->stale = inhibition->ttl_us && !g_str_equal(sql_text(rows, 5), database->boot_id);
    if (inhibition->stale)
        inhibition->deadline_us =
            time_since_boot() +
            CLAMP(inhibition->record->expires_us - g_get_real_time(), 0, inhibition->ttl_us);
    return inhibition;
}

void inhibitions_load(struct database *database)
{
    database->boot_id = read_boot_id();
    g_autoptr(Rows) rows =
        SQL_QUERY(&database->sql, SELECT_INHIBITIONS "WHERE ended_version IS NULL ORDER BY 3");
    while (sql_next(&database->sql, rows))
        g_ptr_array_add(database->head.inhibitions, parse_row(database, rows));
}

static struct inhibition *in_force_at(const struct database *database, uint32_t index)
{
    return database->head.inhibitions->pdata[index];
}

static void note_change(struct database *database)
{
    g_clear_pointer(&database->head.closures, closures_unref);
    database->head.version.number++;
}

/* Stores a new state and puts it in force at `index`. Returns when it expires. */
static int64_t put_in_force(struct database *database, uint32_t index,
                            const struct inhibition *state)
{
    struct inhibition *inhibition = inhibition_new(state->record);
    Enad__V1__Inhibition *record = inhibition->record;
    inhibition->ttl_us = state->ttl_us;
    inhibition->deadline_us = state->ttl_us ? state->deadline_us : 0;
    /* The date is read first, so that it is never later than the true end. */
    int64_t now_us = g_get_real_time();
    record->expires_us = state->ttl_us ? now_us + state->deadline_us - time_since_boot() : 0;
    struct arena scratch = {0};
    ProtobufCBinaryData bytes = arena_pack(&scratch, &record->base);
    SQL_RUN(&database->sql,
            "INSERT INTO inhibitions (first_row, id, node, reason, created_us, expires_us, record, "
            "ttl_us, deadline_us, boot) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            SQL_NONZERO(state->first_row), SQL_INT(record->id), SQL_TEXT(record->node),
            SQL_TEXT(record->reason), SQL_INT(record->created_us), SQL_NONZERO(record->expires_us),
            SQL_BLOB(bytes.data, bytes.len), SQL_NONZERO(inhibition->ttl_us),
            SQL_NONZERO(inhibition->deadline_us), SQL_TEXT(database->boot_id));
    arena_clear(&scratch);
    inhibition->row = sqlite3_last_insert_rowid(database->sql.connection);
    inhibition->first_row = state->first_row ? state->first_row : inhibition->row;
    g_ptr_array_insert(database->head.inhibitions, (gint)index, inhibition);
    note_change(database);
    return record->expires_us;
}

static void set_ttl(struct inhibition *state, double seconds)
{
    state->ttl_us = (int64_t)ceil(seconds * G_USEC_PER_SEC);
    state->deadline_us = time_since_boot() + state->ttl_us;
}

bool inhibitions_add(struct database *database, const Enad__V1__InhibitNodeRequest *request,
                     char *author, Enad__V1__InhibitNodeResponse *response, GError **error)
{
    uint32_t count = database->head.inhibitions->len;
    if (!check_count("inhibitions in force", count + 1, MAX_INHIBITIONS, error))
        return false;
    if (request->region && !database->head.site.space)
        return FAIL(error, INVALID_ARGUMENT, "a region needs an arena: define one first");
    Enad__V1__Inhibition record = ENAD__V1__INHIBITION__INIT;
    record.id = response->inhibition_id = database->next_inhibition_id++;
    record.node = request->node;
    record.to_node = request->to_node;
    record.action = request->action;
    record.region = request->region;
    record.no_transit = request->no_transit;
    record.scope = request->scope;
    record.author = author;
    record.owner = *request->owner ? request->owner : author;
    record.reason = request->reason;
    record.created_us = g_get_real_time();
    struct inhibition state = {.record = &record};
    set_ttl(&state, request->ttl_seconds);
    response->expires_us = put_in_force(database, count, &state);
    return true;
}

static void lift(struct database *database, uint32_t index)
{
    g_ptr_array_remove_index(database->head.inhibitions, index);
    note_change(database);
}

static void end(struct database *database, uint32_t index)
{
    SQL_RUN(&database->sql, "UPDATE inhibitions SET ended_version = ?, ended_us = ? WHERE row = ?",
            SQL_INT(database->head.version.number + 1), SQL_INT(g_get_real_time()),
            SQL_INT(in_force_at(database, index)->row));
    lift(database, index);
}

static int64_t replace(struct database *database, uint32_t index, const struct inhibition *state)
{
    int64_t expires_us = put_in_force(database, index + 1, state);
    end(database, index);
    return expires_us;
}

static bool find(const struct database *database, uint64_t id, uint32_t *index, GError **error)
{
    for (*index = 0; *index < database->head.inhibitions->len; (*index)++)
        if (in_force_at(database, *index)->record->id == id)
            return true;
    return FAIL(error, NOT_FOUND, "no inhibition with the ID %" PRIu64 " is in force", id);
}

const char *inhibitions_author(const struct database *database, uint64_t id)
{
    uint32_t index;
    return find(database, id, &index, NULL) ? in_force_at(database, index)->record->author : NULL;
}

bool inhibitions_renew(struct database *database, const Enad__V1__RenewRequest *request,
                       Enad__V1__RenewResponse *response, GError **error)
{
    uint32_t index;
    if (!find(database, request->inhibition_id, &index, error))
        return false;
    struct inhibition state = *in_force_at(database, index);
    set_ttl(&state, request->ttl_seconds);
    response->expires_us = replace(database, index, &state);
    return true;
}

bool inhibitions_release(struct database *database, uint64_t id, struct arena *arena,
                         Enad__V1__ReleaseResponse *response, GError **error)
{
    uint32_t index;
    if (!find(database, id, &index, error))
        return false;
    response->released = arena_copy(arena, &in_force_at(database, index)->record->base);
    response->node = response->released->node;
    end(database, index);
    for (index = 0; index < database->head.inhibitions->len && *response->node; index++) {
        const Enad__V1__Inhibition *other = in_force_at(database, index)->record;
        response->remaining += !closes_edge(other) && g_str_equal(other->node, response->node);
    }
    return true;
}

void inhibitions_prune(struct database *database, uint64_t version)
{
    /* The day's grace covers decisions that are still on their way to the log. */
    SQL_RUN(&database->sql, "DELETE FROM inhibitions WHERE ended_version <= ? AND ended_us < ?",
            SQL_INT(version), SQL_INT(g_get_real_time() - G_TIME_SPAN_DAY));
}

struct moment {
    int64_t since_boot;
    int64_t date;
};

static bool is_due(const struct inhibition *inhibition, struct moment now)
{
    return inhibition->ttl_us && inhibition->deadline_us <= now.since_boot;
}

static bool is_misdated(const struct inhibition *inhibition, struct moment now)
{
    int64_t skew =
        (inhibition->record->expires_us - now.date) - (inhibition->deadline_us - now.since_boot);
    return inhibition->stale || (inhibition->ttl_us && llabs(skew) > CLOCK_JUMP_US);
}

static void catch_up(struct database *database, struct moment now)
{
    database_begin(database);
    for (uint32_t index = database->head.inhibitions->len; index-- > 0;) {
        if (is_due(in_force_at(database, index), now))
            end(database, index);
        else if (is_misdated(in_force_at(database, index), now))
            replace(database, index, in_force_at(database, index));
    }
    if (database_commit(database, NULL))
        return;
    /* Time runs out on a broken disk too, and the next start finds the same rows due. */
    for (uint32_t index = database->head.inhibitions->len; index-- > 0;)
        if (is_due(in_force_at(database, index), now))
            lift(database, index);
    database_publish(database);
}

int64_t inhibitions_keep_time(struct database *database)
{
    const GPtrArray *in_force = database->head.inhibitions;
    struct moment now = {time_since_boot(), g_get_real_time()};
    bool behind = false;
    for (uint32_t index = 0; index < in_force->len; index++)
        behind |= is_due(in_force->pdata[index], now) || is_misdated(in_force->pdata[index], now);
    if (behind)
        catch_up(database, now);
    int64_t next = INT64_MAX;
    for (uint32_t index = 0; index < in_force->len; index++)
        if (in_force_at(database, index)->ttl_us)
            next = MIN(next, in_force_at(database, index)->deadline_us);
    return next == INT64_MAX ? next : next - time_since_boot();
}

struct closures *inhibitions_read(struct database *database, const int64_t *rows, size_t count)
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
