/* Copies a snapshot of a database page by page, to a function in place of a file. It is SQLite's
 * own backup, streamed, and needs no room on the disk. */
#pragma once

#include "storage/sql.h"

struct page_sink {
    void (*write)(void *data, uint64_t offset, const void *page, size_t length);
    void *data;
};

struct file_copy {
    /* It holds any failure. */
    struct sql source;
    sqlite3 *target;
    sqlite3_backup *backup;
};

/* Close it even after a failure. */
void file_copy_open(struct file_copy *copy, const char *path, struct page_sink sink);
void file_copy_close(struct file_copy *copy);

/* Returns the size of the whole copy once it is complete, and 0 before. */
uint64_t file_copy_continue(struct file_copy *copy, int pages);
