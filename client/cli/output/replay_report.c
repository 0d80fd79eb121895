#include "client/cli/output/replay_report.h"

#include <math.h>

#include "client/cli/output/answers.h"
#include "client/formats/files/json_writer.h"

typedef Enad__V1__Candidate Candidate;
typedef Enad__V1__PlanStepResponse Answer;

static const struct {
    const char *key;
    const char *label;
} ROUTERS[ROUTER_COUNT] = {
    {"enad", "enad"},
    {"shortest_path", "shortest path"},
    {"mean_times", "mean edge times"},
    {"mean_times_with_failures", "mean times with failures"},
    {"last_time", "last time"},
    {"slow_average", "slow average"},
    {"quick_average", "quick average"},
    {"hourly_average", "hourly average"},
};

/* The action that most often ended in this node, or NULL. */
static const Candidate *candidate_toward(const Answer *answer, const char *node)
{
    const Candidate *best = NULL;
    uint64_t best_count = 0;
    for (size_t i = 0; i < answer->n_candidates; i++) {
        const Candidate *candidate = answer->candidates[i];
        if (g_str_equal(candidate->action, node))
            return candidate;
        for (size_t j = 0; j < candidate->n_outcomes; j++) {
            const Enad__V1__Outcome *outcome = candidate->outcomes[j];
            if (g_str_equal(outcome->node, node) && (!best || outcome->count > best_count)) {
                best = candidate;
                best_count = outcome->count;
            }
        }
    }
    return best;
}

static const char *phrase_evidence(const Candidate *candidate)
{
    uint64_t tries = 0;
    for (size_t i = 0; i < candidate->n_outcomes; i++)
        tries += candidate->outcomes[i]->count;
    const char *facts = phrase("tried %s, %s", phrase_count(tries, "time"),
                               phrase_count((uint64_t)llround(candidate->vote), "vote"));
    if (candidate->route_steps)
        return phrase("%s, %s to the goal", facts, phrase_way(candidate));
    return candidate->veto ? phrase("%s, %s", facts, phrase_veto(candidate->veto)) : facts;
}

static const char *phrase_reason(const Disagreement *disagreement)
{
    const Answer *answer = disagreement->explanation->plan_step;
    if (!disagreement->planned || answer->n_candidates == 0)
        return answer->reason;
    char **fork = (char **)disagreement->example->nodes->pdata + disagreement_fork(disagreement);
    const Candidate *chosen = answer->candidates[0];
    const Candidate *taken = candidate_toward(answer, fork[1]);
    const char *robot = "not seen before";
    if (taken)
        robot = taken == chosen ? "a less usual end of the same action" : phrase_evidence(taken);
    return phrase("at %s enad goes to %s (%s); the robot went to %s (%s)", fork[0],
                  answer->next_node, phrase_evidence(chosen), fork[1], robot);
}

static double mean_planned_seconds(const Disagreement *disagreement)
{
    return disagreement->planned_seconds_sum / (double)disagreement->trips;
}

static double mean_driven_seconds(const Disagreement *disagreement)
{
    return disagreement->timed_trips
               ? disagreement->driven_seconds_sum / (double)disagreement->timed_trips
               : NAN;
}

static const char *phrase_route(const GPtrArray *route, double seconds)
{
    if (!route)
        return "no route";
    return phrase("%s%s", phrase_names((char *const *)route->pdata, route->len, " > "),
                  seconds > 0 ? phrase(" (%s)", phrase_seconds(seconds)) : "");
}

static void print_disagreement(const Disagreement *disagreement, unsigned rank)
{
    const Trip *trip = disagreement->example;
    say("%u. %s to %s, %s", rank, trip_start(trip), trip_goal(trip),
        phrase_count(disagreement->trips, "trip"));
    say("   driven: %s", phrase_route(trip->nodes, mean_driven_seconds(disagreement)));
    say("   enad:   %s", phrase_route(disagreement->planned, mean_planned_seconds(disagreement)));
    const Matchup *judged = &disagreement->judged;
    if (judged->trips)
        say("   judged: %s for enad's route and %s for the driven one, on %s",
            phrase_seconds(judged->seconds / (double)judged->trips),
            phrase_seconds(judged->other_seconds / (double)judged->trips),
            phrase_count(judged->trips, "trip"));
    say("   why:    %s", phrase_reason(disagreement));
    char *agreeing[ROUTER_COUNT];
    size_t count = 0;
    for (int i = 0; i < ROUTER_COUNT; i++)
        if (disagreement->agrees[i])
            agreeing[count++] = (char *)ROUTERS[i].label;
    if (count)
        say("   as driven: %s", phrase_names(agreeing, count, ", "));
}

