#include "daemon/plan/advice.h"

#include "daemon/evidence/citations.h"
#include "daemon/memory/codes.h"
#include "daemon/paper/rules.h"
#include "daemon/plan/no_route.h"
#include "daemon/plan/rationale.h"
#include "daemon/plan/reason.h"
#include "daemon/plan/trips/travel.h"

enum {
    /* A long route cites fewer episodes per step, so that it fits in a frame. */
    MAX_ROUTE_EPISODE_IDS = 500000,
    /* Beyond these even a plan whose inputs are cached would hold up the event loop. */
    MAX_QUICK_ACTIONS = 256,
    MAX_QUICK_STEPS = 1024,
    MAX_QUICK_EPISODES = 16384,
};

/* A leg's choice on its way into a plan. */
struct advice {
    const struct leg *leg;
    struct plan *plan;
    /* NULL unless the request limits them, and the leg is its first. */
    const struct ids *available;
    /* The actions at the start, and the route's steps. */
    GArray *options;
    GArray *steps;
    /* On a trial, the action that would have been chosen otherwise; or 0. */
    uint32_t without_trial;
    /* The steps are those of the route that the robot was on, and not the cheapest. */
    bool is_kept;
};

static size_t count_described_steps(const struct advice *advice)
{
    return wants_route(advice->leg->query->request) ? advice->steps->len
                                                    : !advice->leg->journey.is_later;
}

static size_t max_ids_at(const struct advice *advice, uint32_t index)
{
    size_t most = plan_max_episode_ids(advice->leg->query->request);
    return index ? MIN(most, MAX_ROUTE_EPISODE_IDS / advice->steps->len) : most;
}

static Enad__V1__RouteStep *describe_step(const struct advice *advice, uint32_t index,
                                          const struct evidence *evidence)
{
    const struct query *query = advice->leg->query;
    const struct option *option = option_at(advice->steps, index);
    Enad__V1__RouteStep *step = NEW_MESSAGE(query->pool, RouteStep, route_step);
    step->node = node_name(query->memory, option->node);
    step->action = option->name;
    step->next_node = node_name(query->memory, option->next);
    struct quote quote = query_quote(query, option->action);
    step->seconds = quote.seconds / quote.tries;
    step->measured = query->costs.prices->traits[option->action] & TRAIT_TIMED;
    step->chance =
        option->chance * (option->action ? costs_quote(&query->costs, option->action).success : 1);
    step->map_only = edge_of(query->memory->topology, option->action) && evidence->count == 0;
    step->utility = evidence->utility;
    step->episode_count = evidence->count;
    step->n_episode_ids = evidence->term_count;
    step->episode_ids = evidence_ids(evidence, query->pool);
    return advice->plan->response->route[index] = step;
}

/* Gives the plan the steps' nodes, and room for their descriptions. */
static void lay_out_route(const struct advice *advice)
{
    const struct query *query = advice->leg->query;
    uint32_t *nodes = POOL_ARRAY(query->pool, uint32_t, advice->steps->len);
    uint32_t *moves = POOL_ARRAY(query->pool, uint32_t, advice->steps->len);
    advice->plan->route = (struct ids){nodes, advice->steps->len};
    advice->plan->moves = (struct ids){moves, advice->steps->len};
    advice->plan->delays = query->delays;
    FOR_EACH_OPTION (step, advice->steps) {
        *nodes++ = step->next;
        *moves++ = step->move;
    }
    Enad__V1__PlanStepResponse *response = advice->plan->response;
    response->route = POOL_ARRAY(query->pool, Enad__V1__RouteStep *, count_described_steps(advice));
    response->n_route = wants_route(query->request) ? advice->steps->len : 0;
}

static void adopt_first_step(const struct advice *advice)
{
    const struct query *query = advice->leg->query;
    Enad__V1__PlanStepResponse *response = advice->plan->response;
    const Enad__V1__RouteStep *step = response->route[0];
    response->status = ENAD__V1__STATUS__STATUS_MOVE;
    response->action = step->action;
    response->next_node = step->next_node;
    response->next_code = code_of_node(query->memory->catalog, query->memory->sizes,
                                       option_at(advice->steps, 0)->next, query->pool);
    response->utility = step->utility;
    response->episode_ids = step->episode_ids;
    response->n_episode_ids = step->n_episode_ids;
    response->episode_count = step->episode_count;
    response->subgoal = step->subgoal;
    response->map_only = step->map_only;
    response->prefer_fell_back = step->prefer_fell_back;
}

