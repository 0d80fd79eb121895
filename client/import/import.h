/* Stores what a log holds and the daemon does not. Nothing is sent until all of it is checked. */
#pragma once

#include "client/formats/similar_names.h"
#include "client/import/identity.h"
#include "client/import/spool.h"
#include "client/import/stored.h"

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
    /* With nothing stored, there is nothing to look up. */
    bool daemon_is_empty;
    /* The reply that holds the map or the arena, or NULL. */
    Response *site;
    ImportCounts counts;
    /* The log has no dates or names for its runs, so only its beginning tells which log it is. */
    bool is_known_by_its_start;
    bool resembles_a_stored_log;
    SimilarNames *nodes;
    SimilarNames *tags;
} Import;

/* Reads the log into the spool. Bad rows are reported through the log, and are no failure. */
bool import_prepare(Import *import, Log *log, EnadClient *client, GError **error);
void import_clear(Import *import);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Import, import_clear)

/* For the two ways of merging: queues a new episode, and takes it. */
bool import_add(Import *import, OwnedEpisode *episode, GError **error);

/* Returns whether a log without dates is the stored one, and notes where that is a guess. */
bool import_weigh_agreement(Import *import, const Agreement *agreement, bool has_labels);

/* What all keys of this log start from. Runs without dates are told apart by --tag too. */
Digest import_root_digest(const Import *import, bool dated);

bool merge_episode_rows(Import *import, GError **error);
bool merge_step_rows(Import *import, GError **error);
