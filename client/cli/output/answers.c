#include "client/cli/output/answers.h"

#include <math.h>
#include <stdio.h>

#include "client/cli/output/episode_labels.h"
#include "client/cli/output/places.h"

const char *const RULE_NAMES[] = {"guided",          "outcome",      "graded",
                                  "action-occurred", "first-action", "pair-count"};

enum {
    /* Explain lists them all. */
    CITATIONS_SHOWN = 3,
};

/* A higher chance would be printed as 100.0%. */
static const double ALL_BUT_CERTAIN = 0.9995;

/* Without an episode, only the site map says where the action leads. */
static const char *phrase_end(const Enad__V1__Veto *veto)
{
    if (!veto->episode_id)
        return phrase("it leads to %s", veto->closed_node);
    return phrase("episode %s saw it end in %s", phrase_id(veto->episode_id), veto->closed_node);
}

const char *phrase_veto(const Enad__V1__Veto *veto)
{
    const char *inhibitions = phrase_ids(veto->inhibition_ids, veto->n_inhibition_ids);
    switch (veto->kind) {
    case ENAD__V1__VETO_KIND__VETO_KIND_INHIBITED:
        return phrase("%s, closed by inhibition %s", phrase_end(veto), inhibitions);
    case ENAD__V1__VETO_KIND__VETO_KIND_AVOIDED_NODE:
        return phrase("%s, which the request avoids", phrase_end(veto));
    case ENAD__V1__VETO_KIND__VETO_KIND_OVER_CEILING:
        return phrase("%s, which is above the ceiling%s", phrase_end(veto),
                      veto->attribute
                          ? phrase(" with %s %g", veto->attribute->name, veto->attribute->value)
                          : "");
    case ENAD__V1__VETO_KIND__VETO_KIND_OBSTRUCTED:
        return phrase("a wall or a closed region is in the way%s",
                      *inhibitions ? phrase(" (inhibition %s)", inhibitions) : "");
    case ENAD__V1__VETO_KIND__VETO_KIND_OFF_MAP:
        return "not an edge of the site map";
    case ENAD__V1__VETO_KIND__VETO_KIND_NOT_PERMITTED:
        return phrase("the map does not permit this vehicle or load %s",
                      *veto->closed_node ? phrase("at %s", veto->closed_node) : "on the edge");
    case ENAD__V1__VETO_KIND__VETO_KIND_EDGE_INHIBITED:
        return phrase("the edge is closed by inhibition %s", inhibitions);
    case ENAD__V1__VETO_KIND__VETO_KIND_AVOIDED_ACTION:
        return "the request avoids it";
    case ENAD__V1__VETO_KIND__VETO_KIND_UNAVAILABLE:
        return "not available now";
    case ENAD__V1__VETO_KIND__VETO_KIND_OUT_OF_CONTEXT:
        return "never taken in this context";
    case ENAD__V1__VETO_KIND__VETO_KIND_DEAD_END:
        return "no known way on to the goal";
    case ENAD__V1__VETO_KIND__VETO_KIND_NO_PROGRESS:
        return "not the best way";
    default:
        return phrase("veto of kind %d", veto->kind);
    }
}

static size_t count_cited(const Enad__V1__PlanStepRequest *request, const Enad__V1__RouteStep *step)
{
    return MIN(MAX(request->max_episode_ids, 1), step->n_episode_ids);
}

static const char *phrase_citations(const Enad__V1__RouteStep *step, size_t shown)
{
    const char *text = phrase_ids(step->episode_ids, shown);
    return step->episode_count > shown
               ? phrase("%s and %s more", text, phrase_id(step->episode_count - shown))
               : text;
}

const char *phrase_way(const Enad__V1__Candidate *candidate)
{
    if (!candidate->route_steps)
        return "";
    const char *steps = phrase_count(candidate->route_steps, "step");
    if (candidate->route_seconds <= 0)
        return steps;
    return phrase("%s%s in %s", candidate->seconds > 0 ? "" : "a guess of ",
                  phrase_seconds(candidate->route_seconds), steps);
}

static bool is_guess(const Enad__V1__RouteStep *step)
{
    return step->seconds > 0 && !step->measured;
}

static const char *phrase_step_note(const Enad__V1__RouteStep *step)
{
    if (step->map_only)
        return is_guess(step) ? "only on the map; time guessed" : "only on the map";
    if (step->prefer_fell_back)
        return phrase("not only preferred episodes%s", is_guess(step) ? "; time guessed" : "");
    return is_guess(step) ? "time guessed" : "";
}

