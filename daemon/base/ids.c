#include "daemon/base/ids.h"

#include <stdlib.h>

static int compare_ids(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

struct ids ids_make_set(uint32_t *values, size_t count)
{
    if (count > 1)
        qsort(values, count, sizeof(*values), compare_ids);
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || values[i] != values[kept - 1])
            values[kept++] = values[i];
    return (struct ids){values, kept};
}

bool id_set_has(struct ids set, uint32_t id)
{
    return set.count && bsearch(&id, set.at, set.count, sizeof(id), compare_ids);
}

void id_sets_compare(struct ids a, struct ids b, GArray *differences)
{
    for (uint32_t i = 0, j = 0; i < a.count || j < b.count;) {
        if (j == b.count || (i < a.count && a.at[i] < b.at[j])) {
            id_array_add(differences, a.at[i++]);
        } else if (i == a.count || b.at[j] < a.at[i]) {
            id_array_add(differences, b.at[j++]);
        } else {
            i++;
            j++;
        }
    }
}

bool ids_are_within(struct ids ids, uint32_t min, uint32_t bound)
{
    FOR_EACH_ID (id, ids)
        if (id < min || id >= bound)
            return false;
    return true;
}

int compare_u64(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}
