/* Suggests known nodes for a name that may be a typing slip. */
#pragma once

#include "daemon/memory/memory.h"

/* It reads every name, which is too slow for the event loop. */
Enad__V1__UnknownNode *suggest_near_names(const struct memory *memory, char *name,
                                          struct pool *pool);
