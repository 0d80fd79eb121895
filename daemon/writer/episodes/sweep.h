/* Frees the names, annotations, codes and moves that nothing uses any more. */
#pragma once

#include "daemon/writer/writer.h"

/* A catalog without them, or NULL if there are none. Unless `thorough`, also NULL if they are too
 * few to be worth copying the rest. No segment may hold a forgotten episode. */
struct catalog *sweep_catalog(const struct writer *writer, bool thorough);
