/* enactl map export. */
#include "client/cli/commands/commands.h"
#include "client/cli/commands/map.h"
#include "client/cli/options/context_options.h"
#include "client/cli/output/print.h"
#include "client/formats/files/output_file.h"
#include "client/formats/files/text.h"
#include "client/maps/export/learnt_times.h"

typedef enum {
    FORMAT_CSV,
    FORMAT_NAV2,
    FORMAT_OPENTCS,
} Format;

typedef struct {
    LearntTimes *times;
    Format format;
    const SiteMap *graph;
    ExportOptions options;
    ExportCounts counts;
} Export;

static bool write_times(FILE *file, void *data, GError **error)
{
    Export *export = data;
    if (export->format == FORMAT_CSV)
        write_times_csv(export->times, file, &export->counts);
    else if (!(export->format == FORMAT_NAV2 ? write_times_nav2 : write_times_opentcs)(
                 export->times, export->graph, &export->options, file, &export->counts, error))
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
    if (counts->floors > 1)
        complain("warning: %zu floors lie on top of each other, and Nav2 finds the node for a pose "
                 "by x and y alone: ask it by node ID, or export each with --floor NAME",
                 counts->floors);
    if (counts->replaced_costs)
        complain("warning: replaced %s of the model",
                 phrase_count(counts->replaced_costs, "routing cost"));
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

static Format default_format(const char *path, const SiteMap *graph, bool graph_is_given)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    if (g_str_has_suffix(lower, ".geojson") || g_str_has_suffix(lower, ".json"))
        return FORMAT_NAV2;
    if (g_str_has_suffix(lower, ".xml"))
        return FORMAT_OPENTCS;
    if (graph_is_given)
        return g_str_equal(graph->format, OPENTCS_FORMAT) ? FORMAT_OPENTCS : FORMAT_NAV2;
    bool is_nav2 = graph && g_str_equal(graph->format, NAV2_FORMAT);
    return is_nav2 && !g_str_has_suffix(lower, ".csv") ? FORMAT_NAV2 : FORMAT_CSV;
}

static bool check_format(const Export *export, bool graph_is_given, GError **error)
{
    if (export->format == FORMAT_CSV && (graph_is_given || export->options.vehicle_type))
        return USAGE_ERROR(error, "--graph and --vehicle are for --format nav2 or opentcs");
    if (export->format != FORMAT_NAV2 && export->options.floor)
        return USAGE_ERROR(error, "--floor is for --format nav2");
    return export->format == FORMAT_CSV || export->graph ||
           FAIL(error, NOT_FOUND, "%s, and there is no map: give --graph FILE, or export CSV",
                export->format == FORMAT_NAV2 ? "Nav2 needs positions"
                                              : "openTCS needs your model");
}

bool run_map_export(Invocation *invocation, GError **error)
{
    static const char *const formats[] = {"csv", NAV2_FORMAT, OPENTCS_FORMAT};
    g_auto(LearntTimes) times = {0};
    Export export = {.times = &times};
    char *format = NULL;
    char *graph_path = NULL;
    ContextOptions tags;
    context_options_init(&tags);
    const GOptionEntry entries[] = {
        LIST_OPTION("prefer", &tags.context.prefer, "TAG", "Hear episodes with these tags first"),
        TEXT_OPTION("format", &format, "FORMAT",
                    "nav2, opentcs or csv (default: by FILE's name, or the map)"),
        TEXT_OPTION("graph", &graph_path, "FILE", "Add the times to this file, not to the map"),
        FLAG_OPTION("estimates", &export.options.with_estimates,
                    "Nav2: also write times that are only guessed from the map"),
        TEXT_OPTION("vehicle", &export.options.vehicle_type, "TYPE",
                    "Nav2: keep the edges open to this type. openTCS: write only its costs"),
        TEXT_OPTION("floor", &export.options.floor, "NAME", "Nav2: write only this floor"),
        G_OPTION_ENTRY_NULL,
    };
    int chosen = 0;
    if (!parse_arguments(invocation, OPTION_TABLES(tags.entries, entries), error) ||
        !parse_choice("--format", format, formats, G_N_ELEMENTS(formats), &chosen, error))
        return false;
    Enad__V1__Context *context = context_options_finish(&tags, error);
    if (!context || !fetch_learnt_times(&times, invocation->client, context, error))
        return false;
    g_autoptr(MapBuilder) file = NULL;
    if (graph_path && !(file = read_map_file(graph_path, &(MapOptions){0}, error)))
        return false;
    export.graph = file ? &file->map : times.map;
    const char *path = invocation->operands ? invocation->operands[0] : "-";
    export.format = format ? (Format)chosen : default_format(path, export.graph, file != NULL);
    return check_format(&export, file != NULL, error) &&
           write_export(invocation, path, &export, error);
}
