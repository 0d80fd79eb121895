/* Gives each row of a log of episodes an identity, in the order they are read. */
#pragma once

#include "client/import/episode_log/episode_rows.h"
#include "client/import/store/additions.h"

typedef enum {
    /* The row has its own key or an enad_id. */
    KNOWN_BY_KEY,
    KNOWN_BY_TIME,
    /* Other logs may use the same label or row number, so these keys depend on the log's slot. */
    KNOWN_BY_LABEL,
    KNOWN_BY_ROW_NUMBER,
} KnownBy;

typedef struct {
    /* What is left to store, or NULL. */
    OwnedEpisode *rest;
    size_t line;
    KnownBy known_by;
    Digest digest;
    char *label;
    /* How many stored episodes hold the start of this run. */
    unsigned pieces;
} Run;

typedef struct {
    Digest dated_root;
    Digest undated_root;
    Digest first_run;
    bool has_first_run;
    /* Hashes of identities, with a count or the hash of the content. */
    GHashTable *seen;
} RunNamer;

void run_namer_init(RunNamer *namer, const Import *import);
void run_namer_clear(RunNamer *namer);

typedef enum {
    RUN_NEW,
    RUN_REPEATED,
    RUN_CONTRADICTED,
} RunNovelty;

/* Sets the run's identity, and tells whether an earlier row had the same key or enad_id. */
RunNovelty name_run(RunNamer *namer, const EpisodeRow *row, size_t row_number, Run *run);

/* Writes the key of the run's next piece into `rest`. */
void run_set_key(const Run *run, unsigned slot);
