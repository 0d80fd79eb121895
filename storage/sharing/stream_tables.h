/* How far each stream of each broker has been read, and sets of changes. */
#pragma once

#include "storage/sharing/change.h"

/* The times tell a stream from one that was made anew, or lost its end and has grown again. */
struct bookmark {
    int64_t anchor_ns;
    uint64_t sequence;
    int64_t time_ns;
};

struct stream_record {
    int64_t id;
    const char *domain;
    int lane;
    struct bookmark bookmark;
};

/* Names a set of changes. The stream is 0 for a set of the whole database. */
struct span_set {
    int64_t stream;
    const char *kind;
};

/* By ID. */
Rows *stream_table_rows(struct sql *sql);
bool stream_table_next(struct sql *sql, Rows *rows, struct stream_record *record);
void stream_table_write(struct sql *sql, struct stream_record record);

Rows *span_table_rows(struct sql *sql, struct span_set set);
bool span_table_next(struct sql *sql, Rows *rows, struct span *span);
void span_table_insert(struct sql *sql, struct span_set set, struct span span);
void span_table_delete(struct sql *sql, struct span_set set, uint64_t origin);