/* Makes the reply that of the route's first step. The forecast is for a robot that takes so many of
 * the steps, and then follows the default rule. */
static bool adopt_route(const struct advice *advice, uint32_t given_steps)
{
    Enad__V1__PlanStepResponse *response = advice->plan->response;
    struct forecast forecast;
    if (!leg_forecast(advice->leg, option_at(advice->steps, 0), given_steps, &forecast))
        return false;
    if (count_described_steps(advice))
        adopt_first_step(advice);
    response->arrival_chance =
        clearly_less(forecast.arrival_chance, 1) ? forecast.arrival_chance : 1;
    response->expected_steps = forecast.steps;
    response->expected_seconds = forecast.seconds;
    advice->plan->time = leg_time(advice->leg, advice->steps, forecast.seconds);
    return true;
}

static void describe_cheapest_step(const struct advice *advice, struct route_reader *reader,
                                   uint32_t index)
{
    const struct leg *leg = advice->leg;
    const struct query *query = leg->query;
    const struct topology *topology = query->memory->topology;
    const struct option *option = option_at(advice->steps, index);
    struct citation citation = cite_step(reader, index, option->move, max_ids_at(advice, index));
    Enad__V1__RouteStep *step = describe_step(advice, index, &citation.evidence);
    bool priced_by_preferred = query->selection.has_goal_episodes ||
                               query->costs.prices->traits[option->action] & TRAIT_PREFERRED;
    step->subgoal = node_name(query->memory, citation.subgoal);
    step->prefer_fell_back = selection_layer_count(&query->selection) > LAYER_PREFERRED &&
                             !(citation.layer == LAYER_PREFERRED && priced_by_preferred);
    if (index == 0)
        plan_rest_on(advice->plan,
                     &(struct subject){citation.moves, moves_into(topology, option->node),
                                       .layer = citation.layer},
                     citation.subgoal ? moves_into(topology, citation.subgoal)
                                      : leg->marks.goal_moves,
                     leg->marks.blocked_moves);
}

/* Without a vote, the search for a subgoal reads every episode that took the action. */
static bool is_quick_to_cite(const struct advice *advice, uint32_t action)
{
    const struct knowledge *knowledge = &advice->leg->query->costs.knowledge;
    uint32_t tries =
        estimates_action_tries(knowledge->layers[LAYER_ACTIVE], knowledge->topology, action);
    return advice->steps->len <= MAX_QUICK_STEPS &&
           (tries <= MAX_QUICK_EPISODES ||
            vote_of(&advice->leg->votes->counts, LAYER_ACTIVE, action));
}

/* Describes the first `count` steps, and returns the reader's places; or NULL if nobody waits. */
static const uint32_t *cite_route(const struct advice *advice, size_t count)
{
    const struct leg *leg = advice->leg;
    const struct query *query = leg->query;
    lay_out_route(advice);
    struct route_reader reader = route_reader_new(&query->selection, &leg->marks, leg->votes,
                                                  advice->plan->route, query->pool);
    uint32_t described = 0;
    while (described < count && !*query->workspace->cancelled)
        describe_cheapest_step(advice, &reader, described++);
    route_reader_clear(&reader);
    return described == count ? reader.places : NULL;
}

bool describe_route(const struct leg *leg, GArray *steps, size_t count, struct plan *plan)
{
    struct advice advice = {leg, plan, .steps = steps};
    if (!cite_route(&advice, count))
        return false;
    adopt_first_step(&advice);
    return true;
}

static bool follow_cheapest_route(const struct advice *advice, const struct option *winner)
{
    const struct leg *leg = advice->leg;
    const struct query *query = leg->query;
    if (workspace_is_on_loop(query->workspace) && !is_quick_to_cite(advice, winner->action))
        return false;
    travel_follow(query, advice->steps, advice->without_trial);
    const uint32_t *places = cite_route(advice, count_described_steps(advice));
    struct contest contest = {leg,    advice->available,     advice->options, winner, advice->steps,
                              places, advice->without_trial, advice->is_kept};
    return places &&
           adopt_route(advice, advice->is_kept ? advice->steps->len : advice->available != NULL) &&
           (leg->journey.is_later || describe_contest(&contest, advice->plan->decision));
}