static const char *phrase_share(size_t part, size_t whole)
{
    return whole ? phrase("%.1f%%", 100.0 * (double)part / (double)whole) : "";
}

static const char *phrase_matchup(const Matchup *matchup)
{
    if (matchup->other_seconds <= 0)
        return "";
    return phrase("%+.1f%% on %s", 100 * (matchup->seconds / matchup->other_seconds - 1),
                  phrase_count(matchup->trips, "trip"));
}

static void print_judgements(const Scores *scores)
{
    size_t verdicts = 0;
    for (int i = 0; i < ROUTER_COUNT; i++)
        verdicts += scores->routers[i].judged + scores->routers[i].blocked;
    if (verdicts == 0) {
        say("No route could be judged: that needs later, timed traversals of its edges.");
        return;
    }
    say("Time of each router's routes, judged by the later traversals of their edges:");
    Table table = table_new("ROUTER|JUDGED|BLOCKED|AGAINST THE DRIVEN|AGAINST ENAD");
    for (int i = 0; i < ROUTER_COUNT; i++) {
        const Score *score = &scores->routers[i];
        table_add(&table, ROUTERS[i].label, phrase_share(score->judged, scores->trips),
                  phrase_share(score->blocked, scores->trips),
                  phrase_matchup(&score->against_driven),
                  i == ROUTER_ENAD ? "" : phrase_matchup(&score->against_enad), NULL);
    }
    table_print(&table);
}

static void print_routes(const Scores *scores)
{
    say("Arrival on all trips, and agreement on the %zu that every router plans:",
        scores->compared);
    Table table = table_new("ROUTER|ARRIVES|SAME ROUTE|SAME FIRST STEP|EDGE F1");
    for (int i = 0; i < ROUTER_COUNT; i++) {
        const Score *score = &scores->routers[i];
        table_add(&table, ROUTERS[i].label, phrase_share(score->arrived, scores->trips),
                  phrase_share(score->same_route, scores->compared),
                  phrase_share(score->same_first_step, scores->compared),
                  scores->compared ? phrase("%.3f", score->edge_f1_sum / (double)scores->compared)
                                   : "",
                  NULL);
    }
    table_print(&table);
}

static const GArray *errors_of(const Scores *scores, int router, bool agreed)
{
    return agreed ? scores->routers[router].agreed_errors : scores->routers[router].errors;
}

static void add_errors(Table *table, const char *label, const GArray *errors)
{
    ErrorSummary summary = summarise_errors(errors);
    table_add(table, label, phrase("%.1f s", summary.median_absolute),
              phrase("%.1f s", summary.mean_absolute), phrase("%+.1f s", summary.mean), NULL);
}

static void print_errors(const Scores *scores, bool agreed)
{
    unsigned count = errors_of(scores, ROUTER_ENAD, agreed)->len;
    if (count == 0)
        return;
    say_blank_line();
    if (agreed)
        say("The same, on the %u where every router takes the driven route:", count);
    else
        say("Predicted minus driven time, on %s:", phrase_count(count, "timed trip"));
    Table table = table_new("ROUTER|MEDIAN ABSOLUTE|MEAN ABSOLUTE|MEAN");
    for (int i = 0; i < ROUTER_COUNT; i++)
        add_errors(&table, ROUTERS[i].label, errors_of(scores, i, agreed));
    table_print(&table);
}

static void print_arrivals(const Arrivals *arrivals)
{
    unsigned count = arrivals->median_errors->len;
    if (count == 0)
        return;
    say_blank_line();
    say("Arrival times along the driven route, less the driven time, on %s:",
        phrase_count(count, "trip"));
    Table table = table_new("PREDICTOR|MEDIAN ABSOLUTE|MEAN ABSOLUTE|MEAN");
    add_errors(&table, "enad's median", arrivals->median_errors);
    for (int i = 0; i < ROUTER_COUNT; i++)
        add_errors(&table, i == ROUTER_ENAD ? "enad's expected time" : ROUTERS[i].label,
                   arrivals->errors[i]);
    table_print(&table);
    say("enad's median held on %s of them, and its 90th percentile on %s.",
        phrase_share(arrivals->within_median, count), phrase_share(arrivals->within_p90, count));
}

