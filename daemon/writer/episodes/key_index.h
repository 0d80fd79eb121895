/* From the hashes of episodes' keys to their sequence numbers.
 *
 * It is in memory, since random keys would make an SQL index rewrite a page per episode. It is no
 * GHashTable, which would take twice the room and be most of what an episode costs beside its
 * steps. */
#pragma once

#include "daemon/memory/segment.h"

/* Of the episodes in these segments. */
struct key_index *key_index_new(const GPtrArray *segments);
void key_index_free(struct key_index *index);

/* A hash of 0 stands for no key. */
void key_index_add(struct key_index *index, uint32_t hash, uint64_t sequence);

/* Appends every sequence number up to `last` that was added with this hash, and perhaps others. */
void key_index_find(const struct key_index *index, uint32_t hash, uint64_t last, GArray *sequences);
