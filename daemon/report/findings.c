#include "daemon/report/findings.h"

#include <math.h>

enum {
    /* So many edges are studied for each row of changes, since a first look can mislead. */
    SUSPECTS_PER_ROW = 4,
};

/* A first look may have seen only a sample, so it asks for less than the study will. */
static const double SUSPICIOUS_SCORE = 3;

/* Moves the ranking's best to `actions`, and leaves it empty. */
static void nominate(GArray *ranking, const struct topology *topology, uint32_t limit,
                     GArray *actions)
{
    ranking_cut(ranking, topology, limit);
    FOR_EACH_ELEMENT (struct ranked, entry, ranking)
        id_array_add(actions, entry->action);
    id_array_make_set(actions);
    g_array_set_size(ranking, 0);
}

static void rank_edge(struct findings *findings, struct ranked entry, const struct tally *tally,
                      uint32_t typical_ms, bool lists_all)
{
    entry.score =
        MAX((double)tally_lost_ms(tally, typical_ms), lists_all && tally->tries ? 0.5 : 0);
    ranking_offer(findings->costliest, entry);
    /* Both their number and their share count. */
    entry.score = pow(tally->failures, 2) / (tally->tries - tally->failures + 1.0);
    ranking_offer(findings->failing, entry);
}

/* A sample's median may be two standard errors too high, which would hide a busy edge's loss. */
static int64_t most_lost_ms(const struct tally *tally, struct times sample)
{
    uint32_t percent = (uint32_t)(50 - 100 / sqrt(sample.count));
    return tally_lost_ms(tally, times_percentile(sample, percent));
}

static GArray *survey_site(const struct survey_order *order, struct finding_limits limits,
                           struct findings *findings)
{
    struct survey survey = survey_run(order);
    g_autoptr(GArray) doubtful = ranking_new();
    for (uint32_t edge = 0; edge < order->actions.count; edge++) {
        const struct tally *tally = &survey.tallies[edge];
        struct times times = survey_times(&survey, edge);
        struct ranked entry = {.action = order->actions.at[edge]};
        uint32_t typical_ms = times_median(times);
        tally_add(&findings->total, *tally);
        findings->lost_ms += MAX(tally_lost_ms(tally, typical_ms), 0);
        rank_edge(findings, entry, tally, typical_ms, limits.lists_all);
        entry.score = times.count < tally->timed_successes ? (double)most_lost_ms(tally, times) : 0;
        ranking_offer(doubtful, entry);
    }
    survey_clear(&survey);
    GArray *actions = id_array_new();
    nominate(findings->costliest, order->memory->topology, limits.rows, actions);
    nominate(findings->failing, order->memory->topology, limits.rows, actions);
    nominate(doubtful, order->memory->topology, limits.rows, actions);
    return actions;
}

struct findings findings_new(struct survey_order order, struct finding_limits limits)
{
    struct findings findings = {.costliest = ranking_new(), .failing = ranking_new()};
    g_autoptr(GArray) actions = survey_site(&order, limits, &findings);
    order.actions = ids_of(actions);
    findings.studies = study_edges(order, limits.examples);
    for (uint32_t edge = 0; edge < actions->len; edge++) {
        const struct edge_study *study = &g_array_index(findings.studies, struct edge_study, edge);
        rank_edge(&findings, (struct ranked){0, order.actions.at[edge], edge}, &study->tally,
                  study->typical_ms, limits.lists_all);
    }
    ranking_cut(findings.costliest, order.memory->topology, limits.rows);
    ranking_cut(findings.failing, order.memory->topology, limits.rows);
    return findings;
}

void findings_clear(struct findings *findings)
{
    g_array_unref(findings->studies);
    g_array_unref(findings->costliest);
    g_array_unref(findings->failing);
}

static double strength_of(struct contrast contrast)
{
    return MAX(fabs(contrast.time), fabs(contrast.failures));
}

/* Returns how many tests it made. */
static uint32_t rank_suspects(const struct survey_order *before, const struct survey_order *after,
                              GArray *ranking)
{
    struct survey first = survey_run(before);
    struct survey second = survey_run(after);
    uint32_t tests = 0;
    for (uint32_t edge = 0; edge < before->actions.count; edge++) {
        if (!first.tallies[edge].passages || !second.tallies[edge].passages)
            continue;
        tests += 2;
        double score = strength_of((struct contrast){
            contrast_times(survey_times(&first, edge), survey_times(&second, edge)),
            contrast_failures(&first.tallies[edge], &second.tallies[edge])});
        if (score >= SUSPICIOUS_SCORE)
            ranking_offer(ranking, (struct ranked){score, .action = before->actions.at[edge]});
    }
    survey_clear(&first);
    survey_clear(&second);
    return tests;
}

struct changes find_changes(struct survey_order before, struct survey_order after, uint32_t rows)
{
    const struct topology *topology = before.memory->topology;
    GArray *ranking = ranking_new();
    double limit = noise_limit(rank_suspects(&before, &after, ranking));
    g_autoptr(GArray) actions = id_array_new();
    nominate(ranking, topology, SUSPECTS_PER_ROW * rows, actions);
    before.actions = after.actions = ids_of(actions);
    struct changes changes = {study_edges(before, 0), study_edges(after, 0),
                              g_array_new(false, false, sizeof(struct contrast)), ranking};
    for (uint32_t edge = 0; edge < actions->len; edge++) {
        struct contrast contrast = contrast_groups(
            study_observations(&g_array_index(changes.before, struct edge_study, edge)),
            study_observations(&g_array_index(changes.after, struct edge_study, edge)), limit, 1);
        g_array_append_val(changes.contrasts, contrast);
        ranking_offer(ranking,
                      (struct ranked){strength_of(contrast), before.actions.at[edge], edge});
    }
    ranking_cut(ranking, topology, rows);
    return changes;
}

void changes_clear(struct changes *changes)
{
    g_array_unref(changes->before);
    g_array_unref(changes->after);
    g_array_unref(changes->contrasts);
    g_array_unref(changes->surest);
}
