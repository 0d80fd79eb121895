#include "daemon/base/groups.h"

uint32_t groups_init(struct groups *groups, const uint32_t *owners, uint32_t member_count,
                     uint32_t owner_count)
{
    uint32_t *first = g_new0(uint32_t, owner_count + 2);
    for (uint32_t member = 0; member < member_count; member++)
        if (owners[member] != NO_OWNER)
            first[owners[member] + 2]++;
    uint32_t in_use = 0;
    for (uint32_t owner = 0; owner < owner_count; owner++) {
        in_use += owner > 0 && first[owner + 2] > 0;
        first[owner + 2] += first[owner + 1];
    }
    *groups = (struct groups){first, g_new(uint32_t, first[owner_count + 1] + 1)};
    for (uint32_t member = 0; member < member_count; member++)
        if (owners[member] != NO_OWNER)
            groups->members[first[owners[member] + 1]++] = member;
    return in_use;
}

void groups_clear(struct groups *groups)
{
    g_free(groups->first);
    g_free(groups->members);
}
