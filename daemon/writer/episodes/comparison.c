#include "daemon/writer/episodes/comparison.h"

#include "daemon/names/node_key.h"
#include "proto/dated_steps.h"
#include "storage/checksum.h"

int64_t *comparison_microseconds(const Enad__V1__Episode *episode, struct pool *pool)
{
    if (episode->n_seconds == episode->n_untimed_steps)
        return NULL;
    int64_t *microseconds = POOL_ARRAY(pool, int64_t, episode->n_seconds);
    for (size_t i = 0; i < episode->n_seconds; i++)
        microseconds[i] = (int64_t)(episode->seconds[i] * G_USEC_PER_SEC + 0.5);
    for (size_t i = 0; i < episode->n_untimed_steps; i++)
        microseconds[episode->untimed_steps[i]] = -1;
    return microseconds;
}

/* Empty for a pause. */
static const char *effective_action(const Enad__V1__Episode *episode, size_t step)
{
    if (episode->n_poses)
        return "";
    if (episode->n_actions && *episode->actions[step])
        return episode->actions[step];
    const char *next = episode->nodes[step + 1];
    return g_str_equal(next, episode->nodes[step]) ? "" : key_name(next);
}

static bool has_all_tags(const Enad__V1__Episode *episode, const Enad__V1__Episode *other)
{
    for (size_t i = 0; i < other->n_tags; i++) {
        size_t j = 0;
        while (j < episode->n_tags && !g_str_equal(episode->tags[j], other->tags[i]))
            j++;
        if (j == episode->n_tags)
            return false;
    }
    return true;
}

static bool same_rating(const Enad__V1__Episode *a, const Enad__V1__Episode *b)
{
    return a->rated_case == b->rated_case && a->rating == b->rating;
}

bool comparison_same_annotation(const Enad__V1__Episode *a, const Enad__V1__Episode *b)
{
    return same_rating(a, b) && has_all_tags(a, b) && has_all_tags(b, a);
}

const char *comparison_find_difference(const Enad__V1__Episode *first,
                                       const Enad__V1__Episode *repeat, struct pool *pool)
{
    if (!g_str_equal(first->key, repeat->key))
        return "key";
    if (first->n_nodes != repeat->n_nodes || first->ends_unknown != repeat->ends_unknown)
        return "nodes";
    for (size_t i = 0; i < first->n_nodes; i++)
        if (!g_str_equal(key_name(first->nodes[i]), key_name(repeat->nodes[i])))
            return "nodes";
    if (first->n_poses != repeat->n_poses)
        return "poses";
    for (size_t i = 0; i < first->n_poses; i++)
        if (first->poses[i]->x != repeat->poses[i]->x || first->poses[i]->y != repeat->poses[i]->y)
            return "poses";
    size_t steps = episode_step_count(first);
    for (size_t step = 0; step < steps; step++)
        if (!g_str_equal(effective_action(first, step), effective_action(repeat, step)))
            return "actions";
    const int64_t *a = comparison_microseconds(first, pool);
    const int64_t *b = comparison_microseconds(repeat, pool);
    if (a && b ? memcmp(a, b, steps * sizeof(*a)) != 0 : a != b)
        return "seconds";
    if (repeat->start_time_us && repeat->start_time_us != first->start_time_us)
        return "start time";
    if (!same_rating(first, repeat))
        return "rating";
    return comparison_same_annotation(first, repeat) ? NULL : "tags";
}

static uint64_t add_text(uint64_t digest, const char *text)
{
    return checksum(text, strlen(text) + 1, digest);
}

uint64_t comparison_digest(const Enad__V1__Episode *episode, uint64_t id)
{
    size_t steps = episode_step_count(episode);
    uint64_t digest = add_text(*episode->key ? 0 : id, episode->key);
    for (size_t i = 0; i < episode->n_nodes; i++)
        digest = add_text(digest, key_name(episode->nodes[i]));
    for (size_t i = 0; i < episode->n_poses; i++) {
        /* The sum makes the two zeros one. */
        double pose[] = {episode->poses[i]->x + 0.0, episode->poses[i]->y + 0.0};
        digest = checksum(pose, sizeof(pose), digest);
    }
    for (size_t step = 0; step < steps; step++)
        digest = add_text(digest, effective_action(episode, step));
    struct pool scratch = {0};
    const int64_t *microseconds = comparison_microseconds(episode, &scratch);
    if (microseconds)
        digest = checksum(microseconds, steps * sizeof(*microseconds), digest);
    pool_clear(&scratch);
    return digest | 1;
}

uint64_t comparison_identity(const char *key, uint64_t id)
{
    const char *stamp = key_stamp(key);
    return checksum(key, stamp ? (size_t)(stamp - key) : strlen(key), *key ? 0 : id) | 1;
}

uint64_t comparison_digest_beginning(const Enad__V1__Episode *episode, size_t steps)
{
    Enad__V1__Episode beginning = *episode;
    beginning.key = "";
    beginning.n_nodes = MIN(episode->n_nodes, steps + 1);
    beginning.n_poses = MIN(episode->n_poses, steps + 1);
    beginning.n_seconds = MIN(episode->n_seconds, steps);
    beginning.ends_unknown = episode->ends_unknown && steps == episode_step_count(episode);
    while (beginning.n_untimed_steps &&
           beginning.untimed_steps[beginning.n_untimed_steps - 1] >= steps)
        beginning.n_untimed_steps--;
    return comparison_digest(&beginning, 0);
}

ProtobufCBinaryData comparison_digest_steps(const Enad__V1__Episode *episode, struct pool *pool)
{
    size_t steps = episode_step_count(episode);
    uint64_t *digests = POOL_ARRAY(pool, uint64_t, steps);
    const int64_t *microseconds = comparison_microseconds(episode, pool);
    int64_t start_us = episode->start_time_us;
    for (size_t i = 0; i < steps; i++) {
        int64_t taken = microseconds ? microseconds[i] : -1;
        const Enad__V1__Pose *pose = episode->n_poses ? episode->poses[i] : NULL;
        uint64_t digest = step_digest(pose ? "" : key_name(episode->nodes[i]), pose,
                                      effective_action(episode, i), taken, start_us);
        digests[i] = GUINT64_TO_LE(digest);
        start_us += MAX(taken, 0);
    }
    return (ProtobufCBinaryData){steps * sizeof(*digests), (uint8_t *)digests};
}
