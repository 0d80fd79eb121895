/* Decides which episodes a context makes active, and which of those are heard first. */
#pragma once

#include "daemon/memory/episode_set.h"

/* Each layer of evidence lies within the one before. */
enum layer {
    LAYER_ACTIVE,
    LAYER_PREFERRED,
    LAYER_COUNT,
};

struct verdicts {
    struct pool *pool;
    /* Per annotation: 0 until judged, then 1 + its number of layers. Most plans judge none, and
     * leave it NULL. */
    uint8_t *of;
};

/* Starts from `from_us` up to, and without, `until_us`. */
struct window {
    int64_t from_us;
    int64_t until_us;
};

struct selection {
    const struct memory *memory;
    /* Sets of tags. 0 stands for those that no episode has. */
    struct ids all;
    struct ids any;
    struct ids none;
    struct ids prefer;
    /* NAN if ratings do not matter. */
    double min_rating;
    bool admits_unrated;
    /* Starts from `since_us` up to `before_us`, and within `max_age_us` of the newest unless that
     * is 0. */
    int64_t since_us;
    int64_t before_us;
    int64_t max_age_us;
    int64_t newest_us;
    /* Goal episodes, which take the place of the preferred ones: by tags, and by ascending IDs. */
    bool has_goal_episodes;
    struct ids goal_tags;
    const uint64_t *goal_ids;
    size_t goal_id_count;
    /* See memory_annotations_at. NULL for the present. */
    GHashTable *past_annotations;
    struct verdicts *verdicts;
    /* If not NULL, the episodes of each layer, ready made. */
    const struct episode_set *layers;
};

/* `context` and `goal_episodes` may be NULL. */
void selection_init(struct selection *selection, const struct memory *memory,
                    const Enad__V1__Context *context, const Enad__V1__EpisodeSet *goal_episodes,
                    struct pool *pool);

/* Each appends bytes that are equal for selections that judge alike, at any version. */
void selection_append_context_key(const struct selection *selection, GByteArray *key);
void selection_append_goal_key(const struct selection *selection, GByteArray *key);

/* The same for selections that differ only in limits on time, of like size. A result for one of
 * them is a good start for another. It appends nothing if there are no such limits. */
void selection_append_family_key(const struct selection *selection, GByteArray *key);

/* The selection that a context key was made from, without goal episodes. It points into the key. */
struct selection selection_of_key(const struct memory *memory, const uint8_t *key,
                                  struct pool *pool);

/* The tags of `context` and `goal_episodes` that no episode has. */
char **selection_unknown_tags(const struct memory *memory, const Enad__V1__Context *context,
                              const Enad__V1__EpisodeSet *goal_episodes, struct pool *pool,
                              size_t *count);

uint32_t selection_judge(const struct selection *selection, uint32_t annotation);

/* The place of an ID in `goal_ids`, or NULL. */
const uint64_t *selection_find_goal_episode(const struct selection *selection, uint64_t id);

/* A hard context admits only what its episodes did. */
static inline bool selection_is_hard(const struct selection *selection)
{
    return selection->all.count || selection->any.count || selection->none.count ||
           !isnan(selection->min_rating);
}

static inline bool selection_limits_time(const struct selection *selection)
{
    return selection->since_us != INT64_MIN || selection->before_us != INT64_MAX ||
           selection->max_age_us;
}

static inline struct window selection_window(const struct selection *selection)
{
    int64_t oldest_us =
        selection->max_age_us ? selection->newest_us - selection->max_age_us : INT64_MIN;
    return (struct window){MAX(selection->since_us, oldest_us), selection->before_us};
}

/* Takes the dates out of the selection, for a caller that holds stated starts against them. */
static inline struct window selection_take_dates(struct selection *selection)
{
    struct window dates = {selection->since_us, selection->before_us};
    selection->since_us = INT64_MIN;
    selection->before_us = INT64_MAX;
    return dates;
}

static inline bool same_window(struct window a, struct window b)
{
    return a.from_us == b.from_us && a.until_us == b.until_us;
}

static inline bool window_holds(struct window window, int64_t start_us)
{
    return start_us >= window.from_us && start_us < window.until_us;
}

static inline uint32_t selection_layer_count(const struct selection *selection)
{
    return selection->prefer.count || selection->has_goal_episodes ? LAYER_COUNT : 1;
}

static inline uint32_t selection_annotation(const struct selection *selection,
                                            struct episode episode)
{
    void *past;
    if (selection->past_annotations &&
        g_hash_table_lookup_extended(selection->past_annotations,
                                     GSIZE_TO_POINTER(episode_get(episode, COLUMN_SEQUENCE)), NULL,
                                     &past))
        return GPOINTER_TO_UINT(past);
    return (uint32_t)episode_get(episode, COLUMN_ANNOTATION);
}

/* How many layers hold the episode: 0 if it is silent. */
static inline uint32_t selection_depth(const struct selection *selection, struct episode episode)
{
    if (selection->layers) {
        uint64_t sequence = sequence_at(segment_sequencer(episode.segment), episode.index);
        return episode_set_has(selection->layers[LAYER_ACTIVE], sequence) +
               (selection->prefer.count &&
                episode_set_has(selection->layers[LAYER_PREFERRED], sequence));
    }
    if (selection_limits_time(selection) &&
        !window_holds(selection_window(selection), (int64_t)episode_get(episode, COLUMN_START)))
        return 0;
    uint32_t annotation = selection_annotation(selection, episode);
    const uint8_t *verdicts = selection->verdicts->of;
    uint32_t depth = verdicts && verdicts[annotation] ? verdicts[annotation] - 1U
                                                      : selection_judge(selection, annotation);
    if (depth && selection->goal_id_count &&
        selection_find_goal_episode(selection, episode_get(episode, COLUMN_ID)))
        return LAYER_COUNT;
    return depth;
}

typedef void change_fn(struct episode episode, uint32_t old_depth, uint32_t depth, void *data);

/* Calls `change` for each episode that a result of version `then`, made for that window, has in
 * other layers than now. A forgotten one comes as a copy, and its moves may be in no use now. */
void selection_for_each_change(const struct selection *selection, struct version then,
                               struct window window, change_fn *change, void *data);

static inline void key_append_ids(GByteArray *key, struct ids ids)
{
    g_byte_array_append(key, (const uint8_t *)&ids.count, sizeof(ids.count));
    if (ids.count)
        g_byte_array_append(key, (const uint8_t *)ids.at, ids.count * sizeof(*ids.at));
}
