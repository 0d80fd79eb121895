#include "client/cli/options/plan_options.h"

#include "client/cli/arguments/values.h"
#include "client/cli/output/answers.h"

/* The options as they were typed. */
typedef struct {
    gboolean poses;
    gboolean codes;
    char **like_ids;
    char **like_tags;
    char **avoid_actions;
    char **at;
    char **avoid_regions;
    char **ceilings;
    char *rule;
    int citations;
} Typed;

static bool read_options(Invocation *invocation, PlanOptions *options, Typed *typed, GError **error)
{
    Enad__V1__PlanStepRequest *request = &options->request;
    context_options_init(&options->context);
    traveller_options_init(&options->traveller);
    dispatch_options_init(&options->dispatch);
    const GOptionEntry entries[] = {
        PREFER_OPTION(&options->context),
        LIST_OPTION("like", &typed->like_ids, "EPISODE", "Do as this episode did"),
        LIST_OPTION("like-tag", &typed->like_tags, "TAG", "Do as the episodes with these tags did"),
        FLAG_OPTION("tour", &request->visit_all, "Visit every goal, not just one"),
        AVOID_OPTION(&request->avoid),
        CEILING_OPTION(&typed->ceilings),
        LIST_OPTION("avoid-action", &typed->avoid_actions, "ACTION", "Never take this action"),
        LIST_OPTION("at", &typed->at, "TIME|NODE",
                    "The departure, by the site's clocks (default: now); or where each avoided "
                    "action is (default: FROM)"),
        FLAG_OPTION("no-trial", &request->no_trial, "Never try out a way that has been avoided"),
        LIST_OPTION("available", &request->available_actions, "ACTION",
                    "Only these can be taken now"),
        TEXT_OPTION("rule", &typed->rule, "RULE",
                    "guided, outcome, graded, action-occurred, first-action, pair-count"),
        FLAG_OPTION("sum-goals", &request->sum_goals, "Published rules: add up the goals' states"),
        INT_OPTION("citations", &typed->citations, "How many episode IDs to show"),
        FLAG_OPTION("codes", &typed->codes, "FROM and GOAL are observation codes BIT,BIT,..."),
        FLAG_OPTION("poses", &typed->poses, "FROM and GOAL are poses X,Y in the arena"),
        LIST_OPTION("avoid-region", &typed->avoid_regions, "X0,Y0,X1,Y1",
                    "Treat this part of the arena as closed"),
        TEXT_OPTION("svg", &options->svg, "FILE", "With --poses: draw the way in the arena"),
        G_OPTION_ENTRY_NULL,
    };
    return parse_arguments(invocation,
                           OPTION_TABLES(options->context.entries, entries,
                                         options->traveller.entries, options->dispatch.entries,
                                         options->more_entries),
                           error);
}

static bool read_poses(Invocation *invocation, Enad__V1__PlanStepRequest *request, GError **error)
{
    Enad__V1__Pose **poses = NULL;
    size_t count = 0;
    if (!parse_poses(invocation, invocation->operands, &poses, &count, error))
        return false;
    if (count != 2)
        return USAGE_ERROR(error, "--poses takes one start and one goal");
    request->pose = poses[0];
    request->goal_pose = poses[1];
    return true;
}

static bool read_codes(Invocation *invocation, Enad__V1__PlanStepRequest *request, GError **error)
{
    Enad__V1__Code **codes = NULL;
    size_t count = 0;
    if (!parse_codes(invocation, invocation->operands, &codes, &count, error))
        return false;
    request->node_code = codes[0];
    request->goal_codes = codes + 1;
    request->n_goal_codes = count - 1;
    return true;
}

static bool read_places(Invocation *invocation, const Typed *typed, PlanOptions *options,
                        GError **error)
{
    Enad__V1__PlanStepRequest *request = &options->request;
    if (invocation->operand_count < 2 && !typed->like_ids && !typed->like_tags)
        return USAGE_ERROR(error, "give a GOAL, or episodes to follow with --like or --like-tag");
    if (typed->poses && typed->codes)
        return USAGE_ERROR(error, "give --poses or --codes, not both");
    if (options->svg && !typed->poses)
        return USAGE_ERROR(error, "--svg needs --poses");
    if (typed->poses || typed->codes)
        return (typed->poses ? read_poses : read_codes)(invocation, request, error);
    request->node = invocation->operands[0];
    request->goals = invocation->operands + 1;
    request->n_goals = invocation->operand_count - 1;
    return true;
}

