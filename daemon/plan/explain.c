#include "daemon/plan/explain.h"

#include <stdlib.h>

#include "daemon/evidence/votes.h"
#include "proto/contract.h"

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
        int64_t stated_us;
        uint32_t annotation;
    } terms[];
};

struct inquiry {
    const struct workspace *workspace;
    const struct basis *basis;
    const Enad__V1__Decision *decision;
};

/* The caller frees its past annotations. */
static struct selection select_as_then(const struct inquiry *inquiry)
{
    const struct memory *memory = inquiry->workspace->memory;
    const Enad__V1__Decision *decision = inquiry->decision;
    struct selection selection;
    selection_init(&selection, memory, decision->request->context, decision->request->goal_episodes,
                   inquiry->workspace->pool);
    selection.past_annotations = memory_annotations_at(memory, decision->memory->version);
    selection.newest_us = decision->memory->newest_us;
    return selection;
}

static struct evidence find_evidence(const struct inquiry *inquiry,
                                     const struct selection *selection)
{
    const struct memory *memory = selection->memory;
    struct pool *pool = inquiry->workspace->pool;
    const Enad__V1__Decision *decision = inquiry->decision;
    const struct ids *moves = inquiry->basis->moves;
    struct marks marks = marks_new(memory->topology, moves[BASIS_GOAL], moves[BASIS_BLOCKED], pool);
    enum layer layer = decision->cites_preferred ? LAYER_PREFERRED : LAYER_ACTIVE;
    Enad__V1__Rule rule = decision->rule ? decision->rule : decision->request->rule;
    if (is_cost_rule(rule))
        return votes_list((struct scan_filter){memory, moves[BASIS_ACTION], .selection = selection,
                                               .layer = layer,
                                               .through = decision->memory->imprints},
                          &marks, moves[BASIS_END], pool);
    /* Its name may have passed to another place since. */
    uint32_t end = moves[BASIS_END].count
                       ? memory->topology->moves[moves[BASIS_END].at[0]].to
                       : catalog_find(memory->catalog, TABLE_NODES, decision->response->next_node);
    struct subject subject = {
        moves[BASIS_ACTION],  moves[BASIS_END],      canonical_node(memory->topology, end), layer,
        decision->code_peaks, decision->n_code_peaks};
    struct paper_query paper = {paper_rule_of(decision->request, rule), selection, &marks, pool,
                                .last_sequence = decision->memory->imprints};
    return paper_evidence(&paper, &subject, G_MAXINT);
}

static struct result *derive_contributors(const void *old, struct version then, const void *data)
{
    const struct inquiry *inquiry = data;
    if (old && !memory_has_forgotten_since(inquiry->workspace->memory, then.number))
        return NULL;
    struct selection selection = select_as_then(inquiry);
    G_GNUC_UNUSED g_autoptr(GHashTable) annotations = selection.past_annotations;
    struct evidence evidence = find_evidence(inquiry, &selection);
    size_t bytes = sizeof(struct contributors) + evidence.term_count * sizeof(struct contributor);
    struct contributors *contributors = g_malloc(bytes);
    contributors->count = evidence.term_count;
    for (size_t i = 0; i < evidence.term_count; i++) {
        struct term term = evidence.terms[i];
        contributors->terms[i] =
            (struct contributor){term.weight, term.recency, episode_stated_start(term.episode),
                                 selection_annotation(&selection, term.episode)};
    }
    return result_new(contributors, bytes, g_free);
}

static const struct recipe RECIPE = {.derive = derive_contributors};

