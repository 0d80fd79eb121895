#include "daemon/plan/reason.h"

#include "daemon/plan/comparison.h"
#include "daemon/plan/incident.h"
#include "daemon/plan/veto.h"

enum {
    MAX_FOLLOWED_CANDIDATES = 8,
    /* How far a way is followed that the rule itself would turn back from. */
    MAX_STUBBORN_STEPS = 64,
};

struct finding {
    /* NULL until something has been found. */
    const struct option *runner_up;
    struct verdict verdict;
};

static const struct verdict ON_TRIAL = {
    DECIDED_BY(TRIAL), "is thought to be better: this is a trial of a way that may have recovered"};

static const struct option *find_option(const GArray *options, uint32_t action)
{
    FOR_EACH_OPTION (option, options)
        if (option->action == action)
            return option;
    g_assert_not_reached();
}

static char *word_closure(const struct leg *leg, const struct option *step, bool is_first)
{
    const struct query *query = leg->query;
    Enad__V1__Veto *veto = veto_describe(&leg->barriers, step->action);
    if (is_first)
        return veto_word(&leg->barriers, veto);
    /* That a step leads where it is meant to needs no witness. */
    if (g_str_equal(veto->closed_node,
                    node_name(query->memory, query->memory->topology->targets[step->action])))
        veto->episode_id = 0;
    char *subject = *veto->closed_node
                        ? pool_printf(query->pool, "its step from '%s'", veto->action->node)
                        : name_span(query, step->action);
    return pool_printf(query->pool, "is closed further on: %s %s", subject,
                       veto_word(&leg->barriers, veto));
}

/* The option that would have won on the other leg, with its route there in `steps`; or NULL if that
 * is the winner. */
static const struct option *find_winner_if(const struct contest *contest, const struct leg *other,
                                           GArray *steps)
{
    g_autoptr(GArray) options = options_new();
    const struct option *first =
        policy_choose(&other->policy, other->journey.start, contest->available, options);
    if (!first || first->action == contest->winner->action)
        return NULL;
    policy_follow(&other->policy, first, steps);
    return find_option(contest->options, first->action);
}

/* If another action would win on the other leg, what stands in its way decided. */
static bool blame_obstacle(const struct contest *contest, const struct leg *other,
                           Enad__V1__Decision *decision, struct finding *finding)
{
    const struct leg *leg = contest->leg;
    const struct prices *prices = leg->query->costs.prices;
    g_autoptr(GArray) steps = options_new();
    g_autoptr(GArray) disrupted = id_array_new();
    const struct option *loser = find_winner_if(contest, other, steps);
    FOR_EACH_OPTION (step, steps) {
        if (leg->barriers.vetoed[step->action]) {
            *finding = (struct finding){
                loser,
                {DECIDED_BY(CLOSURE), word_closure(leg, step, step->action == loser->action)}};
            return true;
        }
        if (prices->traits[step->action] & TRAIT_DISRUPTED)
            id_array_add(disrupted, step->action);
    }
    if (disrupted->len && workspace_is_on_loop(leg->query->workspace))
        return false;
    if (disrupted->len)
        *finding =
            (struct finding){loser, describe_incidents(leg->query, ids_of(disrupted), decision)};
    return true;
}

/* Closures come first: a way round a jam can be closed, while the jammed one would usually win. */
static bool find_obstacle(const struct contest *contest, Enad__V1__Decision *decision,
                          struct finding *finding)
{
    const struct leg *leg = contest->leg;
    struct leg other;
    if (contest->options->len == 1)
        return true;
    if (leg->barriers.signature &&
        !(leg_reopened(leg, &other) && blame_obstacle(contest, &other, decision, finding)))
        return false;
    return finding->runner_up || !(leg->query->costs.prices->any_traits & TRAIT_DISRUPTED) ||
           (leg_as_usual(leg, &other) && blame_obstacle(contest, &other, decision, finding));
}

