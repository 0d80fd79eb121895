/* The inhibitions in force at one version. Immutable. */
#pragma once

#include "daemon/memory/catalog.h"
#include "enad.pb-c.h"

struct closure {
    Enad__V1__Inhibition *record;
    /* NOWHERE while no episode has named it. */
    uint32_t node;
};

struct closures {
    uint32_t count;
    struct closure at[];
};

/* A reference-counted deep copy. */
Enad__V1__Inhibition *inhibition_copy(const Enad__V1__Inhibition *inhibition);
void inhibition_unref(Enad__V1__Inhibition *inhibition);

/* `inhibitions` holds results of inhibition_copy. */
struct closures *closures_new(const GPtrArray *inhibitions, struct catalog *catalog);
struct closures *closures_ref(struct closures *closures);
void closures_unref(struct closures *closures);

Enad__V1__Inhibition **closures_list(const struct closures *closures, struct arena *arena,
                                     size_t *count);
