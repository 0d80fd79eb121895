/* Makes, renews and ends inhibitions. They take effect even if they cannot be stored. */
#pragma once

#include "storage/database.h"

/* Who made an inhibition that is in force, or NULL if it is not. */
const char *inhibitions_author(const struct database *database, uint64_t id);

/* Call these within a transaction. */
bool inhibitions_add(struct database *database, const Enad__V1__InhibitNodeRequest *request,
                     char *author, Enad__V1__InhibitNodeResponse *response, GError **error);
bool inhibitions_renew(struct database *database, const Enad__V1__RenewRequest *request,
                       Enad__V1__RenewResponse *response, GError **error);
bool inhibitions_release(struct database *database, uint64_t id, struct arena *arena,
                         Enad__V1__ReleaseResponse *response, GError **error);

/* Ends those whose time is up, and corrects the dates of the others if the clock has been set, in a
 * transaction of its own. Returns the microseconds until the next is due, or INT64_MAX. */
int64_t inhibitions_keep_time(struct database *database);
