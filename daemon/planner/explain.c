#include "daemon/planner/explain.h"

#include "daemon/planner/evidence.h"

/* Pages are cut short so that heavily tagged episodes still fit in a frame. */
enum {
    MAX_PAGE_TAG_BYTES = 2 << 20
};

/* Cached, so that paging through many does not find them all again for each page. */
struct contributors {
    struct derived derived;
    size_t count;
    struct contributor {
        double weight;
        struct recency recency;
        uint32_t annotation;
    } terms[];
};

struct inquiry {
    const struct workspace *workspace;
    const struct basis *basis;
    const Enad__V1__Decision *decision;
};

static void *derive_contributors(const void *old, G_GNUC_UNUSED struct version then, void *data)
{
    if (old)
        return derived_ref(old);
    const struct inquiry *inquiry = data;
    const Enad__V1__Decision *decision = inquiry->decision;
    const Enad__V1__PlanStepResponse *response = decision->response;
    g_auto(Query) query;
    query_init(&query, inquiry->workspace, decision->request, (struct journey){0});
    const struct ids *moves = inquiry->basis->moves;
    query_unmark(&query);
    query.blocked_moves = moves[BASIS_BLOCKED];
    FOR_EACH_ID (move, query.blocked_moves)
        query.marks[move] = MARK_BLOCKED;
    g_autoptr(GHashTable) annotations =
        memory_annotations_at(query.memory, decision->memory->version);
    query.selection.past_annotations = annotations;
    query.selection.newest_us = decision->memory->newest_us;
    query.last_sequence = decision->memory->imprints;
    struct claim claim = {
        .action_moves = moves[BASIS_ACTION],
        .end_moves = moves[BASIS_END],
        .goal_moves = moves[BASIS_GOAL],
        .end = canonical_node(
            query.topology, catalog_find(query.memory->catalog, TABLE_NODES, response->next_node)),
        .layer = decision->cites_preferred ? LAYER_PREFERRED : LAYER_ACTIVE,
        .peaks = decision->code_peaks,
        .peak_count = decision->n_code_peaks,
    };
    struct evidence evidence;
    if (!evidence_gather(&query, &claim, G_MAXINT, &evidence))
        g_assert_not_reached();
    size_t bytes = evidence.term_count * sizeof(struct contributor);
    struct contributors *contributors = derived_new(sizeof(*contributors) + bytes, NULL);
    contributors->count = evidence.term_count;
    for (size_t i = 0; i < evidence.term_count; i++) {
        struct term term = evidence.terms[i];
        contributors->terms[i] = (struct contributor){
            term.weight, term.recency, selection_annotation(&query.selection, term.episode)};
    }
    return contributors;
}

static const struct recipe RECIPE = {.derive = derive_contributors};

static Enad__V1__Contributor *describe_term(const struct workspace *workspace,
                                            struct contributor term)
{
    Enad__V1__Contributor *contributor = NEW_MESSAGE(workspace->pool, Contributor, contributor);
    contributor->episode_id = term.recency.id;
    contributor->start_time_us = term.recency.start_us;
    contributor->weight = term.weight;
    contributor->tags = catalog_tag_names(workspace->memory->catalog, term.annotation,
                                          workspace->pool, &contributor->n_tags);
    double rating = catalog_annotation(workspace->memory->catalog, term.annotation)->rating;
    if (!isnan(rating)) {
        contributor->rated_case = ENAD__V1__CONTRIBUTOR__RATED_RATING;
        contributor->rating = rating;
    }
    return contributor;
}

static void mark_forgotten(struct pool *pool, const struct contributors *all,
                           Enad__V1__ExplainResponse *response)
{
    const Enad__V1__PlanStepResponse *answer = response->decision->response;
    if (all->count >= answer->episode_count)
        return;
    response->forgotten_count = answer->episode_count - all->count;
    response->forgotten_episode_ids = POOL_ARRAY(pool, uint64_t, answer->n_episode_ids);
    /* Both lists are in the same order, so those that remain of the reply's come first. */
    for (size_t i = 0, kept = 0; i < answer->n_episode_ids; i++) {
        if (kept < all->count && all->terms[kept].recency.id == answer->episode_ids[i])
            kept++;
        else
            response->forgotten_episode_ids[response->n_forgotten_episode_ids++] =
                answer->episode_ids[i];
    }
}

void explain_page(const struct workspace *workspace, const struct basis *basis, size_t offset,
                  size_t count, Enad__V1__ExplainResponse *response)
{
    const Enad__V1__PlanStepResponse *answer = response->decision->response;
    if (answer->episode_count == 0)
        return;
    struct inquiry inquiry = {workspace, basis, response->decision};
    struct cache_key key = {&RECIPE, (const uint8_t *)&answer->decision_id,
                            sizeof(answer->decision_id)};
    struct contributors *all = cache_obtain(workspace->cache, key, workspace->memory->version,
                                            workspace->effort, &inquiry);

    response->contributors = POOL_ARRAY(workspace->pool, Enad__V1__Contributor *, count);
    response->episode_ids = POOL_ARRAY(workspace->pool, uint64_t, count);
    size_t next = offset;
    for (size_t tag_bytes = 0;
         next < all->count && next - offset < count && tag_bytes < MAX_PAGE_TAG_BYTES; next++) {
        Enad__V1__Contributor *contributor = describe_term(workspace, all->terms[next]);
        response->contributors[response->n_contributors++] = contributor;
        response->episode_ids[response->n_episode_ids++] = contributor->episode_id;
        for (size_t i = 0; i < contributor->n_tags; i++)
            tag_bytes += strlen(contributor->tags[i]) + 3;
    }
    if (next < all->count)
        response->next_page_token = pool_printf(workspace->pool, "%zu", next);
    mark_forgotten(workspace->pool, all, response);
    derived_unref(all);
}
