#include "client/cli/output/site_report.h"

#include <math.h>

#include "client/cli/output/episode_labels.h"

typedef Enad__V1__GetReportResponse Report;
typedef Enad__V1__EdgeReport Edge;
typedef Enad__V1__Figures Figures;

static const char *const WEEKDAYS[] = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};

static const char *phrase_share(double part, double whole)
{
    double percent = 100 * part / whole;
    return phrase("%.*f%%", (percent > 0 && percent < 1) || (percent > 99 && percent < 100),
                  percent);
}

static const char *phrase_part(uint64_t part, uint64_t whole)
{
    return part ? phrase("%s (%s)", phrase_id(part), phrase_share((double)part, (double)whole))
                : "0";
}

static const char *phrase_period(const Enad__V1__Period *period)
{
    return period->episodes ? phrase("%s from %s to %s", phrase_count(period->episodes, "episode"),
                                     phrase_time(period->first_us), phrase_time(period->last_us))
                            : "no episodes";
}

static void say_heading(const char *heading)
{
    say_blank_line();
    say("%s", heading);
}

static const char *phrase_bad_times(const Edge *edge)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (size_t first = 0, end; first < edge->n_bad_hours; first = end) {
        for (end = first + 1;
             end < edge->n_bad_hours && edge->bad_hours[end] == edge->bad_hours[end - 1] + 1;)
            end++;
        g_ptr_array_add(parts, (char *)phrase("%02u-%02u h", edge->bad_hours[first],
                                              edge->bad_hours[end - 1] + 1));
    }
    for (size_t i = 0; i < edge->n_bad_weekdays; i++)
        g_ptr_array_add(parts, (char *)WEEKDAYS[edge->bad_weekdays[i] % G_N_ELEMENTS(WEEKDAYS)]);
    return phrase_names((char **)parts->pdata, parts->len, ", ");
}

static const char *phrase_failing_share(const Figures *figures)
{
    return phrase("%s of %s", phrase_id(figures->passages_with_failure),
                  phrase_count(figures->passages, "passage"));
}

static void print_edges(Edge *const *edges, size_t count, bool is_about_failures)
{
    Table table = table_new(
        phrase("FROM|TO|ACTION|TRIES|FAILED|FAILED IN|TIME LOST|TYPICAL|SLOW|WORSE AT|%s|NOTE",
               is_about_failures ? "LATEST EPISODE" : "SLOWEST EPISODE"));
    for (size_t i = 0; i < count; i++) {
        const Edge *edge = edges[i];
        const Figures *figures = edge->figures;
        size_t cited = is_about_failures ? edge->n_failed : edge->n_slowest;
        Enad__V1__EdgePassage **passages = is_about_failures ? edge->failed : edge->slowest;
        table_add(&table, edge->from_node, edge->to_node,
                  phrase_action(edge->action, edge->to_node), phrase_id(figures->tries),
                  phrase_part(figures->failures, figures->tries),
                  is_about_failures ? phrase_failing_share(figures) : "",
                  phrase_known_seconds(figures->lost_seconds),
                  is_about_failures ? "" : phrase_known_seconds(figures->typical_seconds),
                  is_about_failures ? "" : phrase_known_seconds(figures->slow_seconds),
                  phrase_bad_times(edge), cited ? phrase_id(passages[0]->episode_id) : "",
                  edge->off_map ? "not on the map" : "", NULL);
    }
    table_print(&table);
}

static void print_parts(const char *heading, Figures *const *parts, size_t count,
                        const uint32_t *bad, size_t bad_count)
{
    Table table = table_new(phrase("%s|TRIES|FAILED|TIME LOST|NOTE", heading));
    for (size_t i = 0; i < count; i++) {
        bool is_bad = bad_count && *bad == i;
        bad += is_bad;
        bad_count -= is_bad;
        if (parts[i]->tries)
            table_add(&table,
                      count == G_N_ELEMENTS(WEEKDAYS) ? WEEKDAYS[i]
                                                      : phrase("%02zu-%02zu h", i, i + 1),
                      phrase_id(parts[i]->tries), phrase_part(parts[i]->failures, parts[i]->tries),
                      phrase_known_seconds(parts[i]->lost_seconds),
                      is_bad ? "worse than the rest" : "", NULL);
    }
    say_blank_line();
    table_print(&table);
}

