#include "client/import/store/unfinished.h"

#include "client/import/episode/identity.h"

enum {
    /* With the place where they end, so many bytes tell which log it is. */
    TELLING_BYTES = 4096
};

static bool is_line_end(char byte)
{
    return byte == '\n' || byte == '\r';
}

static uint64_t digest_up_to(const Text *text, size_t end)
{
    size_t size = MIN(end, TELLING_BYTES);
    return digest_bytes((Digest){0}, text->start + end - size, size).high;
}

Enad__V1__UnfinishedLine unfinished_line_of(const Text *text)
{
    Enad__V1__UnfinishedLine line = ENAD__V1__UNFINISHED_LINE__INIT;
    if (text->size && !is_line_end(text->start[text->size - 1])) {
        line.log_bytes = text->size;
        line.digest = digest_up_to(text, text->size);
    }
    return line;
}

bool find_outgrown_episodes(EnadClient *client, const Text *text, GArray *ids,
                            GHashTable *elsewhere, GError **error)
{
    Enad__V1__ListEpisodesRequest query = ENAD__V1__LIST_EPISODES_REQUEST__INIT;
    query.unfinished_lines = true;
    g_autoptr(Response) response =
        call_daemon(client, REQUEST(LIST_EPISODES, list_episodes, &query), error);
    for (size_t i = 0; response && i < response->list_episodes->n_unfinished_lines; i++) {
        const Enad__V1__UnfinishedLine *line = response->list_episodes->unfinished_lines[i];
        if (line->log_bytes > text->size || digest_up_to(text, line->log_bytes) != line->digest)
            g_hash_table_add(elsewhere, GSIZE_TO_POINTER(line->episode_id));
        else if (line->log_bytes < text->size && !is_line_end(text->start[line->log_bytes]))
            g_array_append_vals(ids, &line->episode_id, 1);
    }
    return response;
}

bool may_withdraw(const EnadClient *client, const Episode *episode)
{
    const Enad__V1__AuthenticateResponse *identity = enad_identity(client);
    return !identity || identity->role == ENAD__V1__ROLE__ROLE_ADMIN ||
           g_str_equal(identity->name, episode->author);
}

bool withdraw_episodes(EnadClient *client, const GArray *ids, GError **error)
{
    if (ids->len == 0)
        return true;
    Enad__V1__ImprintRequest request = ENAD__V1__IMPRINT_REQUEST__INIT;
    request.withdrawn_ids = (uint64_t *)ids->data;
    request.n_withdrawn_ids = ids->len;
    g_autoptr(Response) response = call_daemon(client, REQUEST(IMPRINT, imprint, &request), error);
    return response;
}

bool is_withdrawn(const GArray *ids, uint64_t id)
{
    for (unsigned i = 0; i < ids->len; i++)
        if (g_array_index(ids, uint64_t, i) == id)
            return true;
    return false;
}
