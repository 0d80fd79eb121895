#include "storage/inhibitions.h"

#include <inttypes.h>

#include "proto/contract.h"
#include "storage/inhibition_rows.h"
#include "storage/sharing/leases.h"

enum {
    MAX_INHIBITIONS = 10000,
    /* Gateways that were apart may each have been within the limit. */
    MAX_SHARED_INHIBITIONS = 2 * MAX_INHIBITIONS,
    /* A smaller difference between the clocks is drift, and not worth a write. */
    CLOCK_JUMP_US = 2 * G_USEC_PER_SEC,
};

static struct inhibition *in_force_at(const struct database *database, uint32_t index)
{
    return database->head.inhibitions->pdata[index];
}

static void note_change(struct database *database)
{
    g_clear_pointer(&database->head.closures, closures_unref);
    database->head.version.number++;
}

/* Stores a new state and puts it in force at `index`. Returns when it expires. The record keeps its
 * date for that if it is off by no more than `slack_us`. */
static int64_t put_in_force(struct database *database, uint32_t index,
                            const struct inhibition *state, int64_t slack_us)
{
    struct inhibition *inhibition = inhibition_new(state->record);
    Enad__V1__Inhibition *record = inhibition->record;
    inhibition->ttl_us = state->ttl_us;
    inhibition->deadline_us = state->ttl_us ? state->deadline_us : 0;
    /* The date is read first, so that it is never later than the true end. */
    int64_t now_us = g_get_real_time();
    int64_t expires_us = state->ttl_us ? now_us + state->deadline_us - time_since_boot() : 0;
    if (!state->ttl_us || llabs(expires_us - record->expires_us) > slack_us)
        record->expires_us = expires_us;
    inhibition->first_row = state->first_row;
    inhibition_rows_add(database, inhibition);
    g_ptr_array_insert(database->head.inhibitions, (gint)index, inhibition);
    note_change(database);
    return record->expires_us;
}

/* Safety must not wait for a disk. Returns whether the change is being made without one. */
static bool insist(struct database *database)
{
    database->needs_no_disk = true;
    return database->diskless;
}

static void set_ttl(struct inhibition *state, double seconds)
{
    state->ttl_us = (int64_t)ceil(seconds * G_USEC_PER_SEC);
    state->deadline_us = time_since_boot() + state->ttl_us;
}

Enad__V1__Inhibition inhibition_requested(const Enad__V1__InhibitNodeRequest *request)
{
    Enad__V1__Inhibition record = ENAD__V1__INHIBITION__INIT;
    record.node = request->node;
    record.to_node = request->to_node;
    record.action = request->action;
    record.region = request->region;
    record.no_transit = request->no_transit;
    record.scope = request->scope;
    record.owner = request->owner;
    record.reason = request->reason;
    return record;
}

static int oldest_first(const Enad__V1__Inhibition *a, const Enad__V1__Inhibition *b)
{
    return a->created_us != b->created_us ? (a->created_us > b->created_us ? 1 : -1)
                                          : (a->id > b->id) - (a->id < b->id);
}

static int compare_ages(const void *left, const void *right)
{
    return oldest_first((*(struct inhibition *const *)left)->record,
                        (*(struct inhibition *const *)right)->record);
}

void inhibitions_sort(struct database *database)
{
    g_ptr_array_sort(database->head.inhibitions, compare_ages);
    g_clear_pointer(&database->head.closures, closures_unref);
}

/* The gateways of a site list them in one order, whichever they heard of first. */
static uint32_t find_place(const struct database *database, const Enad__V1__Inhibition *record)
{
    uint32_t index = database->head.inhibitions->len;
    while (database->ledger && index > 0 &&
           oldest_first(in_force_at(database, index - 1)->record, record) > 0)
        index--;
    return index;
}

bool inhibitions_add(struct database *database, const Enad__V1__InhibitNodeRequest *request,
                     char *author, Enad__V1__InhibitNodeResponse *response, GError **error)
{
    uint32_t count = database->head.inhibitions->len;
    if (!check_count("inhibitions in force", count + 1, MAX_INHIBITIONS, error))
        return false;
    if (request->region && !database->head.site.space)
        return FAIL(error, INVALID_ARGUMENT, "a region needs an arena: define one first");
    Enad__V1__Inhibition record = inhibition_requested(request);
    response->not_durable = insist(database);
    /* The second attempt keeps the ID, since the first may come back after a crash. */
    if (!response->inhibition_id)
        response->inhibition_id = database->next_inhibition_id++;
    record.id = response->inhibition_id;
    record.author = author;
    record.owner = *request->owner ? request->owner : author;
    record.created_us = g_get_real_time();
    struct inhibition state = {.record = &record};
    set_ttl(&state, request->ttl_seconds);
    response->expires_us = put_in_force(database, find_place(database, &record), &state, 0);
    leases_grant(database, &state);
    return true;
}

