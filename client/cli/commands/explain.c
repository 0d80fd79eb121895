/* enactl explain. */
#include "client/cli/commands/commands.h"
#include "client/cli/output/answers.h"
#include "client/cli/output/episode_labels.h"
#include "client/cli/output/inhibitions.h"
#include "client/cli/output/request_text.h"

static const char *const DECIDERS[] = {
    [ENAD__V1__DECIDED_BY__DECIDED_BY_NO_ALTERNATIVE] = "the lack of a better way",
    [ENAD__V1__DECIDED_BY__DECIDED_BY_VOTES] = "votes",
    [ENAD__V1__DECIDED_BY__DECIDED_BY_TIMES] = "measured times",
    [ENAD__V1__DECIDED_BY__DECIDED_BY_FAILURES] = "failures",
    [ENAD__V1__DECIDED_BY__DECIDED_BY_CLOSURE] = "a closure",
    [ENAD__V1__DECIDED_BY__DECIDED_BY_TRIAL] = "a trial",
    [ENAD__V1__DECIDED_BY__DECIDED_BY_MAP] = "the map alone",
    [ENAD__V1__DECIDED_BY__DECIDED_BY_STEPS] = "the number of steps",
    [ENAD__V1__DECIDED_BY__DECIDED_BY_EXTRA_SECONDS] = "the request's extra seconds",
    [ENAD__V1__DECIDED_BY__DECIDED_BY_TRAFFIC] = "traffic",
    [ENAD__V1__DECIDED_BY__DECIDED_BY_CIRCLING] = "a circle that the robot has driven",
    [ENAD__V1__DECIDED_BY__DECIDED_BY_KEPT_ROUTE] = "the route that the robot was on",
};

static const char *phrase_outcomes(const Enad__V1__Candidate *candidate)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < candidate->n_outcomes; i++) {
        const Enad__V1__Outcome *outcome = candidate->outcomes[i];
        g_string_append_printf(text, "%s%sx %s", i ? ", " : "", phrase_id(outcome->count),
                               *outcome->node ? outcome->node : "(unknown)");
    }
    return phrase("%s", text->str);
}

/* A decision of a version before 0.3 has no departure, and knows only the cost. */
static const char *phrase_way_to_goal(const Enad__V1__Decision *decision,
                                      const Enad__V1__Candidate *candidate)
{
    return !decision->depart_us && candidate->cost > 0 ? phrase("cost %.2f", candidate->cost)
                                                       : phrase_way(candidate);
}

static void print_candidates(const Enad__V1__Decision *decision)
{
    Table table = table_new("ACTION|VOTE|TIME|TO THE GOAL|ENDED IN|WHY NOT");
    for (size_t i = 0; i < decision->n_candidates; i++) {
        const Enad__V1__Candidate *one = decision->candidates[i];
        table_add(&table, one->action, phrase("%g", one->vote), phrase_known_seconds(one->seconds),
                  phrase_way_to_goal(decision, one), phrase_outcomes(one),
                  one->veto ? phrase_veto(one->veto) : "", NULL);
    }
    table_print(&table);
    if (decision->omitted_candidates)
        say("The log leaves out %u more.", decision->omitted_candidates);
}

static void print_contributors(EnadClient *client, const Enad__V1__ExplainResponse *explanation)
{
    g_autofree uint64_t *ids = g_new(uint64_t, explanation->n_contributors);
    for (size_t i = 0; i < explanation->n_contributors; i++)
        ids[i] = explanation->contributors[i]->episode_id;
    g_autofree EpisodeLabel *labels =
        fetch_episode_labels(client, ids, explanation->n_contributors);
    Table table = table_new("EPISODE|KEY|ROBOT|STARTED|WEIGHT|RATING|TAGS");
    for (size_t i = 0; i < explanation->n_contributors; i++) {
        const Enad__V1__Contributor *one = explanation->contributors[i];
        table_add(&table, phrase_id(one->episode_id), labels[i].key, labels[i].robot,
                  phrase_time(one->start_time_us), phrase("%g", one->weight),
                  one->rated_case ? phrase("%g", one->rating) : "",
                  phrase_names(one->tags, one->n_tags, ", "), NULL);
    }
    table_print(&table);
    say_how_to_page(explanation->next_page_token);
}

static void print_decisive(EnadClient *client, const Enad__V1__ExplainResponse *explanation,
                           size_t limit)
{
    size_t count = explanation->n_decisive_episode_ids;
    size_t shown = limit ? MIN(limit, count) : count;
    print_labelled_episodes(client, explanation->decisive_episode_ids, shown);
    if (shown < count)
        say("And %zu more, which --limit 0 shows.", count - shown);
}

