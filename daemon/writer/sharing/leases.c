#include "daemon/writer/sharing/leases.h"

#include "daemon/base/hash.h"
#include "daemon/writer/inhibitions/inhibitions.h"
#include "daemon/writer/inhibitions/stored_inhibitions.h"
#include "daemon/writer/sharing/marks.h"
#include "storage/sharing/lease_table.h"

/* Above that of any date. */
static const uint64_t STAMP_WITHOUT_EXPIRY = (uint64_t)1 << 59;

static const int64_t LONG_EXPIRED_US = G_TIME_SPAN_DAY;

struct leases {
    /* From an inhibition's ID to a GArray of its leases that live or are unsaved. */
    GHashTable *by_inhibition;
    GHashTable *unsaved;
    uint64_t last_stamp;
};

struct leases *leases_new(void)
{
    struct leases *leases = g_new0(struct leases, 1);
    leases->by_inhibition =
        g_hash_table_new_full(hash_number, NULL, NULL, (GDestroyNotify)g_array_unref);
    leases->unsaved = g_hash_table_new(hash_number, NULL);
    return leases;
}

void leases_free(struct leases *leases)
{
    g_hash_table_unref(leases->by_inhibition);
    g_hash_table_unref(leases->unsaved);
    g_free(leases);
}

static GArray *list_of(const struct leases *leases, uint64_t inhibition_id)
{
    return g_hash_table_lookup(leases->by_inhibition, GSIZE_TO_POINTER(inhibition_id));
}

static struct lease *find(const struct leases *leases, uint64_t inhibition_id, uint64_t grantor)
{
    const GArray *list = list_of(leases, inhibition_id);
    FOR_EACH_ELEMENT (struct lease, lease, list)
        if (lease->grantor == grantor)
            return lease;
    return NULL;
}

static void put(struct leases *leases, struct lease lease)
{
    void *key = GSIZE_TO_POINTER(lease.inhibition_id);
    if (!list_of(leases, lease.inhibition_id))
        g_hash_table_insert(leases->by_inhibition, key, g_array_new(false, false, sizeof(lease)));
    struct lease *known = find(leases, lease.inhibition_id, lease.grantor);
    if (known)
        *known = lease;
    else
        g_array_append_val(list_of(leases, lease.inhibition_id), lease);
    g_hash_table_add(leases->unsaved, key);
}

void leases_load(struct writer *writer)
{
    g_autoptr(Rows) rows = lease_table_live_rows(&writer->sql);
    g_autoptr(GArray) disowned = g_array_new(false, false, sizeof(struct lease));
    for (struct lease lease; lease_table_next(&writer->sql, rows, &lease);) {
        const struct inhibition *inhibition = inhibitions_find(writer, lease.inhibition_id);
        if (!inhibition) {
            sql_damaged(&writer->sql, "a lease lacks its inhibition");
            return;
        }
        /* The inhibition's deadline is that of its longest lease, and survives restarts. */
        lease.deadline_us = MIN(time_since_boot() + lease.ttl_us,
                                inhibition->ttl_us ? inhibition->deadline_us : INT64_MAX);
        put(writer->ledger->leases, lease);
        /* After a reboot only the date says when it ends, and the other gateways know better. */
        if (lease.granted_here && inhibition->stale && !inhibition->record->renewed)
            g_array_append_val(disowned, lease);
    }
    leases_note_saved(writer->ledger->leases);
    FOR_EACH_ELEMENT (struct lease, lease, disowned) {
        lease->granted_here = false;
        put(writer->ledger->leases, *lease);
    }
}

void leases_save(struct leases *leases, struct sql *sql)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, leases->unsaved);
    for (void *id; g_hash_table_iter_next(&iterator, &id, NULL);) {
        const GArray *list = list_of(leases, GPOINTER_TO_SIZE(id));
        FOR_EACH_ELEMENT (struct lease, lease, list)
            lease_table_write(sql, lease);
    }
}

void leases_note_saved(struct leases *leases)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, leases->unsaved);
    for (void *id; g_hash_table_iter_next(&iterator, &id, NULL);) {
        GArray *list = list_of(leases, GPOINTER_TO_SIZE(id));
        for (uint32_t i = list->len; i-- > 0;)
            if (!g_array_index(list, struct lease, i).lives)
                g_array_remove_index_fast(list, i);
        if (list->len == 0)
            g_hash_table_remove(leases->by_inhibition, id);
    }
    g_hash_table_remove_all(leases->unsaved);
}

/* Most of a full page has been overruled by renewals and releases. */
static struct change next_change(struct ledger *ledger)
{
    struct change change = ledger_next(ledger, LANE_CLOSURES);
    if (change.position % PAGE_CHANGES == 0)
        ledger_note_stale(ledger, (struct change){change.origin, change.position - 1});
    return change;
}