static bool read_goal_episodes(Invocation *invocation, const Typed *typed, PlanOptions *options,
                               GError **error)
{
    if (!typed->like_ids && !typed->like_tags)
        return true;
    Enad__V1__EpisodeSet *set = options->request.goal_episodes = &options->goal_episodes;
    enad__v1__episode_set__init(set);
    set->tags = typed->like_tags;
    set->n_tags = count_of(typed->like_tags);
    return parse_episode_ids(invocation, typed->like_ids, &set->ids, &set->n_ids, error);
}

/* Beside an avoided action, a bare number is a node's name, however much it looks like a time. */
static bool is_departure(const Typed *typed, const char *text)
{
    int64_t micros = 0;
    return !typed->avoid_actions ||
           (text[strspn(text, "0123456789.")] && parse_time("--at", text, &micros, NULL));
}

/* Takes it out of `typed->at`, which leaves the nodes. */
static bool read_departure(Invocation *invocation, Typed *typed, int64_t *depart_us, GError **error)
{
    char **departure = typed->at;
    while (departure && *departure && !is_departure(typed, *departure))
        departure++;
    if (!departure || !*departure)
        return true;
    g_autofree char *text = *departure;
    memmove(departure, departure + 1, count_of(departure) * sizeof(*departure));
    for (char **later = departure; *later; later++)
        if (is_departure(typed, *later))
            return USAGE_ERROR(error, "give --at only one time");
    return parse_departure(invocation, text, depart_us, error);
}

/* Two options rather than NODE:ACTION, since a name may hold any character. */
static bool read_avoided_actions(Invocation *invocation, const Typed *typed,
                                 Enad__V1__PlanStepRequest *request, GError **error)
{
    size_t count = request->n_avoid_actions = count_of(typed->avoid_actions);
    size_t nodes = count_of(typed->at);
    if ((nodes || typed->poses || typed->codes) && nodes != count)
        return USAGE_ERROR(error, "give one --at NODE for each --avoid-action");
    request->avoid_actions = new_messages(invocation, &enad__v1__action__descriptor, count);
    for (size_t i = 0; typed->avoid_actions && i < count; i++) {
        request->avoid_actions[i]->node = nodes ? typed->at[i] : request->node;
        request->avoid_actions[i]->name = typed->avoid_actions[i];
    }
    return true;
}

bool parse_plan_arguments(Invocation *invocation, PlanOptions *options, GError **error)
{
    Enad__V1__PlanStepRequest *request = &options->request;
    Typed typed = {0};
    int rule = 0;
    if (!read_options(invocation, options, &typed, error) ||
        !read_places(invocation, &typed, options, error) ||
        !read_goal_episodes(invocation, &typed, options, error) ||
        !read_departure(invocation, &typed, &request->depart_us, error) ||
        !read_avoided_actions(invocation, &typed, request, error) ||
        !dispatch_options_finish(&options->dispatch, invocation, request, error) ||
        !traveller_options_finish(&options->traveller, &request->robot, &request->vehicle, error) ||
        !parse_ceilings(invocation, typed.ceilings, &request->ceilings, &request->n_ceilings,
                        error) ||
        !parse_regions(invocation, typed.avoid_regions, &request->avoid_regions,
                       &request->n_avoid_regions, error) ||
        !parse_choice("--rule", typed.rule, RULE_NAMES, RULE_COUNT, &rule, error))
        return false;
    if (typed.citations < 0)
        return USAGE_ERROR(error, "--citations cannot be negative");
    request->n_avoid = count_of(request->avoid);
    request->n_available_actions = count_of(request->available_actions);
    if (typed.rule)
        request->rule = (Enad__V1__Rule)(ENAD__V1__RULE__RULE_GUIDED + rule);
    request->max_episode_ids = (uint32_t)typed.citations;
    request->context = context_options_finish(&options->context, error);
    return request->context != NULL;
}
