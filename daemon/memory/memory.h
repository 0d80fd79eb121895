/* Everything that enad knows at one version. Immutable, so any thread may plan on it. */
#pragma once

#include "daemon/memory/fingerprints.h"
#include "daemon/memory/segment.h"
#include "daemon/site/closures.h"
#include "daemon/site/topology.h"

struct version {
    /* Rises with every change. */
    uint64_t number;
    /* The last sequence number given to an episode. */
    uint64_t imprints;
    /* The latest believed start of an episode, or 0. */
    int64_t newest_us;
    /* Rises when results can no longer be brought up to date, and must be derived anew. */
    uint64_t epoch;
    /* Nor can those of a number below this: what was forgotten since is no longer at hand. */
    uint64_t horizon;
    /* How often unused names have been freed. That changes no answer, and not the number. */
    uint64_t sweeps;
};

/* Copies of the episodes that one version forgot. */
struct forgetting {
    uint64_t version;
    struct segment *episodes;
};

struct memory {
    struct version version;
    struct catalog *catalog;
    struct catalog_sizes sizes;
    struct topology *topology;
    struct closures *closures;
    struct site site;
    struct fingerprints fingerprints;
    /* In sequence order. */
    GPtrArray *segments;
    /* Of struct forgetting: all after the horizon, oldest first. */
    GArray *forgettings;
    uint64_t episode_count;
    uint64_t step_count;
    /* NULL, or the owner of all but the closures. */
    struct memory *base;
};

struct memory *memory_ref(struct memory *memory);
void memory_unref(struct memory *memory);

/* The same version, with those of the inhibitions that it lacks in force too. */
struct memory *memory_with_inhibitions(struct memory *base, const GPtrArray *inhibitions);

/* These return 0 for a name that neither an episode nor the map has. */
uint32_t memory_find_node(const struct memory *memory, const char *name);
uint32_t memory_find_tag(const struct memory *memory, const char *name);
uint32_t memory_find_action(const struct memory *memory, uint32_t node, const char *name);

/* The name of a node may stand for several edges to it. Adds them all, and returns one. */
uint32_t memory_find_actions(const struct memory *memory, uint32_t node, const char *name,
                             GArray *actions);

/* Adds the node of that name, or else the nodes of the station. Returns whether there is either. */
bool memory_find_place(const struct memory *memory, const char *name, GArray *nodes);

/* Finds the first episode whose sequence number is at least `sequence`. */
bool memory_seek(const struct memory *memory, uint64_t sequence, struct episode *episode);

bool memory_has(const struct memory *memory, uint64_t sequence);

/* For a version that is not below the horizon. */
bool memory_has_forgotten_since(const struct memory *memory, uint64_t version);

/* The ID of the first revision after `version`, or the one that the next will get. */
uint32_t memory_first_revision_after(const struct memory *memory, uint64_t version);

/* From the sequence number of each episode that has been revised since `version` to the annotation
 * that it had then. NULL if there is none. */
GHashTable *memory_annotations_at(const struct memory *memory, uint64_t version);

static inline char *node_name(const struct memory *memory, uint32_t node)
{
    return key_name(catalog_name(memory->catalog, TABLE_NODES, node));
}

static inline char *action_name(const struct memory *memory, uint32_t action)
{
    return memory->topology->action_names[action];
}
