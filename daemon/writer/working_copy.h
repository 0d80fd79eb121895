/* The writer's working copy of memory, from which each version is published. */
#pragma once

#include "daemon/memory/draft.h"
#include "daemon/memory/memory.h"

struct working_copy {
    struct version version;
    struct catalog *catalog;
    GPtrArray *segments;
    /* As in struct memory, which shares it. */
    GArray *forgettings;
    /* Of struct inhibition, oldest first. Set `closures` to NULL after changing them. */
    GPtrArray *inhibitions;
    struct site site;
    struct fingerprints fingerprints;
    /* Episodes forgotten since the fingerprints were last thinned out. */
    uint64_t forgotten;
    /* Per move, how many episodes made it. */
    GArray *move_uses;
    /* Kept from one version to the next. */
    struct topology *topology;
    bool topology_is_stale;
    uint32_t topology_nodes;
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

void working_copy_init(struct working_copy *working);
void working_copy_clear(struct working_copy *working);

/* Adds the episode's moves to the catalog and the episode to the draft. */
void working_copy_draft_episode(struct working_copy *working, struct draft *draft,
                                const struct episode_row *row);

/* Appends segments that follow those already there. */
void working_copy_add_segment(struct working_copy *working, struct segment *segment);
void working_copy_add_draft(struct working_copy *working, struct draft *draft);

/* Gives the segments the revisions in the catalog from this ID on. */
void working_copy_apply_revisions(struct working_copy *working, uint32_t first);

/* Call after replacing the map, the arena or the aliases. */
void working_copy_note_new_layout(struct working_copy *working);

/* Marks the episodes with these ascending sequence numbers as forgotten. */
void working_copy_forget(struct working_copy *working, const GArray *sequences);

/* Puts the segment's remainder, or NULL, in its place. Takes that over. */
void working_copy_shrink_segment(struct working_copy *working, uint32_t index,
                                 struct segment *remainder);

/* Takes over a catalog that lacks only what nothing uses. */
void working_copy_replace_catalog(struct working_copy *working, struct catalog *catalog);

/* The topology that memory would have with this site. */
struct topology *working_copy_try_site(struct working_copy *working, const struct site *site);

struct memory *working_copy_publish(struct working_copy *working);

/* Takes back what has changed since `memory` was published. No segment may have been added. */
void working_copy_revert(struct working_copy *working, const struct memory *memory);
