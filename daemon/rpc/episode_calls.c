/* Imprint, and reading episodes back. */
#include <inttypes.h>

#include "daemon/rpc/calls.h"
#include "proto/contract.h"
#include "storage/episodes.h"
#include "storage/imprint.h"
#include "storage/listing.h"

static bool check_imprint(struct call *call, GError **error)
{
    const Enad__V1__ImprintRequest *request = call->request;
    if (request->n_episodes == 0)
        return FAIL(error, INVALID_ARGUMENT, "episodes is empty");
    if (!check_count("episodes", request->n_episodes, MAX_BATCH_EPISODES, error))
        return false;
    for (size_t i = 0; i < request->n_episodes; i++) {
        if (!check_episode(request->episodes[i], error)) {
            g_prefix_error(error, "episodes[%zu]: ", i);
            return false;
        }
    }
    return true;
}

static bool store_imprint(struct call *call, struct database *database, GError **error)
{
    return imprint(database, call->request, &call->arena, call->result, error);
}

const struct call_type CALL_IMPRINT = {
    .check = check_imprint, .store = store_imprint, .writes = true};

static bool fetch_episode(struct call *call, struct database *database, GError **error)
{
    const Enad__V1__GetEpisodeRequest *request = call->request;
    Enad__V1__GetEpisodeResponse *result = call->result;
    uint64_t sequence = episodes_find_id(database, request->episode_id);
    if (!sequence)
        return FAIL(error, NOT_FOUND, "no episode has the ID %" PRIu64, request->episode_id);
    result->episode = episodes_read(database, sequence, &call->arena);
    return true;
}

const struct call_type CALL_GET_EPISODE = {.store = fetch_episode};

static bool check_listing(struct call *call, GError **error)
{
    const Enad__V1__ListEpisodesRequest *request = call->request;
    return check_page(call, request->page_size, request->page_token, error) &&
           check_context(request->context, error) &&
           check_text("node", request->node, MAX_NAME_BYTES, error) &&
           check_names("keys", request->keys, request->n_keys, MAX_BATCH_EPISODES, error);
}

static bool fetch_listing(struct call *call, struct database *database,
                          G_GNUC_UNUSED GError **error)
{
    list_episodes(database, call->request, call->page_start, &call->arena, call->result);
    return true;
}

const struct call_type CALL_LIST_EPISODES = {.check = check_listing, .store = fetch_listing};
