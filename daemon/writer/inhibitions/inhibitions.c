#include "daemon/writer/inhibitions/inhibitions.h"

#include <inttypes.h>

#include "daemon/site/pins.h"
#include "daemon/writer/inhibitions/stored_inhibitions.h"
#include "proto/contract.h"

enum {
    MAX_INHIBITIONS = 10000,
    /* Gateways that were apart may each have been within the limit. */
    MAX_SHARED_INHIBITIONS = 2 * MAX_INHIBITIONS,
    /* A smaller difference between the clocks is drift, and not worth a write. */
    CLOCK_JUMP_US = 2 * G_USEC_PER_SEC,
    /* A reply that took this long, or half of the time to live, starts that time again. */
    LATE_REPLY_US = G_USEC_PER_SEC,
    /* How long the news of an expiry may take, and how often to look again after that. */
    NEWS_US = 250 * 1000,
};

static struct inhibition *in_force_at(const struct writer *writer, uint32_t index)
{
    return writer->working.inhibitions->pdata[index];
}

static void note_change(struct writer *writer)
{
    g_clear_pointer(&writer->working.closures, closures_unref);
    writer->working.version.number++;
}

/* Stores a new state and puts it in force at `index`. Returns when it expires. The record keeps its
 * date for that if it is off by no more than `slack_us`. */
static int64_t put_in_force(struct writer *writer, uint32_t index, const struct inhibition *state,
                            int64_t slack_us)
{
    struct pool scratch = {0};
    struct inhibition *inhibition = inhibition_new(
        pins_restate(state->record, &writer->working.site, writer->working.catalog, &scratch));
    pool_clear(&scratch);
    Enad__V1__Inhibition *record = inhibition->record;
    inhibition->ttl_us = state->ttl_us;
    inhibition->deadline_us = state->ttl_us ? state->deadline_us : 0;
    /* The date is read first, so that it is never later than the true end. */
    int64_t now_us = g_get_real_time();
    int64_t expires_us = state->ttl_us ? now_us + state->deadline_us - time_since_boot() : 0;
    if (!state->ttl_us || llabs(expires_us - record->expires_us) > slack_us)
        record->expires_us = expires_us;
    inhibition->granted_us = state->granted_us;
    inhibition->first_row = state->first_row;
    stored_inhibitions_add(writer, inhibition);
    g_ptr_array_insert(writer->working.inhibitions, (gint)index, inhibition);
    note_change(writer);
    return record->expires_us;
}

/* Safety must not wait for a disk. Returns whether the change is being made without one. */
static bool allow_without_disk(struct writer *writer)
{
    writer->transaction.needs_no_disk = true;
    return writer->transaction.diskless;
}

static void set_ttl(struct inhibition *state, double seconds)
{
    state->ttl_us = (int64_t)ceil(seconds * G_USEC_PER_SEC);
    state->granted_us = time_since_boot();
    state->deadline_us = state->granted_us + state->ttl_us;
}

Enad__V1__Inhibition inhibitions_from_request(const Enad__V1__InhibitNodeRequest *request)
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

void inhibitions_sort(struct writer *writer)
{
    writer->inhibitions->are_sorted = true;
    g_ptr_array_sort(writer->working.inhibitions, compare_ages);
    g_clear_pointer(&writer->working.closures, closures_unref);
}

/* The gateways of a site list them in one order, whichever they heard of first. */
static uint32_t find_place(const struct writer *writer, const Enad__V1__Inhibition *record)
{
    uint32_t index = writer->working.inhibitions->len;
    while (writer->inhibitions->are_sorted && index > 0 &&
           oldest_first(in_force_at(writer, index - 1)->record, record) > 0)
        index--;
    return index;
}

static bool check_new(const Enad__V1__Inhibition *record, uint32_t count, const struct site *site,
                      GError **error)
{
    return check_count("inhibitions in force", count + 1, MAX_INHIBITIONS, error) &&
           (!record->region || site_has_positions(site) ||
            FAIL(error, INVALID_ARGUMENT,
                 "a region needs an arena, or a map with positions: define one first"));
}

