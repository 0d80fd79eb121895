/* The database together with the memory that mirrors it. Only the writer thread uses it. */
#pragma once

#include "daemon/writer/edit.h"
#include "daemon/writer/failure_log.h"
#include "daemon/writer/transaction.h"
#include "daemon/writer/working_copy.h"
#include "storage/sql.h"

struct writer {
    int lock_file;
    struct sql sql;
    struct working_copy working;
    /* The last version committed. */
    struct memory *memory;
    struct transaction transaction;
    struct failure_log failures;

    /* Each of these belongs to the folder of that name. */
    struct episodes *episodes;
    struct inhibitions *inhibitions;
    struct decisions *decisions;

    /* Both belong to sharing/, and are NULL unless the database has joined a site. */
    const struct edit_listener *listener;
    struct ledger *ledger;
};

/* Close it even after a failure. */
bool writer_open(struct writer *writer, const char *path, uint64_t max_decisions, GError **error);
void writer_close(struct writer *writer);

/* Reads all that a start needs, through an open `sql`. `load_w` returns the number of episodes. */
void writer_load(struct writer *writer, uint64_t max_decisions,
                 uint64_t (*load_w)(struct writer *writer));

static inline void writer_announce(struct writer *writer, struct edit edit)
{
    if (writer->listener)
        writer->listener->note_edit(writer, &edit);
}