static void print_forgotten(const Enad__V1__ExplainResponse *explanation)
{
    size_t named = explanation->n_forgotten_episode_ids;
    for (size_t i = 0; i < named; i++)
        say("  %s (forgotten)", phrase_id(explanation->forgotten_episode_ids[i]));
    if (explanation->forgotten_count > named)
        say("  %s that the reply did not name",
            phrase_count(explanation->forgotten_count - named, "episode"));
}

static bool begin_section(size_t count, const char *heading)
{
    if (count) {
        say_blank_line();
        say("%s:", heading);
    }
    return count > 0;
}

static void print_explanation(EnadClient *client, uint64_t id,
                              const Enad__V1__ExplainResponse *explanation, size_t limit)
{
    const Enad__V1__Decision *decision = explanation->decision;
    say("Decision %s, made at %s%s.", phrase_id(id), phrase_time(decision->time_us),
        decision->memory ? phrase(" on memory version %s", phrase_id(decision->memory->version))
                         : "");
    print_request(decision);
    if (decision->omitted_entries)
        say("The log leaves out %u more entries of the long lists.", decision->omitted_entries);
    say_blank_line();
    print_answer(decision->request, decision->response);
    size_t decider = (size_t)decision->response->decided_by;
    if (decider < G_N_ELEMENTS(DECIDERS) && DECIDERS[decider])
        say("Decided by %s.", DECIDERS[decider]);
    const Enad__V1__NoRoute *no_route = decision->response->no_route;
    if (!no_route || !g_str_equal(no_route->message, decision->reason))
        say("Reason: %s", decision->reason);
    if (begin_section(decision->n_candidates, "Actions considered"))
        print_candidates(decision);
    if (begin_section(explanation->n_decisive_episode_ids,
                      "Decisive episodes, without which the choice would have been another"))
        print_decisive(client, explanation, limit);
    if (begin_section(explanation->n_inhibitions, "Inhibitions in force"))
        print_inhibitions(explanation->inhibitions, explanation->n_inhibitions);
    if (begin_section(explanation->n_contributors, decision->cites_preferred
                                                       ? "Preferred episodes behind the choice"
                                                       : "Episodes behind the choice"))
        print_contributors(client, explanation);
    if (begin_section(explanation->forgotten_count, "Episodes behind the choice, forgotten since"))
        print_forgotten(explanation);
}

static bool explain(Invocation *invocation, Enad__V1__ExplainRequest *request, size_t limit,
                    GError **error)
{
    g_autoptr(GPtrArray) pages = response_list_new();
    g_autoptr(GPtrArray) contributors = g_ptr_array_new();
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(uint64_t));
    do {
        request->page_size = page_size_for(limit, ids->len);
        Response *response =
            call_daemon(invocation->client, REQUEST(EXPLAIN, explain, request), error);
        if (!response)
            return false;
        g_ptr_array_add(pages, response);
        const Enad__V1__ExplainResponse *page = response->explain;
        g_array_append_vals(ids, page->episode_ids, (unsigned)page->n_episode_ids);
        for (size_t i = 0; i < page->n_contributors; i++)
            g_ptr_array_add(contributors, page->contributors[i]);
        request->page_token = page->next_page_token;
    } while (*request->page_token && (!limit || ids->len < limit));

    Enad__V1__ExplainResponse whole = *((Response *)pages->pdata[0])->explain;
    whole.episode_ids = (uint64_t *)ids->data;
    whole.n_episode_ids = ids->len;
    whole.contributors = (Enad__V1__Contributor **)contributors->pdata;
    whole.n_contributors = contributors->len;
    whole.next_page_token = request->page_token;
    if (!whole.decision || !whole.decision->request || !whole.decision->response)
        return FAIL(error, UNSPECIFIED, "the daemon's reply lacks the decision");
    warn_of_unknown_names(whole.decision->response);
    if (!print_if_json(invocation, &whole.base))
        print_explanation(invocation->client, request->decision_id, &whole, limit);
    return true;
}

bool run_explain(Invocation *invocation, GError **error)
{
    PageOptions page;
    page_options_init(&page);
    Enad__V1__ExplainRequest request = ENAD__V1__EXPLAIN_REQUEST__INIT;
    size_t limit = 0;
    if (!parse_arguments(invocation, OPTION_TABLES(page.entries), error) ||
        !parse_id("a decision", invocation->operands[0], &request.decision_id, error) ||
        !page_options_limit(&page, invocation, &limit, error))
        return false;
    request.page_token = or_empty(page.token);
    return explain(invocation, &request, limit, error);
}
