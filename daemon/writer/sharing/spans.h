/* Sets of changes, as runs of positions. */
#pragma once

#include "storage/sql.h"

/* Over pointers into a GArray, which may be NULL. */
// NOLINTBEGIN(bugprone-macro-parentheses): it declares a variable.
#define FOR_EACH_ELEMENT(Type, element, array)                                                     \
    for (Type *element = (array) ? (Type *)(array)->data : NULL;                                   \
         element && element < (Type *)(array)->data + (array)->len; element++)
// NOLINTEND(bugprone-macro-parentheses)

struct change {
    uint64_t origin;
    uint64_t position;
};

/* Inclusive. */
struct span {
    uint64_t origin;
    uint64_t first;
    uint64_t last;
};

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

/* From the first two columns. */
static inline struct change change_in_row(Rows *rows)
{
    return (struct change){sql_unsigned(rows, 0), sql_unsigned(rows, 1)};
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
void spans_load(struct spans *spans, struct sql *sql, int64_t stream, const char *kind);
void spans_save(const struct spans *spans, struct sql *sql, int64_t stream, const char *kind);
void spans_note_saved(struct spans *spans);
