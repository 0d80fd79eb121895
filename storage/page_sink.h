/* An empty SQLite database whose pages go to a function in place of a file. With it SQLite's own
 * backup can be streamed, and needs no room on the disk. */
#pragma once

#include <sqlite3.h>
#include <stddef.h>
#include <stdint.h>

struct page_sink {
    void (*write)(void *data, uint64_t offset, const void *page, size_t length);
    void *data;
};

/* Returns SQLite's result code. Close the connection even after a failure. No page can be read
 * back. */
int page_sink_open(struct page_sink sink, sqlite3 **connection);
