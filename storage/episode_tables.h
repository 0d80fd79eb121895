/* Episodes, with the changes to their tags and their poses. Each is known by its sequence number.
 */
#pragma once

#include "enad.pb-c.h"
#include "storage/sql.h"

struct episode_record {
    uint64_t sequence;
    uint64_t id;
    int64_t start_us;
    uint32_t annotation;
    const char *key;
    const char *author;
    const char *robot;
    struct id_list nodes;
    struct id_list action_names;
    struct number_list microseconds;
    /* 0 if the start is believed. */
    int64_t believed_us;
};

struct revision_record {
    uint64_t version;
    uint64_t sequence;
    uint32_t before;
    uint32_t after;
};

/* In order. The range is inclusive. */
Rows *episode_table_rows(struct sql *sql, uint64_t first, uint64_t last);
bool episode_table_next(struct sql *sql, Rows *rows, ProtobufCAllocator *allocator,
                        struct episode_record *record);
void episode_table_insert(struct sql *sql, const struct episode_record *record);
/* With their revisions, trajectories and unfinished lines. */
void episode_table_delete(struct sql *sql, uint64_t first, uint64_t last);

/* These return 0 or false if there is no such episode. */
uint64_t episode_table_find_id(struct sql *sql, uint64_t id);
uint64_t episode_table_id(struct sql *sql, uint64_t sequence);
uint32_t episode_table_annotation(struct sql *sql, uint64_t sequence);
bool episode_table_has_key(struct sql *sql, uint64_t sequence, const char *key);
bool episode_table_has_author(struct sql *sql, uint64_t sequence, const char *author);

/* Appends the episodes that have or had this ID. Only replication gives an episode former IDs. */
void episode_table_with_id(struct sql *sql, uint64_t id, GArray *sequences);

/* Verifies that these tables agree with each other and with the counters. */
void episode_table_check(struct sql *sql);

/* By version. */
Rows *revision_table_rows(struct sql *sql);
bool revision_table_next(struct sql *sql, Rows *rows, struct revision_record *record);
/* Also gives the episode its new annotation. */
void revision_table_insert(struct sql *sql, struct revision_record record);
/* The annotation that an episode was imprinted with, or -1 if it has never been revised. */
int64_t revision_table_original(struct sql *sql, uint64_t sequence);

/* The fingerprints, in order. */
Rows *trajectory_table_rows(struct sql *sql);
bool trajectory_table_next(struct sql *sql, Rows *rows, uint64_t *sequence,
                           ProtobufCBinaryData *fingerprint);
/* Appends all, in order. */
void trajectory_table_list(struct sql *sql, GArray *sequences);
/* NULL unless the episode is a trajectory. */
Enad__V1__Episode *trajectory_table_poses(struct sql *sql, uint64_t sequence,
                                          ProtobufCAllocator *allocator);
void trajectory_table_insert(struct sql *sql, uint64_t sequence, ProtobufCBinaryData fingerprint,
                             const Enad__V1__Episode *poses);
