#include "tests/faults/unsynced.h"

enum {
    SECTOR_BYTES = 512
};

sqlite3_int64 unsynced_file_size(const struct unsynced *unsynced)
{
    sqlite3_int64 size = 0;
    unsynced->real->xFileSize(unsynced->file, &size);
    return size;
}

void unsynced_init(struct unsynced *unsynced, sqlite3_file *file)
{
    *unsynced = (struct unsynced){file, file->pMethods,
                                  .sectors = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    unsynced_note_sync(unsynced);
}

void unsynced_note_sync(struct unsynced *unsynced)
{
    g_hash_table_remove_all(unsynced->sectors);
    unsynced->synced_size = unsynced_file_size(unsynced);
}

void unsynced_note_change(struct unsynced *unsynced, sqlite3_int64 begin, sqlite3_int64 end)
{
    for (sqlite3_int64 sector = begin / SECTOR_BYTES; sector * SECTOR_BYTES < end; sector++) {
        if (g_hash_table_contains(unsynced->sectors, GSIZE_TO_POINTER(sector)))
            continue;
        /* A read beyond the end gives zeros. */
        void *bytes = g_malloc(SECTOR_BYTES);
        unsynced->real->xRead(unsynced->file, bytes, SECTOR_BYTES, sector * SECTOR_BYTES);
        g_hash_table_insert(unsynced->sectors, GSIZE_TO_POINTER(sector), bytes);
    }
}

void unsynced_tear(struct unsynced *unsynced, GRand *random, double survival)
{
    sqlite3_int64 size =
        g_rand_double(random) < survival ? unsynced_file_size(unsynced) : unsynced->synced_size;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, unsynced->sectors);
    for (void *sector, *bytes; g_hash_table_iter_next(&iterator, &sector, &bytes);)
        if (g_rand_double(random) >= survival)
            unsynced->real->xWrite(unsynced->file, bytes, SECTOR_BYTES,
                                   (sqlite3_int64)GPOINTER_TO_SIZE(sector) * SECTOR_BYTES);
    unsynced->real->xTruncate(unsynced->file, size);
}
