/* enactl decisions. */
#include "client/cli/arguments/values.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output/print.h"

enum {
    MAX_DECISIONS_A_PAGE = 1000,
};

static const char *const CAUSE_WORDS[] = {
    [ENAD__V1__CAUSE__CAUSE_UNKNOWN_NODE] = "unknown node",
    [ENAD__V1__CAUSE__CAUSE_NOTHING_REMEMBERED] = "nothing remembered",
    [ENAD__V1__CAUSE__CAUSE_EXCLUDED_BY_CONTEXT] = "excluded by the context",
    [ENAD__V1__CAUSE__CAUSE_CUT_OFF] = "cut off",
    [ENAD__V1__CAUSE__CAUSE_NO_AVAILABLE_ACTION] = "no available action",
    [ENAD__V1__CAUSE__CAUSE_NO_EVIDENCE] = "no evidence",
    [ENAD__V1__CAUSE__CAUSE_ROUTE_FAILED] = "it got stuck",
};

static const char *phrase_answer(const Enad__V1__DecisionSummary *decision)
{
    if (decision->status == ENAD__V1__STATUS__STATUS_AT_GOAL)
        return "at the goal";
    if (decision->status == ENAD__V1__STATUS__STATUS_NO_ROUTE) {
        size_t cause = (size_t)decision->cause;
        bool is_known = cause < G_N_ELEMENTS(CAUSE_WORDS) && CAUSE_WORDS[cause];
        return is_known ? phrase("no route: %s", CAUSE_WORDS[cause]) : "no route";
    }
    if (!*decision->next_node)
        return *decision->action ? phrase("take %s", decision->action) : "move";
    return g_str_equal(decision->action, decision->next_node)
               ? phrase("go to %s", decision->next_node)
               : phrase("take %s to %s", decision->action, decision->next_node);
}

static const char *phrase_goals(const Enad__V1__DecisionSummary *decision)
{
    const char *shown = phrase_names(decision->goals, decision->n_goals, ", ");
    return decision->goal_count > decision->n_goals
               ? phrase("%s and %zu more", shown, decision->goal_count - decision->n_goals)
               : shown;
}

static void print_decisions(const Enad__V1__ListDecisionsResponse *list)
{
    if (list->n_decisions == 0) {
        say("No decisions.");
        return;
    }
    Table table = table_new("DECISION|TIME|ROBOT|AT|GOALS|ANSWER|NOTE");
    for (size_t i = 0; i < list->n_decisions; i++) {
        const Enad__V1__DecisionSummary *decision = list->decisions[i];
        table_add(&table, phrase_id(decision->decision_id), phrase_time(decision->time_us),
                  decision->robot, decision->node, phrase_goals(decision), phrase_answer(decision),
                  decision->trial ? "trial" : "", NULL);
    }
    table_print(&table);
    say_how_to_page(list->next_page_token);
}

static bool search(Invocation *invocation, Enad__V1__ListDecisionsRequest *request, size_t limit,
                   GError **error)
{
    g_autoptr(GPtrArray) pages = response_list_new();
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    do {
        request->page_size = MIN(page_size_for(limit, found->len), MAX_DECISIONS_A_PAGE);
        Response *response = call_daemon(invocation->client,
                                         REQUEST(LIST_DECISIONS, list_decisions, request), error);
        if (!response)
            return false;
        g_ptr_array_add(pages, response);
        const Enad__V1__ListDecisionsResponse *page = response->list_decisions;
        for (size_t i = 0; i < page->n_decisions; i++)
            g_ptr_array_add(found, page->decisions[i]);
        request->page_token = page->next_page_token;
    } while (*request->page_token && (!limit || found->len < limit));

    Enad__V1__ListDecisionsResponse whole = ENAD__V1__LIST_DECISIONS_RESPONSE__INIT;
    whole.decisions = (Enad__V1__DecisionSummary **)found->pdata;
    whole.n_decisions = found->len;
    whole.next_page_token = request->page_token;
    if (!print_if_json(invocation, &whole.base))
        print_decisions(&whole);
    return true;
}

bool run_decisions(Invocation *invocation, GError **error)
{
    char *robot = NULL;
    char *node = NULL;
    char *since = NULL;
    char *before = NULL;
    gboolean no_route = false;
    const GOptionEntry entries[] = {
        TEXT_OPTION("robot", &robot, "NAME", "Only those for this robot"),
        TEXT_OPTION("node", &node, "NODE", "Only those for a robot at this node"),
        TEXT_OPTION("since", &since, "TIME", "Only those made then or later"),
        TEXT_OPTION("before", &before, "TIME", "Only those made earlier"),
        FLAG_OPTION("no-route", &no_route, "Only those with no route"),
        G_OPTION_ENTRY_NULL,
    };
    PageOptions page;
    page_options_init(&page);
    Enad__V1__ListDecisionsRequest request = ENAD__V1__LIST_DECISIONS_REQUEST__INIT;
    size_t limit = 0;
    if (!parse_arguments(invocation, OPTION_TABLES(entries, page.entries), error) ||
        !page_options_limit(&page, invocation, &limit, error) ||
        (since && !parse_time("--since", since, &request.since_us, error)) ||
        (before && !parse_time("--before", before, &request.before_us, error)))
        return false;
    if (since && before && request.since_us >= request.before_us)
        return USAGE_ERROR(error, "--since must be earlier than --before");
    request.robot = or_empty(robot);
    request.node = or_empty(node);
    if (no_route)
        request.status = ENAD__V1__STATUS__STATUS_NO_ROUTE;
    request.page_token = or_empty(page.token);
    return search(invocation, &request, limit, error);
}
