/* Lists of 32-bit IDs. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A view; it owns nothing. */
struct ids {
    const uint32_t *at;
    uint32_t count;
};

#define FOR_EACH_ID(id, list)                                                                      \
    for (struct ids id##_rest = (list); id##_rest.count; id##_rest.count = 0)                      \
        for (uint32_t id; id##_rest.count && ((id) = *id##_rest.at, true);                         \
             id##_rest.at++, id##_rest.count--)

/* Over pointers into a GArray, which may be NULL. */
// NOLINTBEGIN(bugprone-macro-parentheses): it declares a variable.
#define FOR_EACH_ELEMENT(Type, element, array)                                                     \
    for (Type *element = (array) ? (Type *)(array)->data : NULL;                                   \
         element && element < (Type *)(array)->data + (array)->len; element++)
// NOLINTEND(bugprone-macro-parentheses)

static inline GArray *id_array_new(void)
{
    return g_array_new(false, false, sizeof(uint32_t));
}

static inline void id_array_add(GArray *array, uint32_t id)
{
    g_array_append_val(array, id);
}

static inline struct ids ids_of(const GArray *array)
{
    return (struct ids){(const uint32_t *)array->data, array->len};
}

/* Sorts in place, drops repeats, and returns the result. */
struct ids ids_make_set(uint32_t *values, size_t count);

static inline void id_array_make_set(GArray *array)
{
    g_array_set_size(array, ids_make_set((uint32_t *)array->data, array->len).count);
}

bool id_set_has(struct ids set, uint32_t id);

/* Appends, in order, those that are in exactly one of two sets. */
void id_sets_compare(struct ids a, struct ids b, GArray *differences);

/* Whether each is at least `min` and below `bound`. */
bool ids_are_within(struct ids ids, uint32_t min, uint32_t bound);

static inline bool ids_equal(struct ids a, struct ids b)
{
    return a.count == b.count && (!a.count || memcmp(a.at, b.at, a.count * sizeof(*a.at)) == 0);
}

/* For qsort. */
int compare_u64(const void *left, const void *right);
