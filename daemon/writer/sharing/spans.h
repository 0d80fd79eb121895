/* Sets of changes, as runs of positions. */
#pragma once

#include "daemon/base/ids.h"
#include "storage/sharing/stream_tables.h"

struct spans {
    /* Of struct span: ascending, and no two touch. */
    GArray *runs;
    /* The origins whose runs have changed since spans_note_saved. */
    GHashTable *unsaved;
};

static inline struct span span_of(struct change change)
{
    return (struct span){change.origin, change.position, change.position};
}

static inline bool span_has(struct span span, struct change change)
{
    return change.origin == span.origin && change.position >= span.first &&
           change.position <= span.last;
}

static inline struct span spans_at(const struct spans *spans, uint32_t index)
{
    return g_array_index(spans->runs, struct span, index);
}

struct spans spans_new(void);
void spans_clear(struct spans *spans);

void spans_add(struct spans *spans, struct span span);
void spans_remove(struct spans *spans, struct span span);

bool spans_overlap(const struct spans *spans, struct span span);
/* Finds the first part of `span` that the set lacks. `gap` may be NULL. */
bool spans_find_gap(const struct spans *spans, struct span span, struct span *gap);
uint64_t spans_count(const struct spans *spans);

/* The spans table. */
void spans_load(struct spans *spans, struct sql *sql, struct span_set set);
void spans_save(const struct spans *spans, struct sql *sql, struct span_set set);
void spans_note_saved(struct spans *spans);
