/* Shares inhibitions. Inhibiting or renewing grants a lease and ends those known at the time;
 * releasing only ends them. So a renewal survives a release that did not know of it.
 *
 * The live leases are in memory, and are never rolled back: they change without the disk too. */
#pragma once

#include "daemon/writer/sharing/ledger.h"
#include "record.pb-c.h"

struct leases *leases_new(void);
void leases_free(struct leases *leases);
void leases_load(struct writer *writer);
void leases_save(struct leases *leases, struct sql *sql);
void leases_note_saved(struct leases *leases);

/* For this gateway's own edits. The second is for a release, or else for expiry. */
void leases_grant(struct ledger *ledger, const struct inhibition *state);
void leases_end(struct ledger *ledger, uint64_t inhibition_id, bool by_release);
void leases_end_own(struct ledger *ledger, uint64_t inhibition_id);

/* As in edit.h. */
bool leases_held_elsewhere(struct writer *writer, uint64_t inhibition_id);

/* For any thread: a lease for a state that the writer has yet to grant or to hand to a link. The
 * writer's own overrules it. */
Enad__Sharing__Lease *leases_give_notice(const struct inhibition *state, uint64_t grantor,
                                         struct change change, struct pool *pool);
/* For an inhibition that is not in force. */
void leases_retract_notices(struct ledger *ledger, uint64_t inhibition_id);

/* Shares the inhibitions of a database that is joining. */
void leases_adopt(struct writer *writer);

/* A lease whose time ran out on the broker has a negative `ttl_us`.
 *
 * Call within a transaction. If that fails, call it again without the disk, with the same
 * `changes`: it has marked the leases that the disk showed to be out of date. */
void leases_take(struct writer *writer, Enad__Sharing__Changes *changes);

void leases_read(struct writer *writer, struct span span, struct pool *pool,
                 Enad__Sharing__Changes *changes);
