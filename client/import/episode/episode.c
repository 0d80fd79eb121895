#include "client/import/episode/episode.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "client/import/episode/visit_names.h"

static int compare_indexes(const void *one, const void *other)
{
    return COMPARE(*(const uint32_t *)one, *(const uint32_t *)other);
}

Step episode_step(const Episode *episode, size_t index)
{
    bool untimed = episode->n_seconds == 0 ||
                   (episode->n_untimed_steps &&
                    bsearch(&(uint32_t){(uint32_t)index}, episode->untimed_steps,
                            episode->n_untimed_steps, sizeof(uint32_t), compare_indexes));
    return (Step){
        .from = episode->nodes[index],
        .action = episode->n_actions ? episode->actions[index] : "",
        .to = index + 1 < episode->n_nodes ? episode->nodes[index + 1] : NULL,
        .micros = untimed ? UNTIMED : seconds_to_micros(episode->seconds[index]),
    };
}

const char *step_action(const Step *step)
{
    return *step->action || !step->to || g_str_equal(step->from, step->to) ? step->action
                                                                           : step->to;
}

bool same_try(const Step *one, const Step *other)
{
    return one->micros == other->micros && g_str_equal(one->from, other->from) &&
           g_str_equal(step_action(one), step_action(other));
}

bool same_step(const Step *one, const Step *other)
{
    return same_try(one, other) && g_strcmp0(one->to, other->to) == 0;
}

static bool includes_all(char *const *names, size_t count, char *const *wanted, size_t wanted_count)
{
    for (size_t i = 0; i < wanted_count; i++)
        if (!names_contain(names, count, wanted[i]))
            return false;
    return true;
}

bool same_tags(char *const *tags, size_t count, const Episode *episode)
{
    return includes_all(tags, count, episode->tags, episode->n_tags) &&
           includes_all(episode->tags, episode->n_tags, tags, count);
}

void draft_init(Draft *draft)
{
    *draft = (Draft){
        .nodes = g_ptr_array_new(),
        .actions = g_ptr_array_new(),
        .seconds = g_array_new(false, false, sizeof(double)),
        .untimed_steps = g_array_new(false, false, sizeof(uint32_t)),
        .visit_store = g_ptr_array_new_with_free_func(g_free),
    };
}

void draft_clear(Draft *draft)
{
    g_ptr_array_unref(draft->nodes);
    g_ptr_array_unref(draft->actions);
    g_ptr_array_unref(draft->visit_store);
    g_array_unref(draft->seconds);
    g_array_unref(draft->untimed_steps);
}

void draft_begin(Draft *draft, const char *first_node)
{
    g_ptr_array_set_size(draft->nodes, 0);
    g_ptr_array_set_size(draft->actions, 0);
    g_array_set_size(draft->seconds, 0);
    g_array_set_size(draft->untimed_steps, 0);
    g_ptr_array_add(draft->nodes, (char *)first_node);
    draft->has_actions = draft->ends_unknown = false;
}

void draft_add_duration(Draft *draft, int64_t micros)
{
    uint32_t index = draft->seconds->len;
    if (micros == UNTIMED)
        g_array_append_val(draft->untimed_steps, index);
    double seconds = (double)MAX(micros, 0) / G_USEC_PER_SEC;
    g_array_append_val(draft->seconds, seconds);
}

void draft_add_step(Draft *draft, const Step *step)
{
    if (step->to)
        g_ptr_array_add(draft->nodes, (char *)step->to);
    draft->ends_unknown = !step->to;
    g_ptr_array_add(draft->actions, (char *)step->action);
    draft->has_actions |= *step->action != '\0';
    draft_add_duration(draft, step->micros);
}

void draft_lend_durations(const Draft *draft, Episode *episode)
{
    bool timed = draft->untimed_steps->len < draft->seconds->len;
    episode->seconds = (double *)draft->seconds->data;
    episode->n_seconds = timed ? draft->seconds->len : 0;
    episode->untimed_steps = (uint32_t *)draft->untimed_steps->data;
    episode->n_untimed_steps = timed ? draft->untimed_steps->len : 0;
}

