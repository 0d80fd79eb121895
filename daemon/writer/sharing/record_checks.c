#include "daemon/writer/sharing/record_checks.h"

#include <inttypes.h>

#include "daemon/writer/sharing/shared_imprints.h"
#include "proto/contract.h"

enum {
    /* An episode grows by its ID and its start, and by the names of its codes. */
    MAX_IMPRINT_BYTES = MAX_EPISODE_BYTES / 2 * 3
};

/* Leaves room to count on within SQLite's integers. */
static const uint64_t MAX_COUNTER = (uint64_t)1 << 60;

static bool check_id(const char *field, uint64_t id, GError **error)
{
    return (id > 0 && id <= INT64_MAX) ||
           FAIL(error, INVALID_ARGUMENT, "%s was not made by enad", field);
}

static bool check_counter(const char *field, uint64_t value, uint64_t min, uint64_t max,
                          GError **error)
{
    return (value >= min && value <= max) ||
           FAIL(error, INVALID_ARGUMENT,
                "%s is %" PRIu64 ", and must be from %" PRIu64 " to %" PRIu64, field, value, min,
                max);
}

static bool check_origin(uint64_t origin, enum lane lane, GError **error)
{
    return check_id("origin", origin, error) &&
           (origin_lane(origin) == lane ||
            FAIL(error, INVALID_ARGUMENT, "it belongs in the other stream"));
}

static void *decode(const ProtobufCMessageDescriptor *type, ProtobufCBinaryData bytes,
                    struct pool *pool, GError **error)
{
    ProtobufCMessage *message = pool_unpack(pool, type, bytes.data, bytes.len, error);
    return message && pool_check_unpacked(message, error) ? message : NULL;
}

static bool check_record(const Enad__Sharing__Record *record, const char *site, enum lane lane,
                         GError **error)
{
    if (record->format != RECORD_FORMAT)
        return FAIL(error, INVALID_ARGUMENT, "it has format %u, and this enad reads format %d",
                    record->format, RECORD_FORMAT);
    if (!g_str_equal(record->site, site))
        return FAIL(error, INVALID_ARGUMENT, "it is from another site");
    return check_origin(record->origin, lane, error) &&
           check_counter("first", record->first, 1, MAX_COUNTER, error) &&
           check_counter("last", record->last, record->first,
                         page_of((struct change){0, record->first}).last, error) &&
           check_count("parts", record->n_parts, MAX_LIST_ENTRIES, error);
}

Enad__Sharing__Record *record_checks_decode_envelope(ProtobufCBinaryData bytes, const char *site,
                                                     enum lane lane, struct pool *pool,
                                                     GError **error)
{
    Enad__Sharing__Record *record = decode(&enad__sharing__record__descriptor, bytes, pool, error);
    return record && check_record(record, site, lane, error) ? record : NULL;
}

static bool check_imprint(const SharedImprint *imprint, struct span span, GError **error)
{
    if (!imprint->digest || !imprint->episode || !imprint->episode->start_time_us ||
        imprint->episode->n_codes)
        return FAIL(error, INVALID_ARGUMENT,
                    "an imprint needs a digest, and an episode with a start and without codes");
    for (size_t i = 0; i < imprint->n_former_ids; i++)
        if (!check_id("a former ID", imprint->former_ids[i], error))
            return false;
    return check_counter("position", imprint->position, span.first, span.last, error) &&
           check_count("former_ids", imprint->n_former_ids, MAX_LIST_ENTRIES, error) &&
           check_id("id", imprint->episode->id, error) &&
           check_episode_within(imprint->episode, MAX_IMPRINT_BYTES, error);
}

/* Only building a map or an arena checks it. */
static bool check_layout(const Mark *mark, GError **error)
{
    struct catalog *catalog = catalog_new();
    bool is_map = mark->kind_case == MARK_KIND(MAP);
    struct site_map *map = is_map ? site_map_new(mark->map, NULL, catalog, error) : NULL;
    struct space *space = is_map ? NULL : space_new(mark->arena, catalog, error);
    bool valid = map || space;
    site_map_unref(map);
    space_unref(space);
    catalog_unref(catalog);
    return valid && (!mark->lineage || lineage_check(mark->lineage, error));
}

