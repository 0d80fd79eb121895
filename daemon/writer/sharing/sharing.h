/* Turns this gateway's edits into changes for the others. A database joins a site for good, and
 * from then on notes its changes whether or not it has a broker. */
#pragma once

#include "daemon/writer/writer.h"

/* The site is not named, or is not the database's. */
#define SITE_ERROR g_quark_from_static_string("enad-site-error")

/* As in enad.v1.Replication. */
struct sharing_status {
    uint64_t unsent_changes;
    uint64_t records_refused;
    uint64_t conflicts;
    uint64_t episodes_waiting;
};

/* Call once the inhibitions are loaded. */
void sharing_load(struct writer *writer);
/* Makes its own transaction. An empty name means the site that it has joined before. */
bool sharing_join(struct writer *writer, const char *site, GError **error);
/* NULL unless it has joined one. */
const char *sharing_site(const struct writer *writer);
/* Stores what has been learnt of the streams since the last commit, in a transaction of its own. */
void sharing_save(struct writer *writer);
/* Call between transactions. Wakes the streams that have something new to send. */
struct sharing_status sharing_wake_streams(struct writer *writer);
