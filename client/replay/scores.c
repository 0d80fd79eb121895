#include "client/replay/scores.h"

#include <math.h>

void scores_init(Scores *scores)
{
    *scores = (Scores){0};
    for (int i = 0; i < ROUTER_COUNT; i++) {
        scores->routers[i].errors = g_array_new(false, false, sizeof(double));
        scores->routers[i].agreed_errors = g_array_new(false, false, sizeof(double));
    }
}

void scores_clear(Scores *scores)
{
    for (int i = 0; i < ROUTER_COUNT; i++) {
        g_array_unref(scores->routers[i].errors);
        g_array_unref(scores->routers[i].agreed_errors);
    }
}

/* A trip visits no node twice, so each of its nodes has one successor. */
static double edge_f1(GHashTable *driven_next, const GPtrArray *planned)
{
    unsigned shared = 0;
    for (unsigned i = 1; i < planned->len; i++)
        shared += g_hash_table_lookup(driven_next, planned->pdata[i - 1]) == planned->pdata[i];
    return 2.0 * shared / (g_hash_table_size(driven_next) + planned->len - 1);
}

void matchup_add(Matchup *matchup, double seconds, double other_seconds)
{
    if (!isfinite(seconds) || !isfinite(other_seconds))
        return;
    matchup->trips++;
    matchup->seconds += seconds;
    matchup->other_seconds += other_seconds;
}

static void add_judgements(Scores *scores, const Contest *contest)
{
    for (int i = 0; i < ROUTER_COUNT; i++) {
        Score *score = &scores->routers[i];
        double seconds = contest->judged_seconds[i];
        score->judged += isfinite(seconds) != 0;
        score->blocked += isinf(seconds) != 0;
        matchup_add(&score->against_driven, seconds, contest->driven_judged_seconds);
        matchup_add(&score->against_enad, seconds, contest->judged_seconds[ROUTER_ENAD]);
    }
}

void scores_add(Scores *scores, const Contest *contest)
{
    const Trip *trip = contest->trip;
    const Plan *plans = contest->plans;
    add_judgements(scores, contest);
    bool all_arrive = true;
    bool all_agree = true;
    scores->trips++;
    for (int i = 0; i < ROUTER_COUNT; i++) {
        scores->routers[i].arrived += plans[i].nodes != NULL;
        all_arrive = all_arrive && plans[i].nodes;
        all_agree = all_agree && all_arrive && same_route(plans[i].nodes, trip->nodes);
    }
    if (!all_arrive)
        return;
    scores->compared++;
    g_autoptr(GHashTable) driven_next = g_hash_table_new(NULL, NULL);
    for (unsigned i = 1; i < trip->nodes->len; i++)
        g_hash_table_insert(driven_next, trip->nodes->pdata[i - 1], trip->nodes->pdata[i]);
    for (int i = 0; i < ROUTER_COUNT; i++) {
        Score *score = &scores->routers[i];
        score->same_route += same_route(plans[i].nodes, trip->nodes);
        score->same_first_step += shared_start(plans[i].nodes, trip->nodes) > 1;
        score->edge_f1_sum += edge_f1(driven_next, plans[i].nodes);
        if (!contest->predicts_time || trip->seconds < 0)
            continue;
        double error = plans[i].seconds - trip->seconds;
        g_array_append_val(score->errors, error);
        if (all_agree)
            g_array_append_val(score->agreed_errors, error);
    }
}

static int compare_magnitudes(const void *one, const void *other)
{
    return COMPARE(fabs(*(const double *)one), fabs(*(const double *)other));
}

ErrorSummary summarise_errors(const GArray *errors)
{
    unsigned count = errors->len;
    if (count == 0)
        return (ErrorSummary){NAN, NAN, NAN};
    g_autoptr(GArray) sorted = g_array_copy((GArray *)errors);
    g_array_sort(sorted, compare_magnitudes);
    const double *values = &g_array_index(sorted, double, 0);
    ErrorSummary summary = {.median_absolute =
                                (fabs(values[(count - 1) / 2]) + fabs(values[count / 2])) / 2};
    for (unsigned i = 0; i < count; i++) {
        summary.mean_absolute += fabs(values[i]) / count;
        summary.mean += values[i] / count;
    }
    return summary;
}
