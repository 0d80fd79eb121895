/* One page of a search through blocks of decisions, from the newest back. */
#pragma once

#include "daemon/memory/memory.h"
#include "daemon/writer/decisions/decision_block.h"

struct decision_search {
    const Enad__V1__ListDecisionsRequest *filter;
    /* All names of the filter's node, and then NULL. */
    const char **node_names;
    int64_t since_us;
    int64_t before_us;
    /* Only decisions with a lower ordinal are still to be searched. */
    uint64_t below;
    struct pool *pool;
    Enad__V1__DecisionSummary **found;
    uint32_t count;
    uint32_t room;
};

/* `below` may be 0, to begin at the newest. */
struct decision_search decision_search_begin(const struct memory *memory,
                                             const Enad__V1__ListDecisionsRequest *filter,
                                             uint64_t below, uint32_t room, struct pool *pool);

struct searched_block {
    uint64_t first_id;
    uint64_t first_ordinal;
    ProtobufCBinaryData records;
};

/* Goes back through it until the page is full, but not below the ordinal `oldest`. */
void decision_search_block(struct decision_search *search, struct searched_block block,
                           uint64_t oldest);
