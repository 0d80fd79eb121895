/* The arena: the free space that trajectories are driven in. */
#pragma once

#include "daemon/writer/writer.h"

void arena_load(struct writer *writer);
/* Call both within a transaction. The first is for what another gateway has done. */
bool arena_set(struct writer *writer, const Enad__V1__Arena *definition, GError **error);
bool arena_define(struct writer *writer, const Enad__V1__Arena *definition, GError **error);
