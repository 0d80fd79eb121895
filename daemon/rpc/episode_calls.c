/* Imprinting, reading, annotating and forgetting episodes. */
#include <inttypes.h>

#include "daemon/memory/codes.h"
#include "daemon/plan/trips/trips.h"
#include "daemon/rpc/calls.h"
#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/episodes/forgetting.h"
#include "daemon/writer/episodes/imports.h"
#include "daemon/writer/episodes/imprint.h"
#include "daemon/writer/episodes/listing.h"
#include "daemon/writer/episodes/revisions.h"
#include "daemon/writer/site/present_names.h"
#include "proto/contract.h"

static bool name_codes(Enad__V1__Episode *episode, struct pool *pool, GError **error)
{
    char **names = POOL_ARRAY(pool, char *, episode->n_codes);
    for (size_t i = 0; i < episode->n_codes; i++) {
        names[i] = code_name(episode->codes[i], pool);
        if (episode->n_nodes && !g_str_equal(names[i], episode->nodes[i]))
            return FAIL(error, INVALID_ARGUMENT,
                        "nodes[%zu] is not the name of codes[%zu]: give the codes alone", i, i);
    }
    episode->nodes = names;
    episode->n_nodes = episode->n_codes;
    return true;
}

static bool check_imprint(struct call *call, GError **error)
{
    const Enad__V1__ImprintRequest *request = call->request;
    if (request->n_withdrawn_ids && (request->n_episodes || request->dry_run))
        return FAIL(error, INVALID_ARGUMENT, "withdrawn_ids cannot go with episodes or dry_run");
    if (request->n_withdrawn_ids)
        return check_count("withdrawn_ids", request->n_withdrawn_ids, MAX_BATCH_EPISODES, error);
    if (request->n_episodes == 0)
        return FAIL(error, INVALID_ARGUMENT, "episodes is empty");
    if (!check_count("episodes", request->n_episodes, MAX_BATCH_EPISODES, error))
        return false;
    for (size_t i = 0; i < request->n_episodes; i++) {
        Enad__V1__Episode *episode = request->episodes[i];
        if (call->role != ROLE(ADMIN) || !*episode->author)
            episode->author = call->caller;
        if (!check_episode(episode, error) ||
            (episode->n_codes && !name_codes(episode, &call->pool, error))) {
            g_prefix_error(error, "episodes[%zu]: ", i);
            return false;
        }
    }
    return true;
}

static bool store_imprint(struct call *call, struct writer *writer, GError **error)
{
    const Enad__V1__ImprintRequest *request = call->request;
    imports_withdraw(writer, request->withdrawn_ids, request->n_withdrawn_ids,
                     call->role == ROLE(ADMIN) ? NULL : call->caller);
    return imprint_batch(writer, request, &call->pool, call->result, error);
}

static void finish_imprint(struct call *call)
{
    const Enad__V1__ImprintRequest *request = call->request;
    if (!request->dry_run)
        trips_end_runs(call->service->trips, request->episodes, request->n_episodes);
}

const struct call_type CALL_IMPRINT = {.role = ROLE(ROBOT),
                                       .grows = true,
                                       .check = check_imprint,
                                       .store = store_imprint,
                                       .finish = finish_imprint,
                                       .writes = true};

static bool fetch_episode(struct call *call, struct writer *writer, GError **error)
{
    const Enad__V1__GetEpisodeRequest *request = call->request;
    Enad__V1__GetEpisodeResponse *result = call->result;
    uint64_t sequence = episodes_find_id(writer, request->episode_id);
    if (!sequence)
        return FAIL(error, NOT_FOUND, "no episode has the ID %" PRIu64, request->episode_id);
    result->episode = episodes_read(writer, sequence, &call->pool);
    present_names_leave(result->episode);
    return true;
}

const struct call_type CALL_GET_EPISODE = {.role = ROLE(ROBOT), .store = fetch_episode};

static bool check_listing(struct call *call, GError **error)
{
    const Enad__V1__ListEpisodesRequest *request = call->request;
    return check_page(call, request->page_size, request->page_token, error) &&
           check_context(request->context, error) &&
           check_text("node", request->node, MAX_NAME_BYTES, error) &&
           check_names("keys", request->keys, request->n_keys, MAX_BATCH_EPISODES, error) &&
           check_count("episode_ids", request->n_episode_ids, MAX_BATCH_EPISODES, error) &&
           (!request->n_keys || !request->n_episode_ids ||
            FAIL(error, INVALID_ARGUMENT, "give keys or episode_ids, not both"));
}

