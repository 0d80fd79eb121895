#include "client/cli/output/episode_labels.h"

static bool keep_labels(const Enad__V1__ListEpisodesResponse *page, void *by_id,
                        G_GNUC_UNUSED GError **error)
{
    for (size_t i = 0; i < page->n_episodes; i++) {
        const Episode *episode = page->episodes[i];
        EpisodeLabel *label = g_hash_table_lookup(by_id, &episode->id);
        if (label)
            *label = (EpisodeLabel){phrase("%s", episode->key), phrase("%s", episode->robot),
                                    phrase_time(episode->start_time_us)};
    }
    return true;
}

EpisodeLabel *fetch_episode_labels(EnadClient *client, const uint64_t *ids, size_t count)
{
    EpisodeLabel *labels = g_new(EpisodeLabel, count);
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < count; i++) {
        labels[i] = (EpisodeLabel){"", "", ""};
        g_hash_table_insert(by_id, (void *)&ids[i], &labels[i]);
    }
    Enad__V1__ListEpisodesRequest query = ENAD__V1__LIST_EPISODES_REQUEST__INIT;
    for (size_t first = 0; first < count; first += MAX_PAGE_SIZE) {
        query.episode_ids = (uint64_t *)ids + first;
        query.n_episode_ids = MIN(count - first, MAX_PAGE_SIZE);
        if (!list_episodes(client, query, query.n_episode_ids, keep_labels, by_id, NULL))
            break;
    }
    return labels;
}

void print_labelled_episodes(EnadClient *client, const uint64_t *ids, size_t count)
{
    g_autofree EpisodeLabel *labels = fetch_episode_labels(client, ids, count);
    Table table = table_new("EPISODE|KEY|ROBOT|STARTED");
    for (size_t i = 0; i < count; i++)
        table_add(&table, phrase_id(ids[i]), labels[i].key, labels[i].robot, labels[i].started,
                  NULL);
    table_print(&table);
}