static void describe_paper_step(const struct advice *advice, const struct paper_query *paper,
                                uint32_t index)
{
    const struct query *query = advice->leg->query;
    const struct option *option = option_at(advice->steps, index);
    struct subject subject = subject_new(paper, option->action, option->next, option->layer);
    struct evidence evidence = paper_evidence(paper, &subject, max_ids_at(advice, index));
    Enad__V1__RouteStep *step = describe_step(advice, index, &evidence);
    const struct map_edge *edge = edge_of(query->memory->topology, option->action);
    step->map_only = step->map_only &&
                     estimates_tries(query->costs.knowledge.layers[LAYER_ACTIVE], edge->move) == 0;
    step->prefer_fell_back = option->layer + 1 < selection_layer_count(&query->selection);
    if (index == 0)
        plan_rest_on(advice->plan, &subject, paper->marks->goal_moves, paper->marks->blocked_moves);
}

static bool follow_paper_rule(const struct advice *advice, const struct paper_walk *walk,
                              const struct option *winner)
{
    const struct query *query = advice->leg->query;
    g_array_append_vals(advice->steps, winner, 1);
    if (walk->is_whole_route)
        paper_complete_route(walk, advice->steps);
    lay_out_route(advice);
    for (uint32_t i = 0; i < advice->steps->len; i++) {
        if (*query->workspace->cancelled)
            return false;
        describe_paper_step(advice, walk->query, i);
    }
    const struct option *last = option_at(advice->steps, advice->steps->len - 1);
    if (last->arrives || !walk->is_whole_route)
        return adopt_route(advice, advice->steps->len);
    advice->plan->response->decided_by = DECIDED_BY(UNSPECIFIED);
    advice->plan->response->no_route =
        no_route_new(query->pool, CAUSE(ROUTE_FAILED),
                     pool_printf(query->pool, "the published rule got stuck at '%s' after %u steps",
                                 node_name(query->memory, last->next), advice->steps->len));
    return true;
}

static bool is_avoided_by_name(const struct leg *leg, const char *action)
{
    const Enad__V1__PlanStepRequest *request = leg->query->request;
    for (size_t i = 0; i < request->n_avoid_actions; i++)
        if (g_str_equal(request->avoid_actions[i]->name, action) &&
            g_str_equal(request->avoid_actions[i]->node, leg->journey.start_name))
            return true;
    return false;
}

/* In the paper a robot knows what it can do. So an available action that no episode took, but that
 * names an open node, is a candidate that ends there. */
static struct ids find_untried_ends(const struct advice *advice)
{
    const struct leg *leg = advice->leg;
    const struct memory *memory = leg->query->memory;
    const Enad__V1__PlanStepRequest *request = leg->query->request;
    if (!advice->available || !rule_links_ends(leg->query->rule) || memory->site.map)
        return (struct ids){0};
    uint32_t start = leg->journey.start;
    uint32_t *ends = POOL_ARRAY(leg->query->pool, uint32_t, request->n_available_actions);
    size_t count = 0;
    for (size_t i = 0; i < request->n_available_actions; i++) {
        uint32_t end = memory_find_node(memory, request->available_actions[i]);
        if (end != NOWHERE && end != start &&
            !memory_find_action(memory, start, request->available_actions[i]) &&
            !barriers_close_untried(&leg->barriers, start, end) &&
            !is_avoided_by_name(leg, node_name(memory, end)))
            ends[count++] = end;
    }
    return ids_make_set(ends, count);
}

static bool refuse(const struct advice *advice)
{
    const struct leg *leg = advice->leg;
    if (workspace_is_on_loop(leg->query->workspace))
        return false;
    advice->plan->response->no_route = no_route_diagnose(leg, advice->options);
    describe_vote(leg->query, &leg->barriers, advice->options, NULL, advice->plan->decision);
    return true;
}

