#include "client/import/identity.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

enum {
    MAX_LABEL_CHARACTERS = 40,
    KEY_DIGITS = 24,
    /* Two logs may begin with the same run or two by chance. More suggests an edited copy. */
    TELLING_RUNS = 3,
    TELLING_STEPS = 32,
};

static Digest digest_bytes(Digest digest, const void *bytes, size_t size)
{
    XXH128_hash_t part = XXH3_128bits(bytes, size);
    uint64_t words[] = {GUINT64_TO_LE(digest.high), GUINT64_TO_LE(digest.low),
                        GUINT64_TO_LE(part.high64), GUINT64_TO_LE(part.low64)};
    XXH128_hash_t whole = XXH3_128bits(words, sizeof words);
    return (Digest){whole.high64, whole.low64};
}

Digest digest_number(Digest digest, int64_t number)
{
    int64_t little_endian = GINT64_TO_LE(number);
    return digest_bytes(digest, &little_endian, sizeof little_endian);
}

Digest digest_text(Digest digest, const char *text)
{
    return digest_bytes(digest, text, strlen(text));
}

Digest digest_texts(Digest digest, char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        digest = digest_text(digest, texts[i]);
    return digest;
}

Digest digest_step(Digest digest, const Step *step)
{
    return digest_number(digest_text(digest_text(digest, step->from), step_action(step)),
                         step->micros);
}

void format_key(char key[static MAX_NAME_BYTES + 1], const char *label, Digest digest)
{
    char *end = key + strlen(g_utf8_strncpy(key, label, MAX_LABEL_CHARACTERS));
    g_snprintf(end, MAX_NAME_BYTES + 1 - (size_t)(end - key), "%s%016" PRIx64 "%08" PRIx32,
               *label ? "@" : "", digest.high, (uint32_t)digest.low);
}

void agreement_add(Agreement *agreement, bool same)
{
    agreement->same += same;
    agreement->different += !same;
    if (!agreement->different)
        agreement->same_before_first_difference = agreement->same;
}

bool is_another_log(const Agreement *agreement, bool has_labels)
{
    return agreement->different > 0 && agreement->different >= agreement->same &&
           (has_labels || agreement->same_before_first_difference < TELLING_RUNS);
}

void stored_init(Stored *stored)
{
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
        const char *key = page->episodes[i]->key;
        if (strspn(key, "0123456789abcdef") != KEY_DIGITS || key[KEY_DIGITS])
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
