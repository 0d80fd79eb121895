#include "client/import/store/stored.h"

#include "client/import/episode/identity.h"
#include "client/import/store/unfinished.h"

enum {
    TELLING_STEPS = 32,
};

void stored_init(Stored *stored, const GArray *withdrawn)
{
    stored->withdrawn = withdrawn;
    stored->by_key = g_hash_table_new(g_str_hash, g_str_equal);
    stored->episodes = g_ptr_array_new_with_free_func(g_free);
}

void stored_clear(Stored *stored)
{
    g_hash_table_unref(stored->by_key);
    g_ptr_array_unref(stored->episodes);
}

const Episode *stored_add(Stored *stored, const Episode *episode)
{
    if (is_withdrawn(stored->withdrawn, episode->id))
        return NULL;
    OwnedEpisode *copy = episode_copy(episode);
    g_ptr_array_add(stored->episodes, copy);
    g_hash_table_insert(stored->by_key, copy->key, &copy->episode);
    return &copy->episode;
}

static bool keep_page(const Enad__V1__ListEpisodesResponse *page, void *data,
                      G_GNUC_UNUSED GError **error)
{
    for (size_t i = 0; i < page->n_episodes; i++)
        stored_add(data, page->episodes[i]);
    return true;
}

bool stored_fetch(Stored *stored, EnadClient *client, const GPtrArray *keys, GError **error)
{
    /* A query without keys would list every episode. */
    if (keys->len == 0)
        return true;
    Enad__V1__ListEpisodesRequest query = ENAD__V1__LIST_EPISODES_REQUEST__INIT;
    query.keys = (char **)keys->pdata;
    query.n_keys = keys->len;
    return list_episodes(client, query, 0, keep_page, stored, error);
}

typedef struct {
    const Episode *episode;
    uint64_t found_id;
} Search;

/* Whether the two take the same steps from these indexes on, for long or until one of them ends. */
static bool run_alike(const Episode *one, size_t at, const Episode *other, size_t other_at)
{
    size_t count = MIN(episode_step_count(one) - at, episode_step_count(other) - other_at);
    for (size_t i = 0; i < MIN(count, TELLING_STEPS); i++) {
        Step step = episode_step(one, at + i);
        Step other_step = episode_step(other, other_at + i);
        if (!same_step(&step, &other_step))
            return false;
    }
    return true;
}

/* The first step may differ, as it does if a cut fell inside it. */
static bool holds_beginning(const Episode *stored, const Episode *episode)
{
    for (size_t at = 0; at < episode_step_count(stored); at++)
        if (run_alike(stored, at, episode, 0) ||
            (episode_step_count(episode) > 1 && run_alike(stored, at, episode, 1)))
            return true;
    return false;
}

static bool search_page(const Enad__V1__ListEpisodesResponse *page, void *data,
                        G_GNUC_UNUSED GError **error)
{
    Search *search = data;
    for (size_t i = 0; i < page->n_episodes && !search->found_id; i++) {
        if (!is_unlabelled_key(page->episodes[i]->key))
            continue;
        g_autofree OwnedEpisode *stored = episode_copy(page->episodes[i]);
        if (holds_beginning(&stored->episode, search->episode))
            search->found_id = stored->episode.id;
    }
    return !search->found_id;
}

bool find_stored_beginning(EnadClient *client, const Episode *episode, uint64_t *id, GError **error)
{
    Enad__V1__ListEpisodesRequest query = ENAD__V1__LIST_EPISODES_REQUEST__INIT;
    /* The daemon knows no node by a spelled pose or code. */
    char *node = episode->nodes[episode_step_count(episode) > 1 ? 1 : 0];
    query.node = g_utf8_validate(node, -1, NULL) ? node : "";
    Search search = {episode, 0};
    bool has_seen_all = list_episodes(client, query, 0, search_page, &search, error);
    *id = search.found_id;
    return has_seen_all || search.found_id;
}

bool list_started_between(EnadClient *client, int64_t first, int64_t last, PageVisitor visit,
                          void *data, GError **error)
{
    Enad__V1__Context context = ENAD__V1__CONTEXT__INIT;
    context.since_us = first;
    context.before_us = last + 1;
    Enad__V1__ListEpisodesRequest query = ENAD__V1__LIST_EPISODES_REQUEST__INIT;
    query.context = &context;
    return list_episodes(client, query, 0, visit, data, error);
}
