#include "daemon/plan/explain.h"

#include "daemon/evidence/votes.h"
#include "daemon/plan/query.h"

/* Pages are cut short so that heavily tagged episodes still fit in a frame. */
enum {
    MAX_PAGE_TAG_BYTES = 2 << 20
};

/* Cached, so that paging through many does not find them all again for each page. */
struct contributors {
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

static struct evidence find_evidence(const struct inquiry *inquiry,
                                     const struct selection *selection)
{
    const struct memory *memory = selection->memory;
    struct pool *pool = inquiry->workspace->pool;
    const Enad__V1__Decision *decision = inquiry->decision;
    const struct ids *moves = inquiry->basis->moves;
    struct marks marks = marks_new(memory->topology, moves[BASIS_GOAL], moves[BASIS_BLOCKED], pool);
    enum layer layer = decision->cites_preferred ? LAYER_PREFERRED : LAYER_ACTIVE;
    if (is_default_rule(decision->request->rule))
        return votes_list((struct scan_filter){memory, moves[BASIS_ACTION], .selection = selection,
                                               .layer = layer,
                                               .through = decision->memory->imprints},
                          &marks, pool);
    uint32_t end = catalog_find(memory->catalog, TABLE_NODES, decision->response->next_node);
    struct subject subject = {
        moves[BASIS_ACTION],  moves[BASIS_END],      canonical_node(memory->topology, end), layer,
        decision->code_peaks, decision->n_code_peaks};
    struct paper_query paper = {paper_rule_of(decision->request), selection, &marks, pool,
                                .last_sequence = decision->memory->imprints};
    return paper_evidence(&paper, &subject, G_MAXINT);
}

static struct result *derive_contributors(const void *old, G_GNUC_UNUSED struct version then,
                                          const void *data)
{
    if (old)
        return NULL;
    const struct inquiry *inquiry = data;
    const struct memory *memory = inquiry->workspace->memory;
    const Enad__V1__Decision *decision = inquiry->decision;
    struct selection selection;
    selection_init(&selection, memory, decision->request->context, decision->request->goal_episodes,
                   inquiry->workspace->pool);
    g_autoptr(GHashTable) annotations = memory_annotations_at(memory, decision->memory->version);
    selection.past_annotations = annotations;
    selection.newest_us = decision->memory->newest_us;
    struct evidence evidence = find_evidence(inquiry, &selection);
    size_t bytes = sizeof(struct contributors) + evidence.term_count * sizeof(struct contributor);
    struct contributors *contributors = g_malloc(bytes);
    contributors->count = evidence.term_count;
    for (size_t i = 0; i < evidence.term_count; i++) {
        struct term term = evidence.terms[i];
        contributors->terms[i] = (struct contributor){
            term.weight, term.recency, selection_annotation(&selection, term.episode)};
    }
    return result_new(contributors, bytes, g_free);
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
    const struct contributors *all =
        workspace_obtain(workspace, key, (struct sources){0}, &inquiry)->value;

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
}
