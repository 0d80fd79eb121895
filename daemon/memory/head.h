/* The writer's working copy of memory, from which each version is published. */
#pragma once

#include "daemon/memory/draft.h"
#include "daemon/memory/memory.h"

struct head {
    struct version version;
    struct catalog *catalog;
    GPtrArray *segments;
    /* Results of inhibition_copy, oldest first. Set `closures` to NULL after changing them. */
    GPtrArray *inhibitions;
    GHashTable *attributes;
    struct space *space;
    /* Per move, how many episodes made it. */
    GArray *move_uses;
    /* Kept from one version to the next. NULL when out of date. */
    struct topology *topology;
    struct closures *closures;
};

/* An episode in catalog IDs, as the database holds it. The arrays are borrowed. */
struct episode_row {
    struct episode_header header;
    struct ids nodes;
    /* Empty, or one per step; 0 is an action without a name. One more step than the nodes make
     * is a try with an unknown end. */
    struct ids labels;
    /* NULL, or one per step; negative if untimed. */
    const int64_t *microseconds;
};

static inline uint32_t row_step_count(const struct episode_row *row)
{
    return MAX(row->nodes.count - 1, row->labels.count);
}

void head_init(struct head *head);
void head_clear(struct head *head);

/* Adds the episode's moves to the catalog and the episode to the draft. */
void head_draft_episode(struct head *head, struct draft *draft, const struct episode_row *row);

/* Appends segments that follow those already there. */
void head_add_segment(struct head *head, struct segment *segment);
void head_add_draft(struct head *head, struct draft *draft);

/* Gives the segments the revisions in the catalog from this ID on. */
void head_apply_revisions(struct head *head, uint32_t first);

/* Takes `space` over. */
void head_set_space(struct head *head, struct space *space);

struct memory *head_publish(struct head *head);

/* Takes back what has changed since `memory` was published. No segment may have been added. */
void head_revert(struct head *head, const struct memory *memory);
