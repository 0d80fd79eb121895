/* Finds the passages that an action is learnt from. */
#pragma once

#include "daemon/cost/learning/passage.h"
#include "daemon/memory/episode_set.h"

/* Oldest first. */
struct sample {
    uint32_t action;
    uint32_t count;
    struct passage passages[SAMPLE_MAX];
    const struct episode *episodes[SAMPLE_MAX];
};

/* An action, and at most how many passages it has. */
struct sample_order {
    uint32_t action;
    uint32_t most;
};

struct sampling {
    const struct memory *memory;
    /* The episodes that count. */
    struct episode_set members;
    /* Among these are all whose passages will be in a sample. The fewer the quicker. */
    struct episode_set holders;
    void (*take)(const struct sample *sample, void *data);
    void *data;
};

/* The episodes are read once for many actions, however long they are. */
void sample_actions(const struct sampling *sampling, const struct sample_order *orders,
                    uint32_t count);

/* Roughly the memory that it needs meanwhile, if it reads all episodes. */
size_t sample_most_bytes(const struct memory *memory);
