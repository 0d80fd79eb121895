/* Members listed by owner, in two flat arrays. */
#pragma once

#include "daemon/base/ids.h"

#define NO_OWNER UINT32_MAX

struct groups {
    uint32_t *first;
    uint32_t *members;
};

/* `owners` has an entry per member. Returns how many owners other than 0 have members. */
uint32_t groups_init(struct groups *groups, const uint32_t *owners, uint32_t member_count,
                     uint32_t owner_count);
void groups_clear(struct groups *groups);

/* Ascending. */
static inline struct ids groups_get(const struct groups *groups, uint32_t owner)
{
    uint32_t first = groups->first[owner];
    return (struct ids){groups->members + first, groups->first[owner + 1] - first};
}