static void end(struct ledger *ledger, struct lease *lease, bool tell)
{
    lease->lives = false;
    if (tell)
        lease->rank = (struct rank){lease->rank.stamp | 1, next_change(ledger)};
    g_hash_table_add(ledger->leases->unsaved, GSIZE_TO_POINTER(lease->inhibition_id));
}

static void grant(struct ledger *ledger, const struct inhibition *state, uint64_t grantor,
                  struct rank rank)
{
    put(ledger->leases, (struct lease){state->record->id, grantor, rank, true, state->ttl_us,
                                       state->deadline_us, .granted_here = true});
}

static uint64_t stamp_at(int64_t time_us)
{
    return 2 * (uint64_t)time_us;
}

/* It is above that of any notice so far. */
static uint64_t next_stamp(struct leases *leases)
{
    return leases->last_stamp = MAX(leases->last_stamp, stamp_at(time_since_boot())) + 2;
}

void leases_retract_notices(struct ledger *ledger, uint64_t inhibition_id)
{
    struct change change = next_change(ledger);
    put(ledger->leases, (struct lease){inhibition_id, change.origin,
                                       .rank = {next_stamp(ledger->leases) | 1, change}});
}

void leases_grant(struct ledger *ledger, const struct inhibition *state)
{
    struct change change = next_change(ledger);
    grant(ledger, state, change.origin, (struct rank){next_stamp(ledger->leases), change});
    const GArray *list = list_of(ledger->leases, state->record->id);
    FOR_EACH_ELEMENT (struct lease, lease, list)
        if (lease->lives && lease->grantor != change.origin)
            end(ledger, lease, true);
}

/* Every copy of the database comes to the same lease, so that a release holds against them all. The
 * stamp follows the date of expiry, so that a copy from before a renewal cannot end it. */
void leases_adopt(struct writer *writer)
{
    for (uint32_t i = 0; i < writer->working.inhibitions->len; i++) {
        const struct inhibition *state = writer->working.inhibitions->pdata[i];
        uint64_t stamp =
            state->ttl_us ? 2 * (uint64_t)MAX(state->record->expires_us, 0) : STAMP_WITHOUT_EXPIRY;
        grant(writer->ledger, state, 0, (struct rank){stamp, next_change(writer->ledger)});
    }
}

/* Of an expiry only the grantor tells. */
void leases_end(struct ledger *ledger, uint64_t inhibition_id, bool by_release)
{
    const GArray *list = list_of(ledger->leases, inhibition_id);
    FOR_EACH_ELEMENT (struct lease, lease, list)
        if (lease->lives)
            end(ledger, lease, by_release || lease->granted_here);
}

void leases_end_own(struct ledger *ledger, uint64_t inhibition_id)
{
    const GArray *list = list_of(ledger->leases, inhibition_id);
    FOR_EACH_ELEMENT (struct lease, lease, list)
        if (lease->lives && lease->granted_here)
            end(ledger, lease, true);
}

bool leases_held_elsewhere(struct writer *writer, uint64_t inhibition_id)
{
    const GArray *list = list_of(writer->ledger->leases, inhibition_id);
    FOR_EACH_ELEMENT (struct lease, lease, list)
        if (lease->lives && !lease->granted_here)
            return true;
    return false;
}

static bool is_overruled_on_disk(struct sql *sql, const struct lease *lease)
{
    struct lease stored;
    return lease_table_find(sql, lease->inhibition_id, lease->grantor, &stored) &&
           !marks_outranks(lease->rank, stored.rank);
}

/* Since its time ran out on the broker. */
static bool may_have_been_renewed(const struct writer *writer, const Enad__V1__Inhibition *record)
{
    return inhibitions_find(writer, record->id) ||
           (record->renewed && record->expires_us > g_get_real_time() - LONG_EXPIRED_US);
}

/* The time left counts from now, so no clock but this gateway's own matters. */
static void merge(struct writer *writer, Enad__Sharing__Lease *news)
{
    struct leases *leases = writer->ledger->leases;
    bool is_over = news->ttl_us < 0 && !may_have_been_renewed(writer, news->inhibition);
    int64_t ttl_us = news->ttl_us < 0 ? 1 : news->ttl_us;
    struct lease lease = {
        .inhibition_id = news->inhibition_id,
        .grantor = news->grantor,
        .rank = {news->stamp, {news->origin, news->position}},
        .lives = news->inhibition && !is_over,
        .ttl_us = ttl_us,
        .deadline_us = time_since_boot() + ttl_us,
        .granted_here = news->grantor == writer->ledger->last[LANE_CLOSURES].origin,
    };
    const struct lease *known = find(leases, lease.inhibition_id, lease.grantor);
    if (!known && is_overruled_on_disk(&writer->sql, &lease))
        news->inhibition_id = 0;
    else if (!known || marks_outranks(lease.rank, known->rank))
        put(leases, lease);
}