void print_replay(const Replay *replay, const ReplayOptions *options)
{
    say("Learnt from the first %zu of %u runs, and went on learning through the %s of the rest.",
        replay->learnt_episodes, replay->episodes->len, phrase_count(replay->later_trips, "trip"));
    if (replay->trips->len < replay->later_trips)
        say("Planned a sample of %u of them, spread evenly; --trips changes that.",
            replay->trips->len);
    say("The shortest path is %s.",
        options->map ? "by the map's lengths" : "in steps, since there is no --map");
    say_blank_line();
    print_judgements(&replay->scores);
    say_blank_line();
    print_routes(&replay->scores);
    print_errors(&replay->scores, false);
    print_errors(&replay->scores, true);
    print_arrivals(&replay->arrivals);
    if (replay->disagreements.list->len) {
        say_blank_line();
        say("The largest disagreements between enad and what was driven:");
    }
    for (unsigned i = 0; i < replay->disagreements.list->len; i++)
        print_disagreement(replay->disagreements.list->pdata[i], i + 1);
}

static void put_number(yajl_gen json, const char *key, double value)
{
    json_string(json, key);
    json_double(json, value);
}

static void put_route(yajl_gen json, const char *key, const GPtrArray *route)
{
    json_string(json, key);
    json_strings(json, route ? (char *const *)route->pdata : NULL, route ? route->len : 0);
}

static void put_errors(yajl_gen json, const char *key, const GArray *errors)
{
    ErrorSummary summary = summarise_errors(errors);
    json_string(json, key);
    yajl_gen_map_open(json);
    put_number(json, "trips", errors->len);
    put_number(json, "median_absolute", summary.median_absolute);
    put_number(json, "mean_absolute", summary.mean_absolute);
    put_number(json, "mean", summary.mean);
    yajl_gen_map_close(json);
}

static void put_matchup(yajl_gen json, const char *key, const Matchup *matchup)
{
    json_string(json, key);
    yajl_gen_map_open(json);
    put_number(json, "trips", (double)matchup->trips);
    put_number(json, "seconds", matchup->seconds);
    put_number(json, "other_seconds", matchup->other_seconds);
    yajl_gen_map_close(json);
}

static void write_score(yajl_gen json, const Score *score, size_t compared)
{
    yajl_gen_map_open(json);
    put_number(json, "arrived", (double)score->arrived);
    put_number(json, "judged", (double)score->judged);
    put_number(json, "blocked", (double)score->blocked);
    put_matchup(json, "against_driven", &score->against_driven);
    put_matchup(json, "against_enad", &score->against_enad);
    put_number(json, "same_route", (double)score->same_route);
    put_number(json, "same_first_step", (double)score->same_first_step);
    put_number(json, "edge_f1", compared ? score->edge_f1_sum / (double)compared : NAN);
    put_errors(json, "time_error", score->errors);
    put_errors(json, "time_error_where_all_agree", score->agreed_errors);
    yajl_gen_map_close(json);
}

static void put_arrivals(yajl_gen json, const Arrivals *arrivals)
{
    json_string(json, "arrival_times");
    yajl_gen_map_open(json);
    put_number(json, "trips", arrivals->median_errors->len);
    put_number(json, "within_median", (double)arrivals->within_median);
    put_number(json, "within_p90", (double)arrivals->within_p90);
    put_errors(json, "enad_median", arrivals->median_errors);
    for (int i = 0; i < ROUTER_COUNT; i++)
        put_errors(json, ROUTERS[i].key, arrivals->errors[i]);
    yajl_gen_map_close(json);
}

static void write_disagreement(yajl_gen json, const Disagreement *disagreement)
{
    yajl_gen_map_open(json);
    put_number(json, "trips", (double)disagreement->trips);
    put_route(json, "driven", disagreement->example->nodes);
    put_number(json, "driven_seconds", mean_driven_seconds(disagreement));
    put_route(json, "planned", disagreement->planned);
    put_number(json, "planned_seconds", mean_planned_seconds(disagreement));
    put_matchup(json, "against_driven", &disagreement->judged);
    json_string(json, "reason");
    json_string(json, phrase_reason(disagreement));
    yajl_gen_map_close(json);
}

void print_replay_as_json(const Replay *replay)
{
    yajl_gen json = yajl_gen_alloc(NULL);
    yajl_gen_map_open(json);
    put_number(json, "runs", replay->episodes->len);
    put_number(json, "learnt_runs", (double)replay->learnt_episodes);
    put_number(json, "later_trips", (double)replay->later_trips);
    put_number(json, "trips", (double)replay->scores.trips);
    put_number(json, "compared_trips", (double)replay->scores.compared);
    for (int i = 0; i < ROUTER_COUNT; i++) {
        json_string(json, ROUTERS[i].key);
        write_score(json, &replay->scores.routers[i], replay->scores.compared);
    }
    put_arrivals(json, &replay->arrivals);
    json_string(json, "disagreements");
    yajl_gen_array_open(json);
    for (unsigned i = 0; i < replay->disagreements.list->len; i++)
        write_disagreement(json, replay->disagreements.list->pdata[i]);
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
    json_write_line(json, stdout);
    yajl_gen_free(json);
}
