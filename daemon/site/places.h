/* Which place a name or a key stands for.
 *
 * A name that comes from a client becomes a key at once, and only keys are stored and shared. A key
 * never passes to another place, but a place may have many: new maps give it others, as the lineage
 * says, and renamings join places for as long as they hold. */
#pragma once

#include "daemon/site/site.h"

/* The key that a name stands for now. */
char *places_key(const struct site *site, const char *name);

/* The key that new maps have left the place with. It takes no account of renaming. */
char *places_present_key(const struct site *site, struct catalog *catalog, const char *key);

/* The node of that present key, or else of the key itself, or else NOWHERE. */
uint32_t places_find(const struct site *site, struct catalog *catalog, const char *key);

/* Per node of the catalog, the one that stands for its place. NULL if each stands for itself. */
uint32_t *places_resolve_all(const struct site *site, struct catalog *catalog);

/* Adds the key of the name, and then the present keys that renamings have joined with it. */
void places_list_synonyms(const struct site *site, struct catalog *catalog, const char *name,
                          GPtrArray *keys);

/* For many names: from each such present key to all of its place, the one that stands for it first.
 */
GHashTable *places_index_synonyms(const struct site *site, struct catalog *catalog);