static void print_passages(EnadClient *client, const char *heading,
                           Enad__V1__EdgePassage *const *passages, size_t count)
{
    if (!count)
        return;
    g_autofree uint64_t *ids = g_new(uint64_t, count);
    for (size_t i = 0; i < count; i++)
        ids[i] = passages[i]->episode_id;
    g_autofree EpisodeLabel *labels = fetch_episode_labels(client, ids, count);
    Table table = table_new("EPISODE|ROBOT|WHEN|TRIES|FAILED|TIME TAKEN");
    for (size_t i = 0; i < count; i++)
        table_add(&table, phrase_id(ids[i]), labels[i].robot, phrase_time(passages[i]->time_us),
                  phrase_id(passages[i]->tries), phrase_id(passages[i]->failures),
                  phrase_known_seconds(passages[i]->seconds), NULL);
    say_heading(heading);
    table_print(&table);
}

static void print_edge_in_full(EnadClient *client, const Report *report, const Edge *edge)
{
    const char *action = phrase_action(edge->action, edge->to_node);
    say_heading(phrase("%s to %s%s%s, by the clocks of %s", edge->from_node, edge->to_node,
                       *action ? " by " : "", action, report->time_zone));
    /* A log without dates gets that of its import. */
    if (report->period->last_us - report->period->first_us < G_TIME_SPAN_HOUR) {
        say("  All episodes began within an hour, so hours and days cannot be compared.");
    } else {
        print_parts("HOUR", edge->hours, edge->n_hours, edge->bad_hours, edge->n_bad_hours);
        print_parts("DAY", edge->weekdays, edge->n_weekdays, edge->bad_weekdays,
                    edge->n_bad_weekdays);
    }
    print_passages(client, "Its slowest passages", edge->slowest, edge->n_slowest);
    print_passages(client, "Its latest failures", edge->failed, edge->n_failed);
}

static void add_change(Table *table, const Enad__V1__EdgeChange *change)
{
    const Figures *before = change->before;
    const Figures *after = change->after;
    const char *action = phrase_action(change->action, change->to_node);
    if (change->time_changed)
        table_add(table, change->from_node, change->to_node, action,
                  after->typical_seconds > before->typical_seconds ? "slower" : "quicker",
                  phrase("typically %s", phrase_seconds(before->typical_seconds)),
                  phrase("typically %s", phrase_seconds(after->typical_seconds)), NULL);
    if (change->failures_changed)
        table_add(table, change->from_node, change->to_node, action,
                  after->passages_with_failure * before->passages >
                          before->passages_with_failure * after->passages
                      ? "fails more"
                      : "fails less",
                  phrase("in %s", phrase_failing_share(before)),
                  phrase("in %s", phrase_failing_share(after)), NULL);
}

static void print_changes(const Report *report, bool has_baseline)
{
    say_heading("What has changed");
    say("  %s: %s", has_baseline ? "Baseline" : "Before", phrase_period(report->before));
    say("  %s: %s", has_baseline ? "Compared" : "Lately", phrase_period(report->after));
    if (!report->n_changes) {
        say("  %s", report->before->episodes && report->after->episodes
                        ? "No edge differs by more than noise."
                        : "So there is nothing to compare.");
        return;
    }
    Table table = table_new(has_baseline ? "FROM|TO|ACTION|CHANGE|BASELINE|COMPARED"
                                         : "FROM|TO|ACTION|CHANGE|BEFORE|LATELY");
    for (size_t i = 0; i < report->n_changes; i++)
        add_change(&table, report->changes[i]);
    table_print(&table);
}

static void print_arrivals(const Enad__V1__ArrivalCheck *check)
{
    say_heading("How well arrival times have held");
    if (!check) {
        say("  Unknown: that needs timed trips that began after others had ended.");
        return;
    }
    say("  %s since %s, each predicted from episodes that had ended before it.",
        phrase_count(check->trips, "finished trip"), phrase_time(check->since_us));
    say("  %s arrived by the 90th percentile (ideally 90%%), and %s by the median (50%%).",
        phrase_share(check->within_p90, check->trips),
        phrase_share(check->within_median, check->trips));
    say("  The median was typically off by %s of the time taken.",
        phrase_share(check->typical_error, 1));
}

static void print_totals(const Report *report)
{
    const Figures *total = report->total;
    say("%s.", phrase_period(report->period));
    say("Tries of an edge: %s. Failed: %s.", phrase_id(total->tries),
        phrase_part(total->failures, total->tries));
    if (total->timed_tries)
        say("Timed tries: %s, which took %s. Lost: %s (%s).", phrase_id(total->timed_tries),
            phrase_seconds(total->total_seconds), phrase_seconds(total->lost_seconds),
            phrase_share(total->lost_seconds, total->total_seconds));
    else
        say("No try was timed, so the report is about failures alone.");
}