static void print_route(const Enad__V1__PlanStepRequest *request, Enad__V1__RouteStep **route,
                        size_t count)
{
    g_autoptr(GString) nodes = g_string_new(route[0]->node);
    Table table = table_new("FROM|TO|ACTION|TIME|CHANCE|VOTE|EPISODES|WHICH REACH|CITED|NOTE");
    for (size_t i = 0; i < count; i++) {
        const Enad__V1__RouteStep *step = route[i];
        g_string_append_printf(nodes, " -> %s", step->next_node);
        table_add(&table, step->node, step->next_node, phrase_action(step->action, step->next_node),
                  phrase_known_seconds(step->seconds),
                  step->chance < ALL_BUT_CERTAIN && !step->map_only
                      ? phrase("%.1f%%", 100 * step->chance)
                      : "",
                  step->utility == (double)step->episode_count ? "" : phrase("%g", step->utility),
                  phrase_id(step->episode_count), step->subgoal,
                  phrase_citations(step, count_cited(request, step)), phrase_step_note(step), NULL);
    }
    say("%s", nodes->str);
    table_print(&table);
}

static void print_path(const Enad__V1__PlanStepResponse *answer)
{
    Table table = table_new("POSE|METRES DRIVEN");
    double metres = 0;
    for (size_t i = 0; i < answer->n_path; i++) {
        const Enad__V1__Pose *pose = answer->path[i];
        const Enad__V1__Pose *last = answer->path[i ? i - 1 : 0];
        metres += hypot(pose->x - last->x, pose->y - last->y);
        table_add(&table, phrase_pose(pose), phrase("%.2f", metres), NULL);
    }
    table_print(&table);
}

static void print_move(const Enad__V1__PlanStepRequest *request,
                       const Enad__V1__PlanStepResponse *answer)
{
    const char *start = *answer->start_node ? answer->start_node : phrase_start(request);
    if (answer->turn_back)
        say("Turn back to %s.", answer->next_node);
    else if (request->on_edge)
        say("Finish the way from %s to %s.", start, answer->next_node);
    else if (answer->next_pose)
        say("From %s, drive straight to %s.", start, phrase_pose(answer->next_pose));
    else if (g_str_equal(answer->action, answer->next_node))
        say("From %s, go to %s.", start, answer->next_node);
    else
        say("From %s, take the action %s, which should lead to %s.", start, answer->action,
            answer->next_node);
    if (answer->map_only) {
        say("No episode took this move. It is known only from the site map, and its time is a "
            "guess.");
        return;
    }
    say("Vote %g, from %s%s.", answer->utility, phrase_count(answer->episode_count, "episode"),
        *answer->subgoal ? phrase(" that went on as far as %s", answer->subgoal) : "");
}

void print_arrival(double median_seconds, double p90_seconds)
{
    if (median_seconds > 0)
        say("Half of such trips take at most %s, and nine in ten at most %s.",
            phrase_trip_time(median_seconds), phrase_trip_time(p90_seconds));
}

static void print_forecast(const Enad__V1__PlanStepResponse *answer)
{
    if (answer->expected_steps > 0)
        say("Expect %.4g step%s%s to the goal%s.", answer->expected_steps,
            answer->expected_steps == 1 ? "" : "s",
            answer->expected_seconds > 0
                ? phrase(" and %s", phrase_trip_time(answer->expected_seconds))
                : "",
            answer->arrival_chance < ALL_BUT_CERTAIN
                ? phrase(", with a %.1f%% chance of arriving", 100 * answer->arrival_chance)
                : "");
    print_arrival(answer->median_seconds, answer->p90_seconds);
    if (answer->trial)
        say("This is " TRIAL_NOTE);
    if (answer->next_code)
        say("The next observation should be %s.", phrase_code(answer->next_code));
    if (answer->n_goals_left)
        say("Still to visit: %s", phrase_names(answer->goals_left, answer->n_goals_left, ", "));
    if (answer->n_via_left)
        say("Still to stop at: %s", phrase_names(answer->via_left, answer->n_via_left, ", "));
    if (answer->prefer_fell_back)
        say("The preferred episodes were not enough, so others were heard too.");
}

static void print_traffic(const Enad__V1__PlanStepResponse *answer)
{
    for (size_t i = 0; i < answer->n_queues; i++) {
        const Enad__V1__Queue *queue = answer->queues[i];
        double robots = round(10 * queue->robots_ahead) / 10;
        say("%s: %g robot%s ahead at %s, adding %s on the way to %s.",
            queue->on_route ? "On the route" : "Avoided", robots, robots == 1 ? "" : "s",
            queue->node, phrase_seconds(queue->seconds), queue->next_node);
    }
    for (size_t i = 0; i < answer->n_failed_actions; i++)
        say("The action %s at %s has led this robot in a circle.", answer->failed_actions[i]->name,
            answer->failed_actions[i]->node);
}

