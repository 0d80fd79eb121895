#include "client/cli/answers.h"

const char *const RULE_NAMES[] = {"guided",          "outcome",      "graded",
                                  "action-occurred", "first-action", "pair-count"};

enum {
    /* Explain lists them all. */
    CITATIONS_SHOWN = 3,
};

const char *phrase_veto(const Enad__V1__Veto *veto)
{
    switch (veto->kind) {
    case ENAD__V1__VETO_KIND__VETO_KIND_INHIBITED:
        return phrase("episode %s saw it end in %s, closed by inhibition %s",
                      phrase_id(veto->episode_id), veto->closed_node,
                      phrase_ids(veto->inhibition_ids, veto->n_inhibition_ids));
    case ENAD__V1__VETO_KIND__VETO_KIND_AVOIDED_NODE:
        return phrase("episode %s saw it end in %s, which the request avoids",
                      phrase_id(veto->episode_id), veto->closed_node);
    case ENAD__V1__VETO_KIND__VETO_KIND_AVOIDED_ACTION:
        return "the request avoids it";
    case ENAD__V1__VETO_KIND__VETO_KIND_UNAVAILABLE:
        return "not available now";
    case ENAD__V1__VETO_KIND__VETO_KIND_OUT_OF_CONTEXT:
        return "never taken in this context";
    case ENAD__V1__VETO_KIND__VETO_KIND_DEAD_END:
        return "no known way on to the goal";
    case ENAD__V1__VETO_KIND__VETO_KIND_NO_PROGRESS:
        return "costs too much more than the best";
    default:
        return phrase("veto of kind %d", veto->kind);
    }
}

static const char *phrase_citations(const uint64_t *ids, size_t listed, uint64_t count,
                                    size_t shown)
{
    shown = MIN(shown, listed);
    const char *text = phrase_ids(ids, shown);
    return count > shown ? phrase("%s and %s more", text, phrase_id(count - shown)) : text;
}

static void print_route(const Enad__V1__PlanStepRequest *request,
                        const Enad__V1__PlanStepResponse *answer)
{
    g_autoptr(GString) nodes = g_string_new(request->node);
    Table table = table_new("FROM|TO|ACTION|TIME|CHANCE|EPISODES|WHICH REACH|CITED|NOTE");
    for (size_t i = 0; i < answer->n_route; i++) {
        const Enad__V1__RouteStep *step = answer->route[i];
        g_string_append_printf(nodes, " -> %s", step->next_node);
        table_add(&table, step->node, step->next_node,
                  g_str_equal(step->action, step->next_node) ? "" : step->action,
                  step->seconds > 0 ? phrase_seconds(step->seconds) : "",
                  step->chance < 1 ? phrase("%.1f%%", 100 * step->chance) : "",
                  phrase_id(step->episode_count), step->subgoal,
                  phrase_citations(step->episode_ids, step->n_episode_ids, step->episode_count,
                                   MAX(request->max_episode_ids, 1)),
                  step->prefer_fell_back ? "not only preferred episodes" : "", NULL);
    }
    say("%s", nodes->str);
    table_print(&table);
}

static void print_move(const Enad__V1__PlanStepRequest *request,
                       const Enad__V1__PlanStepResponse *answer)
{
    if (g_str_equal(answer->action, answer->next_node))
        say("From %s, go to %s.", request->node, answer->next_node);
    else
        say("From %s, take the action %s, which should lead to %s.", request->node, answer->action,
            answer->next_node);
    size_t shown = request->max_episode_ids ? request->max_episode_ids : CITATIONS_SHOWN;
    say("Vote %g, from %s%s%s%s", answer->utility, phrase_count(answer->episode_count, "episode"),
        *answer->subgoal ? phrase(" that went on as far as %s", answer->subgoal) : "",
        answer->episode_count ? ": " : ".",
        phrase_citations(answer->episode_ids, answer->n_episode_ids, answer->episode_count, shown));
}

static void print_outlook(const Enad__V1__PlanStepResponse *answer)
{
    if (answer->expected_steps > 0)
        say("Expect %.4g step%s%s to the goal%s.", answer->expected_steps,
            answer->expected_steps == 1 ? "" : "s",
            answer->expected_seconds > 0
                ? phrase(" and %s", phrase_seconds(answer->expected_seconds))
                : "",
            answer->arrival_chance < 0.9995
                ? phrase(", with a %.1f%% chance of arriving", 100 * answer->arrival_chance)
                : "");
    if (answer->prefer_fell_back)
        say("The preferred episodes were not enough, so others were heard too.");
}

static void print_no_route(const Enad__V1__NoRoute *no_route)
{
    say("No route: %s", no_route ? no_route->message : "no cause was given");
    for (size_t i = 0; no_route && i < no_route->n_vetoes; i++) {
        const Enad__V1__Veto *veto = no_route->vetoes[i];
        if (veto->action)
            say("  %s at %s: %s", veto->action->name, veto->action->node, phrase_veto(veto));
    }
}

void print_answer(const Enad__V1__PlanStepRequest *request,
                  const Enad__V1__PlanStepResponse *answer)
{
    if (answer->status == ENAD__V1__STATUS__STATUS_AT_GOAL) {
        say("Already at the goal, %s.", request->node);
    } else if (answer->status == ENAD__V1__STATUS__STATUS_NO_ROUTE) {
        print_no_route(answer->no_route);
        if (answer->n_route) {
            say("It got this far:");
            print_route(request, answer);
        }
    } else {
        (answer->n_route ? print_route : print_move)(request, answer);
        print_outlook(answer);
    }
}

void warn_of_unknown_names(const Enad__V1__PlanStepResponse *answer)
{
    warn_of_unknown_tags(answer->unknown_tags, answer->n_unknown_tags);
    for (size_t i = 0; i < answer->n_unknown_nodes; i++)
        warn_of_unknown_node(answer->unknown_nodes[i]);
    for (size_t i = 0; i < answer->n_unknown_actions; i++)
        complain("warning: no episode took the action '%s' at '%s'",
                 answer->unknown_actions[i]->name, answer->unknown_actions[i]->node);
}

void print_inhibitions(Enad__V1__Inhibition *const *inhibitions, size_t count)
{
    Table table = table_new("INHIBITION|NODE|SINCE|UNTIL|REASON");
    for (size_t i = 0; i < count; i++) {
        const Enad__V1__Inhibition *one = inhibitions[i];
        table_add(&table, phrase_id(one->id), one->node, phrase_time(one->created_us),
                  one->expires_us ? phrase_time(one->expires_us) : "released", one->reason, NULL);
    }
    table_print(&table);
}