static void print_legend(const Report *report)
{
    say_heading("A try failed if the robot stayed, got lost, or ended elsewhere than it should.");
    say("A passage is the tries that a robot made of an edge in a row.");
    if (report->total->timed_tries) {
        say("TYPICAL is the median time of a successful try, and one in ten took SLOW or longer.");
        say("TIME LOST is what all tries took, less the typical time for each success.");
    }
    say("WORSE AT gives the hours and days (%s) that stand out beyond noise.", report->time_zone);
}

void print_site_report(EnadClient *client, const Enad__V1__GetReportRequest *request,
                       const Report *report)
{
    if (!report->total->tries) {
        say("Nothing to report: %s, with no try of %s.",
            phrase_count(report->period->episodes, "episode"),
            *request->node ? "such an edge" : "an edge");
        return;
    }
    print_totals(report);
    if (report->n_costliest) {
        say_heading(*request->node ? "Edges, by the time that they lose"
                                   : "Edges that lose the most time");
        print_edges(report->costliest, report->n_costliest, false);
    }
    if (report->n_failing) {
        say_heading("Edges that fail most");
        print_edges(report->failing, report->n_failing, true);
    }
    for (size_t i = 0; *request->to_node && i < report->n_costliest; i++)
        print_edge_in_full(client, report, report->costliest[i]);
    print_changes(report, request->baseline);
    if (report->total->timed_tries && !*request->node)
        print_arrivals(report->arrivals);
    print_legend(report);
    if (!*request->to_node)
        say("For an edge's hours and episodes: enactl report FROM TO");
}

static const char *phrase_length(double seconds, double steps)
{
    return seconds > 0 ? phrase_seconds(seconds)
                       : phrase("%.1f step%s", steps, round(10 * steps) == 10 ? "" : "s");
}

static void print_effects(const char *heading, Enad__V1__TripEffect *const *effects, size_t count)
{
    if (!count)
        return;
    Table table = table_new("FROM|TO|TRIPS|EXPECTED NOW|IF CLOSED|LATEST EPISODE");
    for (size_t i = 0; i < count; i++) {
        const Enad__V1__TripEffect *effect = effects[i];
        table_add(&table, effect->from_node, effect->to_node, phrase_id(effect->trips),
                  phrase_length(effect->seconds, effect->steps),
                  effect->closed_steps > 0
                      ? phrase_length(effect->closed_seconds, effect->closed_steps)
                      : "no route",
                  phrase_id(effect->episode_id), NULL);
    }
    say_heading(heading);
    table_print(&table);
}

void print_preview(const char *closed, const Enad__V1__PreviewInhibitionResponse *preview)
{
    uint64_t affected = preview->affected_trips;
    say("Dry run: nothing was closed.");
    if (preview->closes_nothing) {
        say("That would change nothing: %s is closed already, or no way leads there.", closed);
        return;
    }
    say("In %s, %s used %s.", phrase_period(preview->period), phrase_count(affected, "trip"),
        closed);
    if (!affected)
        return;
    say("Cut off: %s.", phrase_part(preview->cut_off_trips, affected));
    say("Longer: %s%s.", phrase_part(preview->longer_trips, affected),
        preview->longer_trips
            ? phrase(", by %s each and %s in all",
                     phrase_length(preview->extra_seconds / (double)preview->longer_trips,
                                   preview->extra_steps / (double)preview->longer_trips),
                     phrase_length(preview->extra_seconds, preview->extra_steps))
            : "");
    uint64_t harmed = preview->cut_off_trips + preview->longer_trips + preview->unroutable_trips;
    if (harmed < affected)
        say("As quick as now: %s.", phrase_part(affected - harmed, affected));
    if (preview->unroutable_trips)
        say("Without a route even now: %s.", phrase_part(preview->unroutable_trips, affected));
    if (*preview->vehicle_hint)
        say("The map limits some of the ways: %s.", preview->vehicle_hint);
    if (preview->cut_off_trips && preview->limited_by_context)
        say("Only the ways that these episodes took count. Others may know a way round.");
    if (preview->planned_trips < affected)
        say("These are estimates: %s of the trips were planned, and the tables show only those.",
            phrase_id(preview->planned_trips));
    print_effects("The commonest trips that would be cut off", preview->cut_off,
                  preview->n_cut_off);
    print_effects("The detours that would add the most", preview->detours, preview->n_detours);
}