static bool fetch_listing(struct call *call, struct writer *writer, G_GNUC_UNUSED GError **error)
{
    const Enad__V1__ListEpisodesRequest *request = call->request;
    if (request->unfinished_lines)
        imports_list_unfinished(writer, &call->pool, call->result);
    else if (request->forgotten_steps)
        imports_list_forgotten(writer, request->context, call->page_start, &call->pool,
                               call->result);
    else
        listing_fill_page(writer, request, call->page_start, &call->pool, call->result);
    return true;
}

const struct call_type CALL_LIST_EPISODES = {
    .role = ROLE(ROBOT), .check = check_listing, .store = fetch_listing};

static bool check_annotation(struct call *call, GError **error)
{
    const Enad__V1__AnnotateEpisodesRequest *request = call->request;
    if (request->n_episode_ids == 0)
        return FAIL(error, INVALID_ARGUMENT, "episode_ids is empty");
    for (size_t i = 0; i < MIN(request->n_add_tags, MAX_EPISODE_TAGS); i++)
        if (names_contain(request->remove_tags, request->n_remove_tags, request->add_tags[i]))
            return FAIL(error, INVALID_ARGUMENT, "add_tags[%zu] is also in remove_tags", i);
    return check_count("episode_ids", request->n_episode_ids, MAX_BATCH_EPISODES, error) &&
           check_names("add_tags", request->add_tags, request->n_add_tags, MAX_EPISODE_TAGS,
                       error) &&
           check_names("remove_tags", request->remove_tags, request->n_remove_tags,
                       MAX_EPISODE_TAGS, error) &&
           (request->rated_case != ENAD__V1__ANNOTATE_EPISODES_REQUEST__RATED_RATING ||
            check_finite("rating", request->rating, error));
}

static bool store_annotation(struct call *call, struct writer *writer, GError **error)
{
    Enad__V1__AnnotateEpisodesResponse *result = call->result;
    return revisions_annotate(writer, call->request, &result->changed, error);
}

const struct call_type CALL_ANNOTATE_EPISODES = {.role = ROLE(OPERATOR),
                                                 .grows = true,
                                                 .check = check_annotation,
                                                 .store = store_annotation,
                                                 .writes = true};

static bool check_forgetting(struct call *call, GError **error)
{
    const Enad__V1__ForgetEpisodesRequest *request = call->request;
    if (request->context && request->context->n_prefer)
        return FAIL(error, INVALID_ARGUMENT, "context.prefer cannot choose episodes to forget");
    if (request->context && request->context->max_age_seconds != 0)
        return FAIL(error, INVALID_ARGUMENT,
                    "context.max_age_seconds would forget the newest episodes: use before_us");
    return check_count("episode_ids", request->n_episode_ids, MAX_BATCH_EPISODES, error) &&
           check_context(request->context, error);
}

static bool store_forgetting(struct call *call, struct writer *writer, GError **error)
{
    return forgetting_apply_request(writer, call->request, &call->pool, call->result, error);
}

const struct call_type CALL_FORGET_EPISODES = {
    .role = ROLE(ADMIN), .check = check_forgetting, .store = store_forgetting};

static bool check_list_tags(struct call *call, GError **error)
{
    return check_page(call, 0, ((Enad__V1__ListTagsRequest *)call->request)->page_token, error);
}

static bool list_tags(struct call *call, const struct workspace *workspace)
{
    const struct memory *memory = workspace->memory;
    Enad__V1__ListTagsResponse *result = call->result;
    uint64_t first = MAX(call->page_start, 1);
    uint64_t end = MIN(first + MAX_PAGE_SIZE, memory->sizes.of[TABLE_TAGS]);
    result->tags = POOL_ARRAY(&call->pool, Enad__V1__TagCount *, MAX(first, end) - first);
    for (uint64_t tag = first; tag < end; tag++) {
        Enad__V1__TagCount *count = NEW_MESSAGE(&call->pool, TagCount, tag_count);
        count->episodes = catalog_tag_uses(memory->catalog, (uint32_t)tag);
        if (count->episodes == 0)
            continue;
        count->tag = catalog_name(memory->catalog, TABLE_TAGS, (uint32_t)tag);
        result->tags[result->n_tags++] = count;
    }
    if (end < memory->sizes.of[TABLE_TAGS])
        result->next_page_token = pool_printf(&call->pool, "%" G_GUINT64_FORMAT, end);
    return true;
}

const struct call_type CALL_LIST_TAGS = {
    .role = ROLE(ROBOT), .check = check_list_tags, .read = list_tags};