static void print_stops(const Enad__V1__PlanStepResponse *answer)
{
    if (answer->n_stops == 0)
        return;
    Table table = table_new("STOP|AT NODE|AFTER STEPS|EXPECTED|MEDIAN|9 IN 10 WITHIN");
    for (size_t i = 0; i < answer->n_stops; i++) {
        const Enad__V1__Stop *stop = answer->stops[i];
        table_add(&table, stop->name, g_str_equal(stop->name, stop->node) ? "" : stop->node,
                  phrase_id(stop->route_steps), phrase_trip_time(stop->expected_seconds),
                  phrase_trip_time(stop->median_seconds), phrase_trip_time(stop->p90_seconds),
                  NULL);
    }
    table_print(&table);
}

static void print_alternatives(const Enad__V1__PlanStepRequest *request,
                               const Enad__V1__PlanStepResponse *answer)
{
    /* The log keeps no routes. */
    if (request->max_alternatives && answer->n_route && !answer->n_alternatives)
        say("No other route is both different enough and less than three times as dear.");
    for (size_t i = 0; i < answer->n_alternatives; i++) {
        const Enad__V1__Alternative *other = answer->alternatives[i];
        say_blank_line();
        say("Alternative %zu shares %.0f%% of the advised route.", i + 1, 100 * other->overlap);
        print_route(request, other->route, other->n_route);
        if (other->expected_seconds > 0)
            say("Expect %s.", phrase_trip_time(other->expected_seconds));
        print_arrival(other->median_seconds, other->p90_seconds);
    }
}

void print_no_route(const Enad__V1__NoRoute *no_route)
{
    say("No route: %s", no_route ? no_route->message : "no cause was given");
    for (size_t i = 0; no_route && i < no_route->n_vetoes; i++) {
        const Enad__V1__Veto *veto = no_route->vetoes[i];
        if (veto->action)
            say("  %s at %s: %s", veto->action->name, veto->action->node, phrase_veto(veto));
    }
}

static void print_way(const Enad__V1__PlanStepRequest *request,
                      const Enad__V1__PlanStepResponse *answer)
{
    if (answer->n_path)
        print_path(answer);
    else if (answer->n_route)
        print_route(request, answer->route, answer->n_route);
}

void print_answer(const Enad__V1__PlanStepRequest *request,
                  const Enad__V1__PlanStepResponse *answer)
{
    if (answer->status == ENAD__V1__STATUS__STATUS_AT_GOAL) {
        say("Already at the goal, %s.", phrase_start(request));
    } else if (answer->status == ENAD__V1__STATUS__STATUS_NO_ROUTE) {
        print_no_route(answer->no_route);
        if (answer->n_route || answer->n_path)
            say("It got this far:");
        print_way(request, answer);
    } else {
        if (!answer->n_route || answer->n_path || answer->turn_back)
            print_move(request, answer);
        print_way(request, answer);
        print_stops(answer);
        print_forecast(answer);
        print_traffic(answer);
        print_alternatives(request, answer);
    }
}

static void add_unseen(GArray *ids, GHashTable *seen, uint64_t *more, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (g_hash_table_add(seen, &more[i]))
            g_array_append_val(ids, more[i]);
}

void print_cited_episodes(EnadClient *client, const Enad__V1__PlanStepRequest *request,
                          const Enad__V1__PlanStepResponse *answer)
{
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    size_t shown = request->max_episode_ids ? request->max_episode_ids : CITATIONS_SHOWN;
    if (!answer->n_route || answer->n_path)
        add_unseen(ids, seen, answer->episode_ids, MIN(shown, answer->n_episode_ids));
    for (size_t i = 0; i < answer->n_route && !answer->n_path; i++)
        add_unseen(ids, seen, answer->route[i]->episode_ids,
                   count_cited(request, answer->route[i]));
    if (ids->len == 0)
        return;
    say("Cited:");
    /* Unlike a plan, their labels wait for the daemon's disk. */
    fflush(stdout);
    print_labelled_episodes(client, (const uint64_t *)ids->data, ids->len);
}

void warn_of_unknown_nodes(Enad__V1__UnknownNode *const *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        warn_of_unknown_node(nodes[i]);
}

void warn_of_unknown_attributes(char *const *attributes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        complain("warning: no node has the attribute '%s'", attributes[i]);
}

void warn_of_unknown_names(const Enad__V1__PlanStepResponse *answer)
{
    warn_of_unknown_tags(answer->unknown_tags, answer->n_unknown_tags);
    warn_of_unknown_nodes(answer->unknown_nodes, answer->n_unknown_nodes);
    for (size_t i = 0; i < answer->n_unknown_actions; i++)
        complain("warning: no episode took the action '%s' at '%s'",
                 answer->unknown_actions[i]->name, answer->unknown_actions[i]->node);
    warn_of_unknown_attributes(answer->unknown_attributes, answer->n_unknown_attributes);
    for (size_t i = 0; i < answer->n_unknown_episode_ids; i++)
        complain("warning: episode %s is not stored, or not in this context",
                 phrase_id(answer->unknown_episode_ids[i]));
}
