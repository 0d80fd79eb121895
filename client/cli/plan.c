/* enactl plan and enactl route. */
#include "client/cli/answers.h"

typedef struct {
    char **avoid;
    char **avoid_actions;
    char **avoid_at;
    char **available;
    char *rule;
    char *robot;
    int citations;
} PlanOptions;

/* Two options rather than NODE:ACTION, since a name may hold any character. */
static bool pair_avoided_actions(const PlanOptions *options, char *start, GPtrArray *actions,
                                 GError **error)
{
    size_t count = count_of(options->avoid_actions);
    if (options->avoid_at && count_of(options->avoid_at) != count)
        return USAGE_ERROR(error, "give one --at for each --avoid-action, or none");
    for (size_t i = 0; i < count; i++) {
        Enad__V1__Action action = ENAD__V1__ACTION__INIT;
        action.node = options->avoid_at ? options->avoid_at[i] : start;
        action.name = options->avoid_actions[i];
        g_ptr_array_add(actions, g_memdup2(&action, sizeof action));
    }
    return true;
}

static bool ask(Invocation *invocation, Enad__V1__PlanStepRequest *request, GError **error)
{
    g_autoptr(Response) response =
        call_daemon(invocation->client, REQUEST(PLAN_STEP, plan_step, request), error);
    if (!response)
        return false;
    const Enad__V1__PlanStepResponse *answer = response->plan_step;
    warn_of_unknown_names(answer);
    if (!print_if_json(invocation, &answer->base)) {
        print_answer(request, answer);
        say("Decision %s. enactl explain shows why.", phrase_id(answer->decision_id));
    }
    if (answer->status == ENAD__V1__STATUS__STATUS_NO_ROUTE)
        invocation->exit_code = EXIT_NO_ROUTE;
    return true;
}

static bool plan(Invocation *invocation, bool want_route, GError **error)
{
    PlanOptions options = {0};
    ContextOptions tags;
    context_options_init(&tags);
    const GOptionEntry entries[] = {
        LIST_OPTION("prefer", &tags.context.prefer, "TAG", "Hear episodes with these tags first"),
        LIST_OPTION("avoid", &options.avoid, "NODE", "Treat this node as closed"),
        LIST_OPTION("avoid-action", &options.avoid_actions, "ACTION", "Never take this action"),
        LIST_OPTION("at", &options.avoid_at, "NODE",
                    "Where each avoided action is (default: FROM)"),
        LIST_OPTION("available", &options.available, "ACTION", "Only these can be taken now"),
        TEXT_OPTION("rule", &options.rule, "RULE",
                    "guided (default), outcome, graded, action-occurred, first-action, pair-count"),
        TEXT_OPTION("robot", &options.robot, "NAME", "Store this name with the decision"),
        INT_OPTION("citations", &options.citations, "How many episode IDs to show"),
        G_OPTION_ENTRY_NULL,
    };
    int rule = 0;
    g_autoptr(GPtrArray) avoided = g_ptr_array_new_with_free_func(g_free);
    if (!parse_arguments(invocation, OPTION_TABLES(tags.entries, entries), error) ||
        !parse_choice("--rule", options.rule, RULE_NAMES, RULE_COUNT, &rule, error) ||
        !pair_avoided_actions(&options, invocation->operands[0], avoided, error))
        return false;
    if (options.citations < 0)
        return USAGE_ERROR(error, "--citations cannot be negative");

    Enad__V1__PlanStepRequest request = ENAD__V1__PLAN_STEP_REQUEST__INIT;
    request.node = invocation->operands[0];
    request.goals = invocation->operands + 1;
    request.n_goals = invocation->operand_count - 1;
    request.context = context_options_finish(&tags, error);
    if (!request.context)
        return false;
    request.avoid = options.avoid;
    request.n_avoid = count_of(options.avoid);
    request.avoid_actions = (Enad__V1__Action **)avoided->pdata;
    request.n_avoid_actions = avoided->len;
    request.available_actions = options.available;
    request.n_available_actions = count_of(options.available);
    request.rule = (Enad__V1__Rule)(ENAD__V1__RULE__RULE_GUIDED + rule);
    request.robot = or_empty(options.robot);
    request.want_route = want_route;
    request.max_episode_ids = (uint32_t)options.citations;
    return ask(invocation, &request, error);
}

bool run_plan(Invocation *invocation, GError **error)
{
    return plan(invocation, false, error);
}

bool run_route(Invocation *invocation, GError **error)
{
    return plan(invocation, true, error);
}
