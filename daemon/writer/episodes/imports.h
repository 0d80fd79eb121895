/* What lets the import of a log put right, or respect, what has happened since the last one. */
#pragma once

#include "daemon/writer/writer.h"

/* These three within a transaction. The first goes before the episode's removal. */
struct forgotten_run imports_note_forgotten(struct writer *writer, uint64_t sequence,
                                            struct pool *pool);
/* Stores such a note, of the episode with this ID. */
void imports_keep_out(struct writer *writer, uint64_t id, struct forgotten_run run);
/* Forgets those that are the author's, or with NULL, all. */
void imports_withdraw(struct writer *writer, const uint64_t *ids, size_t count, const char *author);

/* Whether it is a run that was forgotten on request, perhaps grown since. */
bool imports_is_forgotten(struct writer *writer, const Enad__V1__Episode *episode);

void imports_list_unfinished(struct writer *writer, struct pool *pool,
                             Enad__V1__ListEpisodesResponse *response);
void imports_list_forgotten(struct writer *writer, const Enad__V1__Context *context,
                            uint64_t first_id, struct pool *pool,
                            Enad__V1__ListEpisodesResponse *response);
