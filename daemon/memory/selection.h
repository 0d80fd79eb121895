/* Decides which episodes a context makes active, and which of those it prefers. */
#pragma once

#include "daemon/memory/arena.h"
#include "daemon/memory/memory.h"

/* Each layer of evidence lies within the one before. */
enum layer {
    LAYER_ACTIVE,
    LAYER_PREFERRED,
    LAYER_COUNT,
};

struct selection {
    const struct memory *memory;
    /* Sets of tags. 0 stands for those that no episode has. */
    struct ids all;
    struct ids any;
    struct ids none;
    struct ids prefer;
    /* Per annotation: 0 until judged, then 1 + its number of layers. */
    uint8_t *verdicts;
};

/* `context` may be NULL. */
void selection_init(struct selection *selection, const struct memory *memory,
                    const Enad__V1__Context *context, struct arena *arena);

/* Appends bytes that are equal for selections that judge alike, at any version. */
void selection_append_key(const struct selection *selection, GByteArray *key);

/* The tags of `context` that no episode has. */
char **selection_unknown_tags(const struct memory *memory, const Enad__V1__Context *context,
                              struct arena *arena, size_t *count);

uint32_t selection_judge(const struct selection *selection, uint32_t annotation);

static inline uint32_t selection_layer_count(const struct selection *selection)
{
    return selection->prefer.count ? LAYER_COUNT : 1;
}

/* How many layers hold the episode: 0 if it is silent. */
static inline uint32_t selection_depth(const struct selection *selection, struct episode episode)
{
    uint32_t annotation = (uint32_t)episode_get(episode, COLUMN_ANNOTATION);
    if (!selection->verdicts[annotation])
        selection->verdicts[annotation] = (uint8_t)(1 + selection_judge(selection, annotation));
    return selection->verdicts[annotation] - 1U;
}

static inline void key_append_ids(GByteArray *key, struct ids ids)
{
    g_byte_array_append(key, (const uint8_t *)&ids.count, sizeof(ids.count));
    if (ids.count)
        g_byte_array_append(key, (const uint8_t *)ids.at, ids.count * sizeof(*ids.at));
}