struct inhibition inhibitions_draft(const Enad__V1__InhibitNodeRequest *request, uint64_t id,
                                    char *author, struct pool *pool)
{
    struct inhibition state = {.record = POOL_ARRAY(pool, Enad__V1__Inhibition, 1)};
    Enad__V1__Inhibition *record = state.record;
    *record = inhibitions_from_request(request);
    record->id = id;
    record->author = author;
    record->owner = *request->owner ? request->owner : author;
    record->created_us = g_get_real_time();
    set_ttl(&state, request->ttl_seconds);
    record->expires_us = state.ttl_us ? record->created_us + state.ttl_us : 0;
    return state;
}

static void add_stand_in(const struct inhibition *state, const struct memory *memory,
                         GPtrArray *early)
{
    struct pool scratch = {0};
    struct inhibition *inhibition =
        inhibition_new(pins_restate(state->record, &memory->site, memory->catalog, &scratch));
    pool_clear(&scratch);
    inhibition->ttl_us = state->ttl_us;
    inhibition->deadline_us = state->deadline_us;
    inhibition->granted_us = state->granted_us;
    inhibition->is_early = true;
    g_ptr_array_add(early, inhibition);
}

bool inhibitions_add_early(const struct inhibition *draft, const struct memory *memory,
                           GPtrArray *early, GError **error)
{
    if (!check_new(draft->record, memory->closures->count, &memory->site, error))
        return false;
    add_stand_in(draft, memory, early);
    return true;
}

void inhibitions_renew_early(const Enad__V1__Inhibition *record, double ttl_seconds,
                             const struct memory *memory, GPtrArray *early)
{
    Enad__V1__Inhibition renewed = *record;
    struct inhibition state = {.record = &renewed};
    set_ttl(&state, ttl_seconds);
    renewed.renewed = true;
    renewed.unconfirmed = false;
    renewed.expires_us = state.ttl_us ? g_get_real_time() + state.ttl_us : 0;
    add_stand_in(&state, memory, early);
}

bool inhibitions_add(struct writer *writer, const struct inhibition *draft,
                     Enad__V1__InhibitNodeResponse *response, GError **error)
{
    if (!check_new(draft->record, writer->working.inhibitions->len, &writer->working.site, error))
        return false;
    response->not_durable = allow_without_disk(writer);
    response->inhibition_id = draft->record->id;
    uint32_t index = find_place(writer, draft->record);
    response->expires_us = put_in_force(writer, index, draft, CLOCK_JUMP_US);
    in_force_at(writer, index)->granted_us = time_since_boot();
    in_force_at(writer, index)->awaits_reply = true;
    writer_announce(writer, (struct edit){EDIT_INHIBIT, .inhibition = draft});
    return true;
}

static void end(struct writer *writer, uint32_t index)
{
    stored_inhibitions_end(writer, in_force_at(writer, index)->row,
                           writer->working.version.number + 1);
    g_ptr_array_remove_index(writer->working.inhibitions, index);
    note_change(writer);
}

static int64_t replace(struct writer *writer, uint32_t index, const struct inhibition *state,
                       int64_t slack_us)
{
    int64_t expires_us = put_in_force(writer, index + 1, state, slack_us);
    end(writer, index);
    return expires_us;
}

void inhibitions_follow_site(struct writer *writer)
{
    struct working_copy *working = &writer->working;
    struct pool scratch = {0};
    for (uint32_t index = 0; index < working->inhibitions->len; index++) {
        const struct inhibition *state = in_force_at(writer, index);
        if (!same_message(
                &pins_restate(state->record, &working->site, working->catalog, &scratch)->base,
                &state->record->base))
            replace(writer, index, state, CLOCK_JUMP_US);
    }
    pool_clear(&scratch);
}

static bool find(const struct writer *writer, uint64_t id, uint32_t *index, GError **error)
{
    for (*index = 0; *index < writer->working.inhibitions->len; (*index)++)
        if (in_force_at(writer, *index)->record->id == id)
            return true;
    return FAIL(error, NOT_FOUND, "no inhibition with the ID %" PRIu64 " is in force", id);
}

