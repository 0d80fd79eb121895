/* What a file held at its last sync, so that a power cut can take back what came after. */
#pragma once

#include <glib.h>
#include <sqlite3.h>

struct unsynced {
    sqlite3_file *file;
    const sqlite3_io_methods *real;
    sqlite3_int64 synced_size;
    /* From the number of each sector changed since to its bytes then. */
    GHashTable *sectors;
};

void unsynced_init(struct unsynced *unsynced, sqlite3_file *file);
void unsynced_note_sync(struct unsynced *unsynced);

/* Call before the bytes from `begin` up to `end` change. */
void unsynced_note_change(struct unsynced *unsynced, sqlite3_int64 begin, sqlite3_int64 end);
sqlite3_int64 unsynced_file_size(const struct unsynced *unsynced);

/* Each changed sector, and the new length, reaches the disk by this chance. */
void unsynced_tear(struct unsynced *unsynced, GRand *random, double survival);
