/* What an import has found so far: the episodes to add, and how much was stored before. */
#pragma once

#include "client/import/episode/identity.h"
#include "client/import/store/renamings.h"
#include "client/import/store/spool.h"
#include "client/import/store/stored.h"
#include "client/import/store/unfinished.h"

typedef struct {
    size_t new_episodes;
    size_t new_steps;
    /* Steps of the log that were stored before. */
    size_t known_steps;
} ImportCounts;

typedef struct {
    Log *log;
    EnadClient *client;
    Spool *spool;
    /* The IDs of stored episodes that are to be replaced. */
    GArray *withdrawn;
    /* The set of IDs of those that rest on an unfinished line of another file. */
    GHashTable *unfinished;
    /* As in renamings.h. */
    GPtrArray *renamed;
    /* With nothing stored, there is nothing to look up. */
    bool daemon_is_empty;
    /* The reply that holds the map or the arena, or NULL. */
    Response *site;
    /* How many of the withdrawn ones a late visit has split. */
    size_t split_episodes;
    ImportCounts counts;
    /* The log has no dates or names for its runs, so only its beginning tells which log it is. */
    bool is_known_by_its_start;
    bool resembles_a_stored_log;
} Import;

/* Queues a new episode, and takes it. `has_last_row` says that it rests on the log's last row. */
bool import_add(Import *import, OwnedEpisode *episode, bool has_last_row, GError **error);

/* Returns whether a log without dates is the stored one, and notes where that is a guess. */
bool import_weigh_agreement(Import *import, const Agreement *agreement, bool has_labels);

/* What all keys of this log start from. Runs without dates are told apart by --tag too. */
Digest import_root_digest(const Import *import, bool dated);
