#include "client/cli/output/request_text.h"

#include "client/cli/output/answers.h"
#include "client/cli/output/places.h"

static void print_list(const char *label, char *const *names, size_t count)
{
    if (count)
        say("  %s: %s", label, phrase_names(names, count, ", "));
}

static void print_context(const Enad__V1__Context *context)
{
    print_list("with all the tags", context->all, context->n_all);
    print_list("with any of the tags", context->any, context->n_any);
    print_list("with none of the tags", context->none, context->n_none);
    print_list("preferring the tags", context->prefer, context->n_prefer);
    if (context->rated_case == ENAD__V1__CONTEXT__RATED_MIN_RATING)
        say("  with a rating of at least %g%s", context->min_rating,
            context->admit_unrated ? ", or none" : "");
    if (context->since_us)
        say("  with episodes since %s", phrase_time(context->since_us));
    if (context->before_us)
        say("  with episodes before %s", phrase_time(context->before_us));
    if (context->max_age_seconds > 0)
        say("  with episodes at most %s older than the newest",
            phrase_seconds(context->max_age_seconds));
}

static void print_vehicle(const Enad__V1__Vehicle *vehicle)
{
    if (*vehicle->type)
        say("  for a vehicle of the type %s", vehicle->type);
    if (*vehicle->load_set)
        say("  loaded with %s", vehicle->load_set);
    else if (vehicle->load != ENAD__V1__LOAD__LOAD_UNSPECIFIED)
        say("  %s", vehicle->load == ENAD__V1__LOAD__LOAD_LOADED ? "loaded" : "without a load");
}

static void print_avoidances(const Enad__V1__PlanStepRequest *request)
{
    print_list("avoiding", request->avoid, request->n_avoid);
    for (size_t i = 0; i < request->n_avoid_actions; i++)
        say("  avoiding the action %s at %s", request->avoid_actions[i]->name,
            request->avoid_actions[i]->node);
    for (size_t i = 0; i < request->n_avoid_regions; i++)
        say("  avoiding the region %s", phrase_region(request->avoid_regions[i]));
    for (size_t i = 0; i < request->n_ceilings; i++)
        say("  avoiding nodes with %s above %g", request->ceilings[i]->attribute,
            request->ceilings[i]->max);
    print_list("with only the actions", request->available_actions, request->n_available_actions);
}

static const char *phrase_edge(const char *node, const char *to_node, const char *action)
{
    return phrase("the edge %s%sfrom %s%s%s", action, *action ? " " : "", node,
                  *to_node ? " to " : "", to_node);
}

static void print_dispatch(const Enad__V1__PlanStepRequest *request)
{
    const Enad__V1__EdgePosition *position = request->on_edge;
    if (position)
        say("  %.0f%% along %s%s", 100 * position->progress,
            phrase_edge(phrase_start(request), position->to_node, position->action),
            position->may_turn_back ? ", and free to turn back" : "");
    print_list("stopping at", request->via, request->n_via);
    for (size_t i = 0; i < request->n_extra_seconds; i++) {
        const Enad__V1__ExtraSeconds *extra = request->extra_seconds[i];
        say("  with %s more for %s", phrase_seconds(extra->seconds),
            *extra->to_node || *extra->action
                ? phrase_edge(extra->node, extra->to_node, extra->action)
                : phrase("arriving at %s", extra->node));
    }
}

void print_request(const Enad__V1__Decision *decision)
{
    const Enad__V1__PlanStepRequest *request = decision->request;
    unsigned rule = MAX((unsigned)(decision->rule ? decision->rule : request->rule), 1) - 1;
    say("%s the way from %s to %s, under the %s rule.",
        *request->robot ? phrase("%s asked", request->robot) : "Asked", phrase_start(request),
        phrase_goals(request), rule < RULE_COUNT ? RULE_NAMES[rule] : phrase_id(rule + 1));
    if (decision->depart_us)
        say("  departing at %s", phrase_time(decision->depart_us));
    print_dispatch(request);
    if (request->no_trial)
        say("  declining trials");
    const Enad__V1__EpisodeSet *like = request->goal_episodes;
    if (like && like->n_ids)
        say("  like the episodes: %s", phrase_ids(like->ids, like->n_ids));
    if (like)
        print_list("like the episodes with the tags", like->tags, like->n_tags);
    if (request->sum_goals)
        say("  adding up the goals' states");
    if (request->context)
        print_context(request->context);
    if (request->vehicle)
        print_vehicle(request->vehicle);
    print_avoidances(request);
}
