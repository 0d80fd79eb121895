#include "daemon/report/report.h"

#include "daemon/plan/query.h"
#include "daemon/report/backtest.h"
#include "daemon/report/findings.h"
#include "proto/contract.h"

struct reporter {
    const struct workspace *workspace;
    const struct memory *memory;
    struct pool *pool;
    const Enad__V1__GetReportRequest *request;
    Enad__V1__GetReportResponse *response;
    struct ids actions;
    uint32_t rows;
};

static double seconds_of(double milliseconds)
{
    return milliseconds / 1000;
}

/* The topology's target, but for an action that has never got to the node that it is named after,
 * whose end has been merged with its start, or that is done on the spot, like charging. */
static uint32_t end_of(const struct memory *memory, uint32_t action)
{
    const struct topology *topology = memory->topology;
    bool leads_away = false;
    bool was_merged = false;
    bool lost_a_robot = false;
    FOR_EACH_ID (move, moves_of(topology, action)) {
        leads_away |= leads_on(topology, move);
        lost_a_robot |= topology->moves[move].to == NOWHERE;
        was_merged |= topology->merged_moves && topology->merged_moves[move];
    }
    if (edge_of(topology, action) || (leads_away && !was_merged))
        return topology->targets[action];
    uint32_t start = topology->actions[action].node;
    uint32_t namesake = memory_find_node(memory, action_name(memory, action));
    if (leads_away)
        return namesake == start ? start : topology->targets[action];
    return (was_merged || !lost_a_robot) && !namesake ? start : namesake;
}

static char *end_name(const struct memory *memory, uint32_t action)
{
    uint32_t end = end_of(memory, action);
    return end ? node_name(memory, end) : "";
}

static bool find_named(const struct reporter *reporter, char *name, struct ids *nodes)
{
    *nodes = find_nodes(reporter->memory, &name, *name != 0, reporter->pool);
    return nodes->count || !*name ||
           FAIL(reporter->workspace->error, NOT_FOUND, "no node is called %s", name);
}

static bool list_actions(struct reporter *reporter)
{
    const struct topology *topology = reporter->memory->topology;
    struct ids nodes;
    struct ids to_nodes;
    if (!find_named(reporter, reporter->request->node, &nodes) ||
        !find_named(reporter, reporter->request->to_node, &to_nodes))
        return false;
    uint32_t *actions = POOL_ARRAY(reporter->pool, uint32_t, topology->action_count);
    uint32_t count = 0;
    for (uint32_t action = 1; action < topology->action_count; action++) {
        uint32_t start = topology->actions[action].node;
        uint32_t end = moves_of(topology, action).count ? end_of(reporter->memory, action) : start;
        bool is_wanted = to_nodes.count
                             ? id_set_has(nodes, start) && id_set_has(to_nodes, end)
                             : !nodes.count || id_set_has(nodes, start) || id_set_has(nodes, end);
        /* What stays within one place, as after a merge, is no edge and has not failed. */
        if (is_wanted && end != start)
            actions[count++] = action;
    }
    reporter->actions = (struct ids){actions, count};
    return true;
}

static struct survey_order order_for(const struct reporter *reporter, const struct period *period)
{
    return (struct survey_order){reporter->memory, period->members, reporter->actions,
                                 .cancelled = reporter->workspace->cancelled};
}

static Enad__V1__Figures *describe_tally(struct pool *pool, const struct tally *tally,
                                         int64_t lost_ms)
{
    Enad__V1__Figures *figures = NEW_MESSAGE(pool, Figures, figures);
    figures->tries = tally->tries;
    figures->failures = tally->failures;
    figures->passages = tally->passages;
    figures->passages_with_failure = tally->with_failure;
    figures->timed_tries = tally->timed_tries;
    figures->total_seconds = seconds_of((double)tally->total_ms);
    figures->lost_seconds = seconds_of((double)MAX(lost_ms, 0));
    return figures;
}

static Enad__V1__Figures *describe_study(struct pool *pool, const struct edge_study *study)
{
    Enad__V1__Figures *figures =
        describe_tally(pool, &study->tally, tally_lost_ms(&study->tally, study->typical_ms));
    figures->typical_seconds = seconds_of(study->typical_ms);
    figures->slow_seconds = seconds_of(study->slow_ms);
    return figures;
}

