/* Finds what earlier imports stored. */
#pragma once

#include "client/import/episode/episode.h"

/* Stored episodes by key. */
typedef struct {
    GHashTable *by_key;
    GPtrArray *episodes;
    /* The IDs of those that count as gone. Borrowed. */
    const GArray *withdrawn;
} Stored;

void stored_init(Stored *stored, const GArray *withdrawn);
void stored_clear(Stored *stored);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stored, stored_clear)

/* Returns the copy that it keeps. */
/* Returns NULL for one that is withdrawn. */
const Episode *stored_add(Stored *stored, const Episode *episode);

/* Adds those of the keys that the daemon has. */
bool stored_fetch(Stored *stored, EnadClient *client, const GPtrArray *keys, GError **error);

static inline const Episode *stored_find(const Stored *stored, const char *key)
{
    return g_hash_table_lookup(stored->by_key, key);
}

/* Sets `id` to an imported episode without a name that has this one's first steps, or to 0. */
bool find_stored_beginning(EnadClient *client, const Episode *episode, uint64_t *id,
                           GError **error);

/* Visits the episodes that started from `first` to `last`, both included. */
bool list_started_between(EnadClient *client, int64_t first, int64_t last, PageVisitor visit,
                          void *data, GError **error);
