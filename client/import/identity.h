/* The keys by which a later import recognises what an earlier one stored, and their look-up.
 * Changing how any key is made would import every old log a second time. */
#pragma once

#include "client/import/episode.h"

typedef struct {
    uint64_t high;
    uint64_t low;
} Digest;

Digest digest_number(Digest digest, int64_t number);
Digest digest_text(Digest digest, const char *text);
Digest digest_texts(Digest digest, char *const *texts, size_t count);
Digest digest_step(Digest digest, const Step *step);

/* Writes LABEL@HEX, or only HEX for an empty label. */
void format_key(char key[static MAX_NAME_BYTES + 1], const char *label, Digest digest);

/* How the start of a log without dates compares with a stored log under the same keys. */
typedef struct {
    size_t same;
    size_t different;
    size_t same_before_first_difference;
} Agreement;

void agreement_add(Agreement *agreement, bool same);

/* Whether this is plainly another log, not the same one grown or edited. `has_labels` says that
 * runs are known by name; otherwise one inserted row makes all that follow look different. */
bool is_another_log(const Agreement *agreement, bool has_labels);

/* Stored episodes by key. */
typedef struct {
    GHashTable *by_key;
    GPtrArray *episodes;
} Stored;

void stored_init(Stored *stored);
void stored_clear(Stored *stored);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stored, stored_clear)

/* Returns the copy that it keeps. */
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