static Enad__V1__Figures **describe_parts(struct pool *pool, const struct tally *parts,
                                          size_t count, uint32_t typical_ms)
{
    Enad__V1__Figures **figures = POOL_ARRAY(pool, Enad__V1__Figures *, count);
    for (size_t i = 0; i < count; i++)
        figures[i] = describe_tally(pool, &parts[i], tally_lost_ms(&parts[i], typical_ms));
    return figures;
}

static Enad__V1__EdgePassage **describe_examples(struct pool *pool, const GArray *examples,
                                                 size_t *count)
{
    Enad__V1__EdgePassage **passages = POOL_ARRAY(pool, Enad__V1__EdgePassage *, examples->len);
    FOR_EACH_ELEMENT (struct example, example, examples) {
        Enad__V1__EdgePassage *passage = NEW_MESSAGE(pool, EdgePassage, edge_passage);
        passage->episode_id = example->episode_id;
        passage->time_us = example->tries.time_us;
        passage->tries = example->tries.count;
        passage->failures = example->tries.failures;
        passage->seconds = seconds_of((double)example->tries.total_ms);
        passages[(*count)++] = passage;
    }
    return passages;
}

static Enad__V1__EdgeReport *describe_edge(const struct reporter *reporter, uint32_t action,
                                           const struct edge_study *study)
{
    const struct memory *memory = reporter->memory;
    struct pool *pool = reporter->pool;
    Enad__V1__EdgeReport *row = NEW_MESSAGE(pool, EdgeReport, edge_report);
    row->from_node = node_name(memory, memory->topology->actions[action].node);
    row->to_node = end_name(memory, action);
    row->action = action_name(memory, action);
    row->off_map = memory->site.map && !edge_of(memory->topology, action);
    row->figures = describe_study(pool, study);
    row->n_hours = HOURS_A_DAY;
    row->hours = describe_parts(pool, study->hours, HOURS_A_DAY, study->typical_ms);
    row->n_weekdays = DAYS_A_WEEK;
    row->weekdays = describe_parts(pool, study->weekdays, DAYS_A_WEEK, study->typical_ms);
    row->bad_hours = POOL_ARRAY(pool, uint32_t, HOURS_A_DAY);
    row->n_bad_hours = find_bad_hours(study_observations(study), row->bad_hours);
    row->bad_weekdays = POOL_ARRAY(pool, uint32_t, DAYS_A_WEEK);
    row->n_bad_weekdays = find_bad_weekdays(study_observations(study), row->bad_weekdays);
    row->slowest = describe_examples(pool, study->slowest.list, &row->n_slowest);
    row->failed = describe_examples(pool, study->failed.list, &row->n_failed);
    return row;
}

static Enad__V1__EdgeReport **describe_edges(const struct reporter *reporter, const GArray *ranking,
                                             const GArray *studies, size_t *count)
{
    Enad__V1__EdgeReport **rows = POOL_ARRAY(reporter->pool, Enad__V1__EdgeReport *, ranking->len);
    FOR_EACH_ELEMENT (struct ranked, entry, ranking)
        rows[(*count)++] = describe_edge(reporter, entry->action,
                                         &g_array_index(studies, struct edge_study, entry->index));
    return rows;
}

static void report_findings(const struct reporter *reporter, const struct period *period)
{
    const Enad__V1__GetReportRequest *request = reporter->request;
    Enad__V1__GetReportResponse *response = reporter->response;
    struct finding_limits limits = {
        reporter->rows, request->max_episodes ? request->max_episodes : DEFAULT_REPORT_EPISODES,
        .lists_all = *request->node};
    struct findings findings = findings_new(order_for(reporter, period), limits);
    response->period = period_describe(period, reporter->pool);
    response->total = describe_tally(reporter->pool, &findings.total, findings.lost_ms);
    response->costliest =
        describe_edges(reporter, findings.costliest, findings.studies, &response->n_costliest);
    response->failing =
        describe_edges(reporter, findings.failing, findings.studies, &response->n_failing);
    findings_clear(&findings);
}

