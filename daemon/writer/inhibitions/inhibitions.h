/* Makes, renews and ends inhibitions. They take effect even if they cannot be stored. */
#pragma once

#include "daemon/writer/writer.h"

/* NULL unless it is in force. */
const struct inhibition *inhibitions_find(const struct writer *writer, uint64_t id);

/* The part of a record that a request gives. It borrows from the request. */
Enad__V1__Inhibition inhibitions_from_request(const Enad__V1__InhibitNodeRequest *request);

/* For any thread, as a request arrives. Its time to live begins. It borrows from the request. */
struct inhibition inhibitions_draft(const Enad__V1__InhibitNodeRequest *request, uint64_t id,
                                    char *author, struct pool *pool);

/* For any thread. Each adds a stand-in to a job's `early`, unless the writer would refuse it. */
bool inhibitions_add_early(const struct inhibition *draft, const struct memory *memory,
                           GPtrArray *early, GError **error);
void inhibitions_renew_early(const Enad__V1__Inhibition *record, double ttl_seconds,
                             const struct memory *memory, GPtrArray *early);

static inline GPtrArray *inhibitions_new_array(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)inhibition_unref);
}

/* From now on keeps them in the order that the gateways of a site share. */
void inhibitions_sort(struct writer *writer);

/* Call these within a transaction. */
bool inhibitions_add(struct writer *writer, const struct inhibition *draft,
                     Enad__V1__InhibitNodeResponse *response, GError **error);
bool inhibitions_renew(struct writer *writer, const Enad__V1__RenewRequest *request,
                       Enad__V1__RenewResponse *response, GError **error);
bool inhibitions_release(struct writer *writer, uint64_t id, struct pool *pool,
                         Enad__V1__ReleaseResponse *response, GError **error);

/* Likewise, after refusing a job with these stand-ins, of which other gateways may have heard. */
void inhibitions_retract(struct writer *writer, const GPtrArray *early);

/* Likewise, before and after a new map: pins them, and gives them the names that it has. */
void inhibitions_follow_site(struct writer *writer);

/* Likewise, for what another gateway has done. The first takes the time to live, the deadline and
 * the record from `state`. Without a record it changes only an inhibition that is in force. */
bool inhibitions_impose(struct writer *writer, uint64_t id, const struct inhibition *state,
                        GError **error);
void inhibitions_lift(struct writer *writer, uint64_t id);

/* Ends those whose time was up at `done_until`, when the oldest job that still waits arrived, and
 * corrects the dates of the others if the clock has been set, in a transaction of its own. Returns
 * the microseconds until the next is due, or INT64_MAX. */
int64_t inhibitions_keep_time(struct writer *writer, int64_t done_until);