/* The same for the delays. Trials have reasons of their own. */
static bool find_delay(const struct contest *contest, struct finding *finding)
{
    const struct leg *leg = contest->leg;
    struct leg undelayed;
    if (contest->options->len == 1 || !leg->query->delays.count || contest->without_trial)
        return true;
    if (!leg_with_delays(leg, (struct delays){0}, &undelayed))
        return false;
    g_autoptr(GArray) steps = options_new();
    const struct option *loser = find_winner_if(contest, &undelayed, steps);
    if (loser)
        *finding = (struct finding){
            loser, blame_delays(leg->query, (struct way){option_at(steps, 0), steps->len})};
    return true;
}

static bool has_way_on(const struct option *option)
{
    return !option->exclusion || option->exclusion == EXCLUDED_BY_COST;
}

/* An option that makes no progress has no next node yet. */
static struct option with_end(const struct policy *policy, struct option option)
{
    if (option.next == NOWHERE)
        option_find_end(&policy->network, &option);
    return option;
}

/* Fills `way` with the option and the steps after it, until they join the winner's route or come
 * back to the start. Returns the node where they stop, or NOWHERE at a dead end. */
static uint32_t follow_rival(const struct contest *contest, const struct option *option,
                             GArray *way)
{
    const struct policy *policy = &contest->leg->policy;
    g_array_set_size(way, 0);
    for (struct option step = with_end(policy, *option);;) {
        g_array_append_val(way, step);
        if (contest->places[step.next] || step.next == option->node)
            return step.next;
        uint32_t move = policy_hop(policy, step.next).move;
        if (!move)
            return NOWHERE;
        step = option_of_move(&policy->network, move);
    }
}

static bool way_left(const GArray *way, uint32_t node)
{
    FOR_EACH_OPTION (step, way)
        if (step->node == node)
            return true;
    return false;
}

/* The same for a robot that will not turn back, and takes the cheapest step to a new node. Returns
 * whether it joins the route. */
static bool follow_stubbornly(const struct contest *contest, const struct option *option,
                              GArray *way)
{
    const struct policy *policy = &contest->leg->policy;
    g_autoptr(GArray) options = options_new();
    g_array_set_size(way, 0);
    for (struct option step = with_end(policy, *option);
         way->len < MAX_STUBBORN_STEPS && step.next;) {
        g_array_append_val(way, step);
        if (contest->places[step.next])
            return true;
        policy_choose(policy, step.next, NULL, options);
        step = (struct option){0};
        FOR_EACH_OPTION (each, options) {
            struct option onward = with_end(policy, *each);
            if (has_way_on(each) && !way_left(way, onward.next) &&
                (!step.next || option_beats(&onward, &step, NULL)))
                step = onward;
        }
    }
    return false;
}

static struct verdict judge_way(const struct contest *contest, const struct option *rival,
                                const GArray *way, Enad__V1__Decision *decision)
{
    if (!rival->exclusion)
        return judge_options(&contest->leg->barriers, contest->winner, rival);
    uint32_t joins = contest->places[option_at(way, way->len - 1)->next];
    struct comparison comparison = {
        contest->leg->query,
        {option_at(contest->route, 0), joins},
        {option_at(way, 0), way->len},
        {option_at(contest->route, joins), contest->route->len - joins}};
    return compare_ways(&comparison, decision);
}

/* The runner-up is the cheapest rival that does not simply lead back here. */
static struct finding find_rival(const struct contest *contest, const struct option **ranked,
                                 Enad__V1__Decision *decision)
{
    uint32_t count = 1;
    while (count < MIN(contest->options->len, MAX_FOLLOWED_CANDIDATES) && has_way_on(ranked[count]))
        count++;
    g_autoptr(GArray) way = options_new();
    for (uint32_t i = 1; i < count; i++)
        if (contest->places[follow_rival(contest, ranked[i], way)])
            return (struct finding){ranked[i], judge_way(contest, ranked[i], way, decision)};
    for (uint32_t i = 1; i < count; i++)
        if (follow_stubbornly(contest, ranked[i], way)) {
            struct verdict verdict = judge_way(contest, ranked[i], way, decision);
            verdict.clause = pool_printf(contest->leg->query->pool, "leads back here, or else %s",
                                         verdict.clause);
            return (struct finding){ranked[i], verdict};
        }
    if (contest->options->len == 1)
        return (struct finding){.verdict.decided_by = DECIDED_BY(NO_ALTERNATIVE)};
    char *clause = count > 1
                       ? "only leads back here"
                       : judge_options(&contest->leg->barriers, contest->winner, ranked[1]).clause;
    return (struct finding){ranked[1], {DECIDED_BY(NO_ALTERNATIVE), clause}};
}