const struct inhibition *inhibitions_find(const struct writer *writer, uint64_t id)
{
    uint32_t index;
    return find(writer, id, &index, NULL) ? in_force_at(writer, index) : NULL;
}

void inhibitions_retract(struct writer *writer, const GPtrArray *early)
{
    for (uint32_t i = 0; i < early->len; i++) {
        uint64_t id = ((const struct inhibition *)early->pdata[i])->record->id;
        if (!inhibitions_find(writer, id))
            writer_announce(writer, (struct edit){EDIT_RETRACT, .id = id});
    }
}

bool inhibitions_impose(struct writer *writer, uint64_t id, const struct inhibition *state,
                        GError **error)
{
    /* So that gateways whose clocks agree show the same date. */
    const int64_t slack_us = CLOCK_JUMP_US / 2;
    uint32_t index;
    if (find(writer, id, &index, NULL)) {
        struct inhibition next = *in_force_at(writer, index);
        bool is_first_renewal = state->record && state->record->renewed && !next.record->renewed;
        if (!is_first_renewal && !next.ttl_us == !state->ttl_us &&
            (!next.ttl_us || next.deadline_us == state->deadline_us))
            return true;
        Enad__V1__Inhibition record = *(state->record ? state->record : next.record);
        record.renewed |= next.record->renewed;
        record.unconfirmed &=
            next.record->unconfirmed && state->ttl_us && state->deadline_us <= time_since_boot();
        next.record = &record;
        next.ttl_us = state->ttl_us;
        next.deadline_us = state->deadline_us;
        replace(writer, index, &next, slack_us);
    } else if (state->record) {
        if (!check_count("inhibitions in force", index + 1, MAX_SHARED_INHIBITIONS, error))
            return false;
        put_in_force(writer, find_place(writer, state->record), state, slack_us);
    }
    return true;
}

void inhibitions_lift(struct writer *writer, uint64_t id)
{
    uint32_t index;
    if (find(writer, id, &index, NULL))
        end(writer, index);
}

/* Returns when it expires. */
static int64_t prolong(struct writer *writer, uint32_t index, double seconds, bool by_renewal)
{
    struct inhibition state = *in_force_at(writer, index);
    Enad__V1__Inhibition record = *state.record;
    record.renewed |= by_renewal;
    record.unconfirmed = false;
    state.record = &record;
    set_ttl(&state, seconds);
    writer_announce(writer, (struct edit){EDIT_INHIBIT, .inhibition = &state});
    return replace(writer, index, &state, 0);
}

bool inhibitions_renew(struct writer *writer, const Enad__V1__RenewRequest *request,
                       Enad__V1__RenewResponse *response, GError **error)
{
    response->not_durable = allow_without_disk(writer);
    uint32_t index;
    if (!find(writer, request->inhibition_id, &index, error))
        return false;
    response->expires_us = prolong(writer, index, request->ttl_seconds, true);
    in_force_at(writer, index)->awaits_reply = true;
    return true;
}

static uint32_t count_closures_of(const struct writer *writer, const char *name)
{
    const struct working_copy *working = &writer->working;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    places_list_synonyms(&working->site, working->catalog, name, keys);
    uint32_t count = 0;
    for (uint32_t index = 0; index < working->inhibitions->len; index++) {
        const Enad__V1__Inhibition *other = in_force_at(writer, index)->record;
        count += !closes_edge(other) &&
                 g_ptr_array_find_with_equal_func(keys, places_key(&working->site, other->node),
                                                  g_str_equal, NULL);
    }
    return count;
}

bool inhibitions_release(struct writer *writer, uint64_t id, struct pool *pool,
                         Enad__V1__ReleaseResponse *response, GError **error)
{
    response->not_durable = allow_without_disk(writer);
    response->remaining = 0;
    uint32_t index;
    if (!find(writer, id, &index, error))
        return false;
    response->released = pool_copy(pool, &in_force_at(writer, index)->record->base);
    response->released->pins = NULL;
    response->node = response->released->node;
    writer_announce(writer, (struct edit){EDIT_RELEASE, .id = id});
    end(writer, index);
    if (*response->node)
        response->remaining = count_closures_of(writer, response->node);
    return true;
}

