/* enactl report. */
#include "client/cli/arguments/values.h"
#include "client/cli/commands/commands.h"
#include "client/cli/options/context_options.h"
#include "client/cli/output/site_report.h"

typedef struct {
    Enad__V1__Context context;
    char **tags;
    char *since;
    char *before;
} Baseline;

/* What the options leave open is as in the report's own context. */
static bool read_baseline(Baseline *baseline, Enad__V1__GetReportRequest *request, GError **error)
{
    if (!baseline->tags && !baseline->since && !baseline->before)
        return true;
    if (request->period_seconds)
        return USAGE_ERROR(error, "give either a --period or a baseline");
    Enad__V1__Context *context = request->baseline = &baseline->context;
    *context = *request->context;
    if (baseline->tags) {
        context->all = baseline->tags;
        context->n_all = count_of(baseline->tags);
        context->n_any = context->n_none = 0;
    }
    if (baseline->since || baseline->before) {
        context->since_us = context->before_us = 0;
        context->max_age_seconds = 0;
    }
    return (!baseline->since ||
            parse_time("--baseline-since", baseline->since, &context->since_us, error)) &&
           (!baseline->before ||
            parse_time("--baseline-before", baseline->before, &context->before_us, error));
}

static bool read_period(const char *text, double *seconds, GError **error)
{
    return !text || (parse_span("--period", text, seconds, error) &&
                     (*seconds > 0 || USAGE_ERROR(error, "--period must be more than 0")));
}

bool run_report(Invocation *invocation, GError **error)
{
    Enad__V1__GetReportRequest request = ENAD__V1__GET_REPORT_REQUEST__INIT;
    ContextOptions context;
    context_options_init(&context);
    Baseline baseline = {0};
    char *period = NULL;
    char *rows = NULL;
    char *episodes = NULL;
    const GOptionEntry options[] = {
        ROWS_OPTION(&rows),
        TEXT_OPTION("episodes", &episodes, "COUNT", "Episodes to list for an edge (default: 3)"),
        TEXT_OPTION("period", &period, "SPAN", "Compare periods of this length (default: 7d)"),
        LIST_OPTION("baseline-all", &baseline.tags, "TAG",
                    "Or compare with the episodes that have every such tag"),
        TEXT_OPTION("baseline-since", &baseline.since, "TIME", "Or with those from then on"),
        TEXT_OPTION("baseline-before", &baseline.before, "TIME", "Or with earlier ones"),
        G_OPTION_ENTRY_NULL,
    };
    if (!parse_arguments(invocation, OPTION_TABLES(options, context.entries), error) ||
        !parse_count("--rows", rows, MAX_REPORT_ROWS, &request.max_rows, error) ||
        !parse_count("--episodes", episodes, MAX_REPORT_EPISODES, &request.max_episodes, error) ||
        !read_period(period, &request.period_seconds, error))
        return false;
    request.context = context_options_finish(&context, error);
    if (!request.context || !read_baseline(&baseline, &request, error))
        return false;
    request.node = invocation->operand_count > 0 ? invocation->operands[0] : "";
    request.to_node = invocation->operand_count > 1 ? invocation->operands[1] : "";
    g_autoptr(Response) response =
        call_daemon(invocation->client, REQUEST(GET_REPORT, get_report, &request), error);
    if (!response)
        return false;
    const Enad__V1__GetReportResponse *report = response->get_report;
    warn_of_unknown_tags(report->unknown_tags, report->n_unknown_tags);
    if (!print_if_json(invocation, &report->base))
        print_site_report(invocation->client, &request, report);
    return true;
}
