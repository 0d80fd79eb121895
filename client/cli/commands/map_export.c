/* enactl map export. */
#include "client/cli/commands/commands.h"
#include "client/cli/commands/map.h"
#include "client/cli/options/context_options.h"
#include "client/cli/output/print.h"
#include "client/formats/files/output_file.h"
#include "client/formats/files/text.h"
#include "client/maps/export/learnt_times.h"

typedef struct {
    LearntTimes *times;
    /* NULL for CSV. */
    const SiteMap *graph;
    Nav2Options nav2;
    ExportCounts counts;
} Export;

static bool write_times(FILE *file, void *data, GError **error)
{
    Export *export = data;
    if (!export->graph)
        write_times_csv(export->times, file, &export->counts);
    else if (!write_times_nav2(export->times, export->graph, &export->nav2, file, &export->counts,
                               error))
        return false;
    return (fflush(file) == 0 && !ferror(file)) ||
           fail_with_errno("cannot write the export", error);
}

static void warn_of_gaps(const Export *export)
{
    const ExportCounts *counts = &export->counts;
    if (counts->timed == 0)
        complain("warning: no edge has a measured time in this context");
    if (counts->left_out)
        complain("warning: left out %s, locked or closed to this vehicle (see --vehicle)",
                 phrase_count(counts->left_out, "edge"));
    if (counts->fixed_cost)
        complain("warning: Nav2 will not use the time of %s whose overridable is false",
                 phrase_count(counts->fixed_cost, "edge"));
}

static bool write_export(const Invocation *invocation, const char *path, Export *export,
                         GError **error)
{
    const Response *page = export->times->pages->pdata[0];
    warn_of_unknown_tags(page->list_edges->unknown_tags, page->list_edges->n_unknown_tags);
    bool to_stdout = g_str_equal(path, "-");
    if (!(to_stdout ? write_times(stdout, export, error)
                    : write_to_path(path, write_times, export, error)))
        return false;
    warn_of_gaps(export);
    if (!to_stdout && invocation->json)
        printf("{\"edges\":%zu,\"timed\":%zu}\n", export->counts.edges, export->counts.timed);
    else if (!to_stdout)
        say("Wrote %s to %s, %zu with a learnt time.", phrase_count(export->counts.edges, "edge"),
            path, export->counts.timed);
    return true;
}

static bool is_nav2_by_default(const char *path, const SiteMap *graph)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    if (g_str_has_suffix(lower, ".geojson") || g_str_has_suffix(lower, ".json"))
        return true;
    return !g_str_has_suffix(lower, ".csv") && graph && g_str_equal(graph->format, NAV2_FORMAT);
}

bool run_map_export(Invocation *invocation, GError **error)
{
    static const char *const formats[] = {"csv", "nav2"};
    g_auto(LearntTimes) times = {0};
    Export export = {.times = &times};
    char *format = NULL;
    char *graph_path = NULL;
    ContextOptions tags;
    context_options_init(&tags);
    const GOptionEntry entries[] = {
        LIST_OPTION("prefer", &tags.context.prefer, "TAG", "Hear episodes with these tags first"),
        TEXT_OPTION("format", &format, "FORMAT",
                    "nav2 or csv (default: by FILE's name, or the map)"),
        TEXT_OPTION("graph", &graph_path, "FILE", "Nav2: add the times to this graph, not the map"),
        FLAG_OPTION("estimates", &export.nav2.with_estimates,
                    "Nav2: also write times that are estimated from length"),
        TEXT_OPTION("vehicle", &export.nav2.vehicle_type, "TYPE",
                    "Nav2: keep the edges that are open to this type"),
        G_OPTION_ENTRY_NULL,
    };
    int as_nav2 = 0;
    if (!parse_arguments(invocation, OPTION_TABLES(tags.entries, entries), error) ||
        !parse_choice("--format", format, formats, G_N_ELEMENTS(formats), &as_nav2, error))
        return false;
    Enad__V1__Context *context = context_options_finish(&tags, error);
    if (!context || !fetch_learnt_times(&times, invocation->client, context, error))
        return false;
    g_autoptr(MapBuilder) file = NULL;
    if (graph_path && !(file = read_map_file(graph_path, &(MapOptions){0}, error)))
        return false;
    const SiteMap *graph = file ? &file->map : times.map;
    const char *path = invocation->operands ? invocation->operands[0] : "-";
    if (!format)
        as_nav2 = file || is_nav2_by_default(path, graph);
    if (!as_nav2 && (file || export.nav2.vehicle_type))
        return USAGE_ERROR(error, "--graph and --vehicle are for --format nav2");
    if (as_nav2 && !graph)
        return FAIL(error, NOT_FOUND,
                    "Nav2 needs positions, and there is no map: give --graph FILE, or export CSV");
    export.graph = as_nav2 ? graph : NULL;
    return write_export(invocation, path, &export, error);
}