static void end(struct database *database, uint32_t index)
{
    inhibition_rows_end(database, in_force_at(database, index)->row,
                        database->head.version.number + 1);
    g_ptr_array_remove_index(database->head.inhibitions, index);
    note_change(database);
}

static int64_t replace(struct database *database, uint32_t index, const struct inhibition *state,
                       int64_t slack_us)
{
    int64_t expires_us = put_in_force(database, index + 1, state, slack_us);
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

const struct inhibition *inhibitions_find(const struct database *database, uint64_t id)
{
    uint32_t index;
    return find(database, id, &index, NULL) ? in_force_at(database, index) : NULL;
}

bool inhibitions_impose(struct database *database, uint64_t id, const struct inhibition *state,
                        GError **error)
{
    /* So that gateways whose clocks agree show the same date. */
    const int64_t slack_us = CLOCK_JUMP_US / 2;
    uint32_t index;
    if (find(database, id, &index, NULL)) {
        struct inhibition next = *in_force_at(database, index);
        if (!next.ttl_us == !state->ttl_us &&
            (!next.ttl_us || next.deadline_us == state->deadline_us))
            return true;
        next.record = state->record ? state->record : next.record;
        next.ttl_us = state->ttl_us;
        next.deadline_us = state->deadline_us;
        replace(database, index, &next, slack_us);
    } else if (state->record) {
        if (!check_count("inhibitions in force", index + 1, MAX_SHARED_INHIBITIONS, error))
            return false;
        put_in_force(database, find_place(database, state->record), state, slack_us);
    }
    return true;
}

void inhibitions_lift(struct database *database, uint64_t id)
{
    uint32_t index;
    if (find(database, id, &index, NULL))
        end(database, index);
}

bool inhibitions_renew(struct database *database, const Enad__V1__RenewRequest *request,
                       Enad__V1__RenewResponse *response, GError **error)
{
    response->not_durable = insist(database);
    uint32_t index;
    if (!find(database, request->inhibition_id, &index, error))
        return false;
    struct inhibition state = *in_force_at(database, index);
    set_ttl(&state, request->ttl_seconds);
    leases_grant(database, &state);
    response->expires_us = replace(database, index, &state, 0);
    return true;
}

static bool is_same_node(const struct head *head, const char *name, const char *other_name)
{
    uint32_t node = site_resolve(&head->site, catalog_find(head->catalog, TABLE_NODES, name));
    uint32_t other =
        site_resolve(&head->site, catalog_find(head->catalog, TABLE_NODES, other_name));
    return node == NOWHERE ? g_str_equal(name, other_name) : node == other;
}

bool inhibitions_release(struct database *database, uint64_t id, struct pool *pool,
                         Enad__V1__ReleaseResponse *response, GError **error)
{
    response->not_durable = insist(database);
    response->remaining = 0;
    uint32_t index;
    if (!find(database, id, &index, error))
        return false;
    response->released = pool_copy(pool, &in_force_at(database, index)->record->base);
    response->node = response->released->node;
    leases_release(database, id);
    end(database, index);
    for (index = 0; index < database->head.inhibitions->len && *response->node; index++) {
        const Enad__V1__Inhibition *other = in_force_at(database, index)->record;
        response->remaining +=
            !closes_edge(other) && is_same_node(&database->head, other->node, response->node);
    }
    return true;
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

static void follow_clocks(struct database *database, struct moment now)
{
    for (uint32_t index = database->head.inhibitions->len; index-- > 0;) {
        if (is_due(in_force_at(database, index), now)) {
            leases_expire(database, in_force_at(database, index)->record->id);
            end(database, index);
        } else if (is_misdated(in_force_at(database, index), now)) {
            replace(database, index, in_force_at(database, index), 0);
        }
    }
}

static void catch_up(struct database *database, struct moment now)
{
    database_begin(database);
    follow_clocks(database, now);
    if (database_commit(database, NULL))
        return;
    /* Time runs out on a broken disk too. */
    database_begin_diskless(database);
    follow_clocks(database, now);
    database_end_diskless(database);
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