/* Fills the options and the steps, and returns the winner or NULL. */
static const struct option *find_route(const struct advice *advice)
{
    const struct leg *leg = advice->leg;
    const struct option *winner =
        policy_choose(&leg->policy, leg->journey.start, advice->available, advice->options);
    if (winner)
        policy_follow(&leg->policy, winner, advice->steps);
    return winner;
}

static bool same_route(const GArray *a, const GArray *b)
{
    uint32_t shared = 0;
    while (shared < MIN(a->len, b->len) && option_at(a, shared)->move == option_at(b, shared)->move)
        shared++;
    return shared == a->len && shared == b->len;
}

static bool may_try(const struct query *query)
{
    return !query->request->no_trial && !query->workspace->settings.no_trials &&
           !query->selection.has_goal_episodes && costs_allow_trial(&query->costs, query->memory) &&
           !travel_has_route(query);
}

static bool apply_cost_rule(struct advice *advice)
{
    const struct option *winner = find_route(advice);
    if (!winner)
        return refuse(advice);
    const struct option *kept = travel_keep_route(advice->leg, advice->options, advice->steps);
    advice->is_kept = kept;
    if (advice->leg->journey.no_trial || !may_try(advice->leg->query))
        return follow_cheapest_route(advice, kept ? kept : winner);
    struct leg leg;
    if (!leg_on_trial(advice->leg, &leg))
        return false;
    g_autoptr(GArray) options = options_new();
    g_autoptr(GArray) steps = options_new();
    struct advice trial = {&leg,    advice->plan, advice->available,
                           options, steps,        .without_trial = winner->action};
    const struct option *hope = find_route(&trial);
    advice->plan->response->trial = hope && !same_route(steps, advice->steps);
    return advice->plan->response->trial ? follow_cheapest_route(&trial, hope)
                                         : follow_cheapest_route(advice, winner);
}

static bool apply_paper_rule(const struct advice *advice)
{
    const struct leg *leg = advice->leg;
    const struct query *query = leg->query;
    struct paper_query paper = {paper_rule_of(query->request, query->rule),
                                &query->selection,
                                &leg->marks,
                                query->pool,
                                query->memory->version.imprints,
                                episode_set_new(query->memory)};
    episode_set_add_moves(paper.goal_visitors, query->memory, leg->marks.goal_moves, 0);
    struct paper_walk walk = {&paper, &leg->policy.network, leg->goals, query->request->want_route,
                              query->request->visit_all};
    const struct option *winner = paper_choose(&walk, leg->journey.start, advice->available,
                                               find_untried_ends(advice), advice->options);
    if (winner)
        describe_vote(query, &leg->barriers, advice->options, winner, advice->plan->decision);
    bool finished = winner ? follow_paper_rule(advice, &walk, winner) : refuse(advice);
    g_free(paper.goal_visitors.words);
    return finished;
}

static bool advise_on_leg(struct leg *leg, struct plan *plan)
{
    const struct query *query = leg->query;
    g_autoptr(GArray) options = options_new();
    g_autoptr(GArray) steps = g_array_sized_new(false, false, sizeof(struct option), 128);
    struct advice advice = {leg, plan, find_available(query, leg->journey), options,
                            .steps = steps};
    struct query delayed;
    return is_cost_rule(query->rule)
               ? travel_delay_leg(leg, advice.available, &delayed) && apply_cost_rule(&advice)
               : apply_paper_rule(&advice);
}

bool advise(const struct query *query, struct journey journey, struct plan *plan)
{
    bool knows_goal = false;
    for (size_t i = 0; i < journey.goal_count; i++) {
        knows_goal |= journey.goals[i].nodes.count > 0;
        if (journey_starts_at(journey, journey.goals[i])) {
            plan_arrive(plan);
            return true;
        }
    }
    if (journey.start == NOWHERE || !knows_goal) {
        plan->response->no_route = no_route_unknown_node(query, journey);
        return true;
    }
    if (workspace_is_on_loop(query->workspace) &&
        actions_at(query->memory->topology, journey.start).count > MAX_QUICK_ACTIONS)
        return false;
    /* A tour of many legs must not hold the results of them all. */
    GPtrArray *results = query->workspace->results;
    guint held_before = results->len;
    struct leg leg;
    bool finished = leg_open(&leg, query, journey) && advise_on_leg(&leg, plan);
    g_ptr_array_set_size(results, (gint)held_before);
    return finished;
}