static bool check_mark_content(const Mark *mark, GError **error)
{
    switch (mark->kind_case) {
    case MARK_KIND(FORGOTTEN):
        return true;
    case MARK_KIND(TAG):
        return check_name("tag", mark->tag, error);
    case MARK_KIND(RATING):
        return check_finite("rating", mark->rating, error);
    case MARK_KIND(MAP):
    case MARK_KIND(ARENA):
        return check_layout(mark, error);
    case MARK_KIND(RENAME):
        return check_renaming(mark->rename, error);
    case MARK_KIND(ATTRIBUTE):
        return check_attribute(mark->attribute, error);
    case MARK_KIND(TIME_ZONE):
        return check_name("time_zone", mark->time_zone, error);
    case MARK_KIND(CODE):
        return check_code("code", mark->code, error);
    default:
        return FAIL(error, INVALID_ARGUMENT, "a mark is of no known kind");
    }
}

static bool check_mark(const Mark *mark, struct span span, GError **error)
{
    if ((mark->kind_case <= MARK_KIND(RATING)) != (mark->digest != 0))
        return FAIL(error, INVALID_ARGUMENT, "a mark has a digest if it is about an episode");
    return check_counter("position", mark->position, span.first, span.last, error) &&
           check_counter("stamp", mark->stamp, 1, MAX_COUNTER, error) &&
           check_count("bytes in a mark", enad__sharing__mark__get_packed_size(mark),
                       2 * MAX_FRAME_BYTES + MAX_NAME_BYTES, error) &&
           check_mark_content(mark, error);
}

static bool check_lease(const Enad__Sharing__Lease *lease, GError **error)
{
    const Enad__V1__Inhibition *inhibition = lease->inhibition;
    if (inhibition && (inhibition->id != lease->inhibition_id || lease->stamp % 2))
        return FAIL(error, INVALID_ARGUMENT, "a lease contradicts its inhibition");
    return check_origin(lease->origin, LANE_CLOSURES, error) &&
           check_id("inhibition_id", lease->inhibition_id, error) &&
           check_counter("position", lease->position, 1, MAX_COUNTER, error) &&
           check_counter("stamp", lease->stamp, 0, MAX_COUNTER, error) &&
           /* A remaining time is rounded up. */
           check_counter("ttl_us", (uint64_t)lease->ttl_us, 0,
                         (MAX_TTL_SECONDS + (uint64_t)1) * G_USEC_PER_SEC, error) &&
           (!inhibition || (check_inhibition(inhibition, error) &&
                            check_text("author", inhibition->author, MAX_NAME_BYTES, error) &&
                            check_date("created_us", inhibition->created_us, error) &&
                            check_date("expires_us", inhibition->expires_us, error)));
}

static bool check_changes(const Enad__Sharing__Changes *changes, struct span span, GError **error)
{
    if (origin_lane(span.origin) == LANE_MEMORY ? changes->n_leases
                                                : changes->n_imprints + changes->n_marks)
        return FAIL(error, INVALID_ARGUMENT, "its changes belong in the other stream");
    bool valid =
        check_count("changes", changes->n_imprints + changes->n_marks, PAGE_CHANGES, error) &&
        check_count("leases", changes->n_leases, MAX_LIST_ENTRIES, error);
    struct span rest = span;
    for (size_t i = 0; valid && i < changes->n_imprints; i++) {
        valid = check_imprint(changes->imprints[i], rest, error);
        rest.first = changes->imprints[i]->position + 1;
    }
    for (size_t i = 0; valid && i < changes->n_marks; i++)
        valid = check_mark(changes->marks[i], span, error);
    for (size_t i = 0; valid && i < changes->n_leases; i++)
        valid = check_lease(changes->leases[i], error);
    return valid;
}

Enad__Sharing__Changes *record_checks_decode_changes(ProtobufCBinaryData bytes, struct span span,
                                                     struct pool *pool, GError **error)
{
    Enad__Sharing__Changes *changes =
        decode(&enad__sharing__changes__descriptor, bytes, pool, error);
    return changes && check_changes(changes, span, error) ? changes : NULL;
}
