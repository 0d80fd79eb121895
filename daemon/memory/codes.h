/* Sparse observation codes, each of which is a node. */
#pragma once

#include "daemon/memory/memory.h"

struct code {
    uint32_t node;
    uint32_t count;
    uint32_t bits[];
};

/* The name of the node that has exactly this code. */
char *code_name(const Enad__V1__Code *code, struct pool *pool);

/* For the writer. */
void code_register(struct catalog *catalog, uint32_t node, struct ids bits);

/* NULL if the node has none. `sizes` bounds what is looked at. */
Enad__V1__Code *code_of_node(struct catalog *catalog, struct catalog_sizes sizes, uint32_t node,
                             struct pool *pool);

/* The known node whose code is clearly the nearest, or NOWHERE. */
uint32_t code_match(const struct memory *memory, const Enad__V1__Code *code);

/* Counts the ones of a code that occur in an episode. */
struct code_probe {
    const struct topology *topology;
    size_t words;
    /* Per node, the row of `masks` that says which of the ones it shares. Row 0 is empty. */
    uint32_t *rows;
    uint64_t *masks;
};

struct code_probe code_probe_new(const struct memory *memory, const Enad__V1__Code *code,
                                 struct pool *pool);
uint32_t code_probe_count(const struct code_probe *probe, struct episode episode);