static Enad__V1__Contributor *describe_term(const struct workspace *workspace,
                                            struct contributor term)
{
    Enad__V1__Contributor *contributor = NEW_MESSAGE(workspace->pool, Contributor, contributor);
    contributor->episode_id = term.recency.id;
    contributor->start_time_us = term.stated_us;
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

static double weigh_one(G_GNUC_UNUSED void *data, G_GNUC_UNUSED struct episode episode)
{
    return 1;
}

static void list_makers(const struct inquiry *inquiry, Enad__V1__ExplainResponse *response)
{
    const Enad__V1__Decision *decision = inquiry->decision;
    struct selection selection = select_as_then(inquiry);
    G_GNUC_UNUSED g_autoptr(GHashTable) annotations = selection.past_annotations;
    struct scan_filter filter = {selection.memory,
                                 {decision->decisive_moves, (uint32_t)decision->n_decisive_moves},
                                 .selection = &selection,
                                 .through = decision->memory->imprints,
                                 .headers_only = true};
    struct evidence makers = evidence_gather((struct term_source){filter, .weigh = weigh_one},
                                             MAX_PAGE_SIZE, inquiry->workspace->pool);
    response->decisive_episode_ids = evidence_ids(&makers, inquiry->workspace->pool);
    response->n_decisive_episode_ids = makers.count <= MAX_PAGE_SIZE ? makers.count : 0;
}

static int compare_recencies(const void *left, const void *right)
{
    const struct recency *a = &((const struct contributor *)left)->recency;
    const struct recency *b = &((const struct contributor *)right)->recency;
    return is_newer(*b, *a) - is_newer(*a, *b);
}

/* Without its voters an action loses to one that has some, and under the paper's rules to any. */
static void list_voters(const struct contributors *all, Enad__V1__ExplainResponse *response,
                        struct pool *pool)
{
    const Enad__V1__Decision *decision = response->decision;
    if (decision->response->decided_by != DECIDED_BY(VOTES) || *decision->response->subgoal ||
        all->count > MAX_PAGE_SIZE || decision->n_candidates < 2 ||
        (is_cost_rule(decision->rule) && decision->candidates[1]->vote == 0))
        return;
    struct contributor *voters = POOL_ARRAY(pool, struct contributor, all->count + 1);
    memcpy(voters, all->terms, all->count * sizeof(*voters));
    qsort(voters, all->count, sizeof(*voters), compare_recencies);
    response->decisive_episode_ids = POOL_ARRAY(pool, uint64_t, all->count);
    for (size_t i = 0; i < all->count; i++)
        response->decisive_episode_ids[response->n_decisive_episode_ids++] = voters[i].recency.id;
}

/* `all` is NULL if no episode contributes. */
static void list_decisive(const struct inquiry *inquiry, const struct contributors *all,
                          Enad__V1__ExplainResponse *response)
{
    response->decisive_episode_ids = response->decision->decisive_ids;
    response->n_decisive_episode_ids = response->decision->n_decisive_ids;
    if (response->decision->n_decisive_moves)
        list_makers(inquiry, response);
    if (all)
        list_voters(all, response, inquiry->workspace->pool);
}

void explain_dry_run(const struct workspace *workspace, const struct plan *plan)
{
    struct inquiry inquiry = {workspace, &plan->basis, plan->decision};
    Enad__V1__ExplainResponse explanation = ENAD__V1__EXPLAIN_RESPONSE__INIT;
    explanation.decision = plan->decision;
    /* It has no ID under which to cache them. */
    struct result *all = plan->response->episode_count
                             ? derive_contributors(NULL, workspace->memory->version, &inquiry)
                             : NULL;
    list_decisive(&inquiry, all ? all->value : NULL, &explanation);
    g_clear_pointer(&all, result_unref);
    plan->response->decisive_episode_ids = explanation.decisive_episode_ids;
    plan->response->n_decisive_episode_ids = explanation.n_decisive_episode_ids;
}

void explain_page(const struct workspace *workspace, const struct basis *basis, size_t offset,
                  size_t count, Enad__V1__ExplainResponse *response)
{
    const Enad__V1__PlanStepResponse *answer = response->decision->response;
    struct inquiry inquiry = {workspace, basis, response->decision};
    struct cache_key key = {&RECIPE, (const uint8_t *)&answer->decision_id,
                            .length = sizeof(answer->decision_id)};
    const struct contributors *all =
        answer->episode_count
            ? workspace_obtain(workspace, key, (struct sources){0}, &inquiry)->value
            : NULL;
    if (offset == 0)
        list_decisive(&inquiry, all, response);
    if (!all)
        return;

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
