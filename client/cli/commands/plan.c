/* enactl plan and enactl route. */
#include "client/cli/commands/commands.h"
#include "client/cli/drawings/arena_svg.h"
#include "client/cli/options/plan_options.h"
#include "client/cli/output/answers.h"

/* Explain knows which regions were closed at the very moment of the decision. */
static bool draw_answer(const Invocation *invocation, const char *path,
                        const Enad__V1__PlanStepRequest *request,
                        const Enad__V1__PlanStepResponse *answer, GError **error)
{
    Enad__V1__ExplainRequest query = ENAD__V1__EXPLAIN_REQUEST__INIT;
    query.decision_id = answer->decision_id;
    query.page_size = 1;
    g_autoptr(Response) explained =
        call_daemon(invocation->client, REQUEST(EXPLAIN, explain, &query), error);
    g_autoptr(Response) stored = explained ? fetch_arena(invocation->client, error) : NULL;
    if (!stored)
        return false;
    ArenaScene scene = {
        .arena = stored->get_arena->arena,
        .inhibitions = explained->explain->inhibitions,
        .inhibition_count = explained->explain->n_inhibitions,
        .request = request,
        .answer = answer,
    };
    return write_arena_svg(&scene, path, error);
}

static bool plan(Invocation *invocation, bool want_route, GError **error)
{
    PlanOptions options = {.request = ENAD__V1__PLAN_STEP_REQUEST__INIT};
    if (!parse_plan_arguments(invocation, &options, error))
        return false;
    Enad__V1__PlanStepRequest *request = &options.request;
    request->want_route = want_route;
    g_autoptr(Response) response =
        call_daemon(invocation->client, REQUEST(PLAN_STEP, plan_step, request), error);
    if (!response)
        return false;
    const Enad__V1__PlanStepResponse *answer = response->plan_step;
    warn_of_unknown_names(answer);
    if (!is_standard_output(options.svg) && !print_if_json(invocation, &answer->base)) {
        print_answer(request, answer);
        print_cited_episodes(invocation->client, request, answer);
        say("Decision %s. enactl explain shows why.", phrase_id(answer->decision_id));
    }
    if (answer->status == ENAD__V1__STATUS__STATUS_NO_ROUTE)
        invocation->exit_code = EXIT_NO_ROUTE;
    return !options.svg || draw_answer(invocation, options.svg, request, answer, error);
}

bool run_plan(Invocation *invocation, GError **error)
{
    return plan(invocation, false, error);
}

bool run_route(Invocation *invocation, GError **error)
{
    return plan(invocation, true, error);
}
