#include "daemon/writer/sharing/spans.h"

#include <string.h>

struct spans spans_new(void)
{
    return (struct spans){g_array_new(false, false, sizeof(struct span)),
                          g_hash_table_new(NULL, NULL)};
}

void spans_clear(struct spans *spans)
{
    g_clear_pointer(&spans->runs, g_array_unref);
    g_clear_pointer(&spans->unsaved, g_hash_table_unref);
}

/* The index of the first run that does not end before this change. */
static uint32_t seek(const struct spans *spans, uint64_t origin, uint64_t position)
{
    uint32_t low = 0;
    for (uint32_t high = spans->runs->len; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        struct span run = spans_at(spans, middle);
        if (run.origin != origin ? run.origin < origin : run.last < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool begins_by(const struct spans *spans, uint32_t index, uint64_t origin, uint64_t position)
{
    return index < spans->runs->len && spans_at(spans, index).origin == origin &&
           spans_at(spans, index).first <= position;
}

static void replace(struct spans *spans, uint32_t begin, uint32_t end, const struct span *runs,
                    uint32_t count)
{
    if (end - begin == count) {
        memcpy(&g_array_index(spans->runs, struct span, begin), runs, count * sizeof(*runs));
        return;
    }
    g_array_remove_range(spans->runs, begin, end - begin);
    g_array_insert_vals(spans->runs, begin, runs, count);
}

void spans_add(struct spans *spans, struct span span)
{
    uint32_t begin = seek(spans, span.origin, span.first - 1);
    uint32_t end = begin;
    for (; begins_by(spans, end, span.origin, span.last + 1); end++) {
        span.first = MIN(span.first, spans_at(spans, end).first);
        span.last = MAX(span.last, spans_at(spans, end).last);
    }
    replace(spans, begin, end, &span, 1);
    g_hash_table_add(spans->unsaved, GSIZE_TO_POINTER(span.origin));
}

void spans_remove(struct spans *spans, struct span span)
{
    uint32_t begin = seek(spans, span.origin, span.first);
    uint32_t end = begin;
    while (begins_by(spans, end, span.origin, span.last))
        end++;
    if (begin == end)
        return;
    struct span rest[2];
    uint32_t count = 0;
    if (spans_at(spans, begin).first < span.first)
        rest[count++] = (struct span){span.origin, spans_at(spans, begin).first, span.first - 1};
    if (spans_at(spans, end - 1).last > span.last)
        rest[count++] = (struct span){span.origin, span.last + 1, spans_at(spans, end - 1).last};
    replace(spans, begin, end, rest, count);
    g_hash_table_add(spans->unsaved, GSIZE_TO_POINTER(span.origin));
}

bool spans_overlap(const struct spans *spans, struct span span)
{
    return begins_by(spans, seek(spans, span.origin, span.first), span.origin, span.last);
}

bool spans_find_gap(const struct spans *spans, struct span span, struct span *gap)
{
    uint32_t index = seek(spans, span.origin, span.first);
    if (begins_by(spans, index, span.origin, span.first))
        span.first = spans_at(spans, index++).last + 1;
    if (begins_by(spans, index, span.origin, span.last))
        span.last = spans_at(spans, index).first - 1;
    if (gap)
        *gap = span;
    return span.first <= span.last;
}

uint64_t spans_count(const struct spans *spans)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < spans->runs->len; i++)
        count += spans_at(spans, i).last - spans_at(spans, i).first + 1;
    return count;
}

void spans_load(struct spans *spans, struct sql *sql, struct span_set set)
{
    g_autoptr(Rows) rows = span_table_rows(sql, set);
    for (struct span span; span_table_next(sql, rows, &span);)
        spans_add(spans, span);
    spans_note_saved(spans);
}

void spans_save(const struct spans *spans, struct sql *sql, struct span_set set)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, spans->unsaved);
    for (void *key; g_hash_table_iter_next(&iterator, &key, NULL);) {
        uint64_t origin = GPOINTER_TO_SIZE(key);
        span_table_delete(sql, set, origin);
        for (uint32_t i = seek(spans, origin, 0); begins_by(spans, i, origin, UINT64_MAX); i++)
            span_table_insert(sql, set, spans_at(spans, i));
    }
}

void spans_note_saved(struct spans *spans)
{
    g_hash_table_remove_all(spans->unsaved);
}
