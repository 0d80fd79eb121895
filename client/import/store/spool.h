/* Checked episodes wait in a temporary file, as packed requests, until the whole log is checked. */
#pragma once

#include "client/import/episode/episode.h"
#include "client/import/log/log.h"

enum {
    /* Small enough to stay in the processor's cache, here and in the daemon. */
    BATCH_BYTES = 1 << 17,
};

typedef struct {
    FILE *file;
    size_t batches;
    /* The OwnedEpisodes of the open batch. */
    GPtrArray *episodes;
    size_t bytes;
    GByteArray *buffer;
    /* What each batch's request has besides its episodes. */
    Enad__V1__ImprintRequest settings;
    /* The runs that were left out as forgotten, and the steps of those that had been queued. */
    size_t skipped;
    size_t skipped_steps;
} Spool;

Spool *spool_new(GError **error);
void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)

/* Takes the episode, even on failure. */
bool spool_add(Spool *spool, OwnedEpisode *episode, GError **error);

/* The same for one that rests on the last line of a log. */
bool spool_add_last(Spool *spool, OwnedEpisode *episode, Enad__V1__UnfinishedLine line,
                    GError **error);

/* Imprints everything. `added` counts the acknowledged new episodes, even on failure.
 * `log` only gets the progress, and may be NULL. */
bool spool_send(Spool *spool, EnadClient *client, const Log *log, size_t *added, GError **error);