static int64_t lease_end(const struct lease *lease)
{
    return lease->ttl_us ? lease->deadline_us : INT64_MAX;
}

static void follow_longest(struct writer *writer, const Enad__Sharing__Lease *news)
{
    const GArray *list = list_of(writer->ledger->leases, news->inhibition_id);
    const struct lease *longest = NULL;
    FOR_EACH_ELEMENT (struct lease, lease, list)
        if (lease->lives && (!longest || lease_end(lease) > lease_end(longest)))
            longest = lease;
    if (!longest) {
        inhibitions_lift(writer, news->inhibition_id);
        return;
    }
    struct inhibition state = {
        .record = news->inhibition, .ttl_us = longest->ttl_us, .deadline_us = longest->deadline_us};
    g_autoptr(GError) error = NULL;
    if (!inhibitions_impose(writer, news->inhibition_id, &state, &error)) {
        ledger_refuse(writer->ledger, error->message);
        leases_end(writer->ledger, news->inhibition_id, false);
    }
}

void leases_take(struct writer *writer, Enad__Sharing__Changes *changes)
{
    for (size_t i = 0; i < changes->n_leases; i++)
        if (changes->leases[i]->inhibition_id)
            merge(writer, changes->leases[i]);
    for (size_t i = 0; i < changes->n_leases; i++)
        if (changes->leases[i]->inhibition_id)
            follow_longest(writer, changes->leases[i]);
}

/* `record` is NULL if it has ended. */
static Enad__Sharing__Lease *describe(const struct lease *lease, const Enad__V1__Inhibition *record,
                                      struct pool *pool)
{
    Enad__Sharing__Lease *message = pool_message(pool, &enad__sharing__lease__descriptor);
    message->origin = lease->rank.change.origin;
    message->position = lease->rank.change.position;
    message->inhibition_id = lease->inhibition_id;
    message->grantor = lease->grantor;
    message->stamp = lease->rank.stamp;
    if (record) {
        message->inhibition = pool_copy(pool, &record->base);
        message->ttl_us = lease->ttl_us ? MAX(lease->deadline_us - time_since_boot(), 1) : 0;
    }
    return message;
}

Enad__Sharing__Lease *leases_give_notice(const struct inhibition *state, uint64_t grantor,
                                         struct change change, struct pool *pool)
{
    struct lease lease = {state->record->id,
                          grantor,
                          {stamp_at(state->granted_us), change},
                          .ttl_us = state->ttl_us,
                          .deadline_us = state->deadline_us};
    return describe(&lease, state->record, pool);
}

static void add_description(struct writer *writer, const struct lease *lease, struct pool *pool,
                            GPtrArray *found)
{
    const struct inhibition *inhibition =
        lease->lives ? inhibitions_find(writer, lease->inhibition_id) : NULL;
    g_ptr_array_add(found, describe(lease, inhibition ? inhibition->record : NULL, pool));
}

static void describe_with_live_ones(struct writer *writer, const struct lease *lease,
                                    struct pool *pool, GPtrArray *found)
{
    add_description(writer, lease, pool, found);
    const GArray *list = list_of(writer->ledger->leases, lease->inhibition_id);
    FOR_EACH_ELEMENT (struct lease, other, list)
        if (other->lives && !lease->lives)
            add_description(writer, other, pool, found);
}

void leases_read(struct writer *writer, struct span span, struct pool *pool,
                 Enad__Sharing__Changes *changes)
{
    const struct leases *leases = writer->ledger->leases;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, leases->by_inhibition);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const GArray *list = value;
        FOR_EACH_ELEMENT (struct lease, lease, list)
            if (span_has(span, lease->rank.change))
                describe_with_live_ones(writer, lease, pool, found);
    }
    g_autoptr(Rows) rows = lease_table_rows_in_span(&writer->sql, span);
    for (struct lease lease; lease_table_next(&writer->sql, rows, &lease);)
        if (!find(leases, lease.inhibition_id, lease.grantor))
            describe_with_live_ones(writer, &lease, pool, found);
    changes->leases = POOL_ARRAY(pool, Enad__Sharing__Lease *, found->len);
    for (; changes->n_leases < found->len; changes->n_leases++)
        changes->leases[changes->n_leases] = found->pdata[changes->n_leases];
}
