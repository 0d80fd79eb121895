/* What lets the import of a log put right, or respect, what has happened since the last one. */
#pragma once

#include "daemon/writer/writer.h"

/* These two within a transaction. The first goes before the episode's removal. */
struct forgotten_run imports_note_forgotten(struct writer *writer, uint64_t sequence);
/* Forgets those that are the author's, or with NULL, all. */
void imports_withdraw(struct writer *writer, const uint64_t *ids, size_t count, const char *author);

/* Whether it is a run that was forgotten on request, perhaps grown since. */
bool imports_is_forgotten(struct writer *writer, const Enad__V1__Episode *episode);

void imports_list_unfinished(struct writer *writer, struct pool *pool,
                             Enad__V1__ListEpisodesResponse *response);