void draft_lend(const Draft *draft, Episode *episode)
{
    episode->nodes = (char **)draft->nodes->pdata;
    episode->n_nodes = draft->nodes->len;
    episode->actions = (char **)draft->actions->pdata;
    episode->n_actions = draft->has_actions ? draft->actions->len : 0;
    episode->ends_unknown = draft->ends_unknown;
    draft_lend_durations(draft, episode);
}

static size_t names_size(char *const *names, size_t count)
{
    size_t size = count;
    for (size_t i = 0; i < count; i++)
        size += strlen(names[i]);
    return size;
}

static char **copy_names(char *const *names, size_t count, char ***pointers, char **cursor)
{
    char **copies = *pointers;
    *pointers += count;
    for (size_t i = 0; i < count; i++) {
        copies[i] = *cursor;
        *cursor = mempcpy(*cursor, names[i], strlen(names[i]) + 1);
    }
    return copies;
}

static void *copy_bytes(const void *bytes, size_t size, char **cursor)
{
    void *copy = *cursor;
    if (size)
        *cursor = mempcpy(copy, bytes, size);
    return copy;
}

static OwnedEpisode *copy_named(const Episode *episode)
{
    size_t names = episode->n_nodes + episode->n_actions + episode->n_tags;
    size_t seconds_size = episode->n_seconds * sizeof(double);
    size_t untimed_size = episode->n_untimed_steps * sizeof(uint32_t);
    size_t content_size = seconds_size + untimed_size +
                          names_size(episode->nodes, episode->n_nodes) +
                          names_size(episode->actions, episode->n_actions) +
                          names_size(episode->tags, episode->n_tags);
    size_t author_size = strlen(episode->author) + 1;
    size_t robot_size = strlen(episode->robot) + 1;
    OwnedEpisode *owned =
        g_malloc(sizeof *owned + names * sizeof(char *) + content_size + author_size + robot_size);
    char **pointers = (char **)(owned + 1);
    char *content = (char *)(pointers + names);
    char *cursor = content;

    Episode *copy = &owned->episode;
    *copy = *episode;
    copy->seconds = copy_bytes(episode->seconds, seconds_size, &cursor);
    copy->untimed_steps = copy_bytes(episode->untimed_steps, untimed_size, &cursor);
    copy->nodes = copy_names(episode->nodes, episode->n_nodes, &pointers, &cursor);
    copy->actions = copy_names(episode->actions, episode->n_actions, &pointers, &cursor);
    copy->tags = copy_names(episode->tags, episode->n_tags, &pointers, &cursor);
    copy->author = copy_bytes(episode->author, author_size, &cursor);
    copy->robot = copy_bytes(episode->robot, robot_size, &cursor);
    copy->key = owned->key;
    g_strlcpy(owned->key, episode->key, sizeof owned->key);

    uint64_t outline[] = {(uint64_t)episode->start_time_us, episode->n_nodes, episode->n_tags,
                          (uint64_t)episode->ends_unknown};
    owned->content_hash =
        XXH3_64bits_withSeed(content, content_size, XXH3_64bits(outline, sizeof outline));
    if (episode->rated_case)
        owned->content_hash =
            XXH3_64bits_withSeed(&episode->rating, sizeof episode->rating, owned->content_hash);
    owned->bytes = content_size + author_size + robot_size + 2 * names + 64;
    return owned;
}

OwnedEpisode *episode_copy(const Episode *episode)
{
    g_autoptr(GPtrArray) names = visits_to_names(episode);
    if (!names)
        return copy_named(episode);
    Episode named = *episode;
    named.nodes = (char **)names->pdata;
    named.n_nodes = names->len;
    named.n_codes = named.n_poses = 0;
    return copy_named(&named);
}