/* One that the robot cannot take now, and that would have won. */
static struct finding find_unavailable(const struct contest *contest)
{
    const struct option *best = NULL;
    FOR_EACH_OPTION (option, contest->options)
        if (option->exclusion == EXCLUDED_AS_UNAVAILABLE &&
            !clearly_less(contest->winner->cost, option->cost) &&
            (!best || option_beats(option, best, NULL)))
            best = option;
    return best ? (struct finding){best,
                                   judge_options(&contest->leg->barriers, contest->winner, best)}
                : (struct finding){0};
}

/* One that would have won, had the robot not been on its route. */
static struct finding find_passed_over(const struct contest *contest, bool is_trial)
{
    const struct option *best = NULL;
    FOR_EACH_OPTION (option, contest->options)
        if (option != contest->winner && has_way_on(option) &&
            !clearly_less(contest->winner->cost, option->cost) &&
            (!best || option_beats(option, best, NULL)))
            best = option;
    return (struct finding){
        best, is_trial
                  ? ON_TRIAL
                  : (struct verdict){DECIDED_BY(KEPT_ROUTE),
                                     "is not clearly better than the route that the robot is on"}};
}

static void measure_routes(const struct contest *contest, const struct option **ranked,
                           Enad__V1__Decision *decision)
{
    const struct query *query = contest->leg->query;
    uint32_t length = contest->route->len;
    double *seconds_after = POOL_ARRAY(query->pool, double, length + 1);
    seconds_after[length] = 0;
    for (uint32_t i = length; i-- > 0;)
        seconds_after[i] =
            seconds_after[i + 1] + query_quote(query, option_at(contest->route, i)->action).seconds;
    g_autoptr(GArray) way = options_new();
    for (uint32_t i = 0; i < MIN(decision->n_candidates, MAX_FOLLOWED_CANDIDATES); i++) {
        uint32_t end = has_way_on(ranked[i]) ? follow_rival(contest, ranked[i], way) : NOWHERE;
        if (end == NOWHERE)
            continue;
        Enad__V1__Candidate *candidate = decision->candidates[i];
        candidate->route_steps = way->len + length - contest->places[end];
        candidate->route_seconds = seconds_after[contest->places[end]] +
                                   way_seconds(query, (struct way){option_at(way, 0), way->len});
    }
}

bool describe_contest(const struct contest *contest, Enad__V1__Decision *decision)
{
    const struct query *query = contest->leg->query;
    struct finding finding = find_unavailable(contest);
    if (contest->without_trial && contest->without_trial != contest->winner->action)
        finding = (struct finding){find_option(contest->options, contest->without_trial), ON_TRIAL};
    if (!finding.runner_up && contest->is_kept)
        finding = find_passed_over(contest, decision->response->trial);
    if (!finding.runner_up && !find_delay(contest, &finding))
        return false;
    if (!finding.runner_up && !find_obstacle(contest, decision, &finding))
        return false;
    if (!finding.runner_up)
        finding = find_rival(contest, rank_options(query, contest->options, contest->winner, NULL),
                             decision);
    const struct option **ranked =
        rank_options(query, contest->options, contest->winner, finding.runner_up);
    list_candidates(query, &contest->leg->barriers, ranked, contest->options->len, decision);
    measure_routes(contest, ranked, decision);
    give_reason(decision, finding.verdict, query->pool);
    return true;
}
