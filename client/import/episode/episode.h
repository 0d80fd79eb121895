/* Building, copying and comparing episodes step by step. */
#pragma once

#include "client/common/calls.h"
#include "client/formats/values/numbers.h"

typedef struct {
    const char *from;
    /* "" for the default: the name of `to`, or a pause. */
    const char *action;
    /* NULL if the end point is unknown. */
    const char *to;
    int64_t micros;
} Step;

Step episode_step(const Episode *episode, size_t index);

/* The action's name with the default filled in. It is "" only for a pause. */
const char *step_action(const Step *step);
bool same_try(const Step *one, const Step *other);
bool same_step(const Step *one, const Step *other);
bool same_tags(char *const *tags, size_t count, const Episode *episode);

/* An episode in the making. It borrows its names. */
typedef struct {
    GPtrArray *nodes;
    GPtrArray *actions;
    GArray *seconds;
    GArray *untimed_steps;
    /* Holds the poses and codes of a row. */
    GPtrArray *visit_store;
    bool has_actions;
    bool ends_unknown;
} Draft;

void draft_init(Draft *draft);
void draft_clear(Draft *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

void draft_begin(Draft *draft, const char *first_node);
void draft_add_step(Draft *draft, const Step *step);
void draft_add_duration(Draft *draft, int64_t micros);

/* The draft's steps, or only its durations, as an episode's fields until the draft changes. */
void draft_lend(const Draft *draft, Episode *episode);
void draft_lend_durations(const Draft *draft, Episode *episode);

/* An episode in one block of memory, to be freed with g_free. It may be cast to an Episode. */
typedef struct {
    Episode episode;
    /* Of everything but the key, the ID, the author and the robot. */
    uint64_t content_hash;
    /* Roughly the packed size. */
    size_t bytes;
    char key[MAX_NAME_BYTES + 1];
} OwnedEpisode;

/* Poses and codes become nodes, as visit_names.h describes. */
OwnedEpisode *episode_copy(const Episode *episode);