static Enad__V1__EdgeChange *describe_change(const struct reporter *reporter,
                                             const struct changes *changes, struct ranked entry)
{
    const struct memory *memory = reporter->memory;
    struct pool *pool = reporter->pool;
    struct contrast contrast = g_array_index(changes->contrasts, struct contrast, entry.index);
    Enad__V1__EdgeChange *row = NEW_MESSAGE(pool, EdgeChange, edge_change);
    row->from_node = node_name(memory, memory->topology->actions[entry.action].node);
    row->to_node = end_name(memory, entry.action);
    row->action = action_name(memory, entry.action);
    row->before =
        describe_study(pool, &g_array_index(changes->before, struct edge_study, entry.index));
    row->after =
        describe_study(pool, &g_array_index(changes->after, struct edge_study, entry.index));
    row->time_changed = contrast.time != 0;
    row->failures_changed = contrast.failures != 0;
    return row;
}

static void report_changes(const struct reporter *reporter, const struct period *before,
                           const struct period *after)
{
    Enad__V1__GetReportResponse *response = reporter->response;
    response->before = period_describe(before, reporter->pool);
    response->after = period_describe(after, reporter->pool);
    if (!before->episodes || !after->episodes)
        return;
    struct changes changes =
        find_changes(order_for(reporter, before), order_for(reporter, after), reporter->rows);
    response->changes = POOL_ARRAY(reporter->pool, Enad__V1__EdgeChange *, changes.surest->len);
    FOR_EACH_ELEMENT (struct ranked, entry, changes.surest)
        response->changes[response->n_changes++] = describe_change(reporter, &changes, *entry);
    changes_clear(&changes);
}

static void compare_periods(const struct reporter *reporter, const struct selection *selection,
                            struct period after)
{
    const Enad__V1__GetReportRequest *request = reporter->request;
    struct period before;
    if (request->baseline) {
        struct selection baseline;
        selection_init(&baseline, reporter->memory, request->baseline, NULL, reporter->pool);
        before = period_select(&baseline, reporter->pool);
        periods_separate(reporter->memory, &before, &after, reporter->pool);
    } else {
        int64_t length_us = request->period_seconds
                                ? (int64_t)(request->period_seconds * G_TIME_SPAN_SECOND)
                                : DAYS_A_WEEK * G_TIME_SPAN_DAY;
        /* A report on the last week is still held against the week before. */
        struct selection earlier = *selection;
        earlier.since_us = INT64_MIN;
        earlier.max_age_us = 0;
        before = period_ending(earlier, after.last_us - length_us, length_us, reporter->pool);
        after = period_ending(*selection, after.last_us, length_us, reporter->pool);
    }
    report_changes(reporter, &before, &after);
}

static void list_unknown_tags(const struct reporter *reporter)
{
    const Enad__V1__Context *contexts[] = {reporter->request->context, reporter->request->baseline};
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(char *));
    for (size_t i = 0; i < G_N_ELEMENTS(contexts); i++) {
        size_t count = 0;
        char **tags =
            selection_unknown_tags(reporter->memory, contexts[i], NULL, reporter->pool, &count);
        for (size_t tag = 0; tag < count; tag++)
            if (!names_contain((char **)all->data, all->len, tags[tag]))
                g_array_append_val(all, tags[tag]);
    }
    reporter->response->unknown_tags = pool_copy_array(reporter->pool, all);
    reporter->response->n_unknown_tags = all->len;
}

bool write_report(const struct workspace *workspace, const Enad__V1__GetReportRequest *request,
                  Enad__V1__GetReportResponse *response)
{
    const struct memory *memory = workspace->memory;
    struct reporter reporter = {
        workspace, memory,   workspace->pool,
        request,   response, .rows = request->max_rows ? request->max_rows : DEFAULT_REPORT_ROWS};
    if (!list_actions(&reporter))
        return false;
    struct selection selection;
    selection_init(&selection, memory, request->context, NULL, workspace->pool);
    struct period period = period_select(&selection, workspace->pool);
    report_findings(&reporter, &period);
    compare_periods(&reporter, &selection, period);
    if (response->total->timed_tries && !*request->node)
        response->arrivals = check_arrivals(workspace, &selection, &period);
    list_unknown_tags(&reporter);
    response->time_zone = memory->site.time_zone ? memory->site.time_zone_name : "UTC";
    return !*workspace->cancelled;
}