struct moment {
    int64_t since_boot;
    int64_t date;
    /* All requests that came before this have been seen to. */
    int64_t done_until;
};

enum chore {
    NO_CHORE,
    RESTART,
    EXPIRE,
    DOUBT,
    REDATE,
};

static bool is_misdated(const struct inhibition *inhibition, struct moment now)
{
    int64_t skew =
        (inhibition->record->expires_us - now.date) - (inhibition->deadline_us - now.since_boot);
    return inhibition->stale || llabs(skew) > CLOCK_JUMP_US;
}

static enum chore find_chore(struct writer *writer, const struct inhibition *inhibition,
                             struct moment now)
{
    if (!inhibition->ttl_us)
        return NO_CHORE;
    /* A client cannot renew while it waits for its reply. */
    int64_t waited_us = now.since_boot - (inhibition->deadline_us - inhibition->ttl_us);
    if (inhibition->awaits_reply && waited_us > MIN(LATE_REPLY_US, inhibition->ttl_us / 2))
        return RESTART;
    if (inhibition->deadline_us > now.done_until)
        return is_misdated(inhibition, now) ? REDATE : NO_CHORE;
    if (!inhibition->record->renewed || !writer->listener ||
        !writer->listener->is_held_elsewhere(writer, inhibition->record->id))
        return EXPIRE;
    bool is_overdue = now.since_boot >= inhibition->deadline_us + NEWS_US;
    return is_overdue && !inhibition->record->unconfirmed ? DOUBT : NO_CHORE;
}

static void doubt(struct writer *writer, uint32_t index)
{
    struct inhibition state = *in_force_at(writer, index);
    Enad__V1__Inhibition record = *state.record;
    record.unconfirmed = true;
    state.record = &record;
    writer_announce(writer, (struct edit){EDIT_DOUBT, .id = record.id});
    replace(writer, index, &state, CLOCK_JUMP_US);
}

static void do_chores(struct writer *writer, struct moment now)
{
    for (uint32_t index = writer->working.inhibitions->len; index-- > 0;) {
        const struct inhibition *inhibition = in_force_at(writer, index);
        enum chore chore = find_chore(writer, inhibition, now);
        if (chore == RESTART) {
            prolong(writer, index, (double)inhibition->ttl_us / G_USEC_PER_SEC, false);
        } else if (chore == EXPIRE) {
            writer_announce(writer, (struct edit){EDIT_EXPIRE, .id = inhibition->record->id});
            end(writer, index);
        } else if (chore == DOUBT) {
            doubt(writer, index);
        } else if (chore == REDATE) {
            replace(writer, index, inhibition, 0);
        }
    }
}

static void catch_up(struct writer *writer, struct moment now)
{
    transaction_begin(writer);
    do_chores(writer, now);
    if (transaction_commit(writer, NULL))
        return;
    /* Time runs out on a broken disk too. */
    transaction_begin_diskless(writer);
    do_chores(writer, now);
    transaction_end_diskless(writer);
}

int64_t inhibitions_keep_time(struct writer *writer, int64_t done_until)
{
    const GPtrArray *in_force = writer->working.inhibitions;
    struct moment now = {time_since_boot(), g_get_real_time(), done_until};
    bool behind = false;
    for (uint32_t index = 0; index < in_force->len && !behind; index++)
        behind = find_chore(writer, in_force->pdata[index], now) != NO_CHORE;
    if (behind)
        catch_up(writer, now);
    int64_t next = INT64_MAX;
    for (uint32_t index = 0; index < in_force->len; index++) {
        struct inhibition *inhibition = in_force->pdata[index];
        inhibition->awaits_reply = false;
        if (inhibition->ttl_us && !inhibition->record->unconfirmed)
            next = MIN(next, inhibition->deadline_us > done_until ? inhibition->deadline_us
                                                                  : now.since_boot + NEWS_US);
    }
    return next == INT64_MAX ? next : next - time_since_boot();
}
