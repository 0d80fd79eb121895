/* enactl map load and enactl map clear. */
#include "client/cli/commands/commands.h"
#include "client/cli/commands/map.h"
#include "client/cli/options/log_options.h"
#include "client/cli/output/print.h"

enum {
    WARNINGS_SHOWN = 20,
    CHANGES_SHOWN = 10,
    /* Leaves room in the frame for the rest of the request. */
    MAX_MAP_BYTES = MAX_FRAME_BYTES - 4096,
};

MapBuilder *open_map_file(const char *path, const MapOptions *options, GError **error)
{
    MapBuilder *file = read_map_file(path, options, error);
    if (!file)
        return NULL;
    const GPtrArray *warnings = file->warnings;
    for (unsigned i = 0; i < MIN(warnings->len, WARNINGS_SHOWN); i++)
        complain("warning: %s: %s", path, (const char *)warnings->pdata[i]);
    if (warnings->len > WARNINGS_SHOWN)
        complain("and %s", phrase_count(warnings->len - WARNINGS_SHOWN, "more warning"));
    if (file->map.source.len && enad__v1__site_map__get_packed_size(&file->map) > MAX_MAP_BYTES) {
        complain("warning: %s is too large to store whole, so give it to map export as --graph",
                 path);
        file->map.source.len = 0;
    }
    return file;
}

static void print_rest(size_t shown, size_t count)
{
    if (count > shown)
        say("  and %zu more", count - shown);
}

static size_t print_node_changes(const char *heading, const Enad__V1__NodeChanges *changes)
{
    if (!changes || changes->count == 0)
        return 0;
    size_t shown = MIN(changes->n_nodes, CHANGES_SHOWN);
    say("%s: %u", heading, changes->count);
    say("  %s", phrase_names(changes->nodes, shown, ", "));
    print_rest(shown, changes->count);
    return changes->count;
}

static size_t print_edge_changes(const char *heading, const Enad__V1__EdgeChanges *changes)
{
    if (!changes || changes->count == 0)
        return 0;
    size_t shown = MIN(changes->n_edges, CHANGES_SHOWN);
    say("%s: %u", heading, changes->count);
    for (size_t i = 0; i < shown; i++)
        say("  %s", phrase_map_edge(changes->edges[i]));
    print_rest(shown, changes->count);
    return changes->count;
}

static void print_difference(const Enad__V1__LoadMapResponse *difference)
{
    size_t count = print_node_changes("Nodes added", difference->added_nodes);
    count += print_node_changes("Nodes removed", difference->removed_nodes);
    count += print_node_changes("Nodes changed", difference->changed_nodes);
    count += print_node_changes("Places with a new name, which keep their history and closures",
                                difference->renumbered_nodes);
    count += print_edge_changes("Edges added", difference->added_edges);
    count += print_edge_changes("Edges removed", difference->removed_edges);
    count += print_edge_changes("Edges changed", difference->changed_edges);
    if (count == 0)
        say("No node or edge differs.");
}

static bool replace_map(Invocation *invocation, Enad__V1__LoadMapRequest *request, GError **error)
{
    const SiteMap *map = request->map;
    g_autoptr(Response) response =
        call_daemon(invocation->client, REQUEST(LOAD_MAP, load_map, request), error);
    if (!response)
        return false;
    const Enad__V1__LoadMapResponse *difference = response->load_map;
    if (print_if_json(invocation, &difference->base))
        return true;
    if (map->n_nodes)
        print_map_summary(map);
    print_difference(difference);
    if (map->n_nodes) {
        say("Edges with history: %u", difference->edges_with_history);
        print_edge_changes("Remembered moves that are off this map, and will not be advised",
                           difference->off_map_actions);
    }
    say("%s", request->dry_run ? "Dry run: nothing was changed."
              : map->n_nodes   ? "Loaded."
                               : "There is no map now.");
    return true;
}

/* Each entry of `same` is OLD=NEW. The result borrows from both lists, and cuts the former's texts.
 */
static bool list_same_places(char **same, char **fresh, GPtrArray *places, GError **error)
{
    for (size_t i = 0; i < count_of(same) + count_of(fresh); i++) {
        Enad__V1__Renaming *place = g_new(Enad__V1__Renaming, 1);
        enad__v1__renaming__init(place);
        g_ptr_array_add(places, place);
        if (i >= count_of(same)) {
            place->new_name = fresh[i - count_of(same)];
            continue;
        }
        char *sign = strchr(same[i], '=');
        if (!sign || sign == same[i] || !sign[1])
            return USAGE_ERROR(error, "--same takes OLD=NEW, not '%s'", same[i]);
        *sign = '\0';
        place->node = same[i];
        place->new_name = sign + 1;
    }
    return true;
}

#define DRY_RUN_OPTION(target)                                                                     \
    FLAG_OPTION("dry-run", target, "Show the difference, and change nothing")

bool run_map_load(Invocation *invocation, GError **error)
{
    MapOptions options = {.lift_seconds = DEFAULT_LIFT_SECONDS};
    Enad__V1__LoadMapRequest request = ENAD__V1__LOAD_MAP_REQUEST__INIT;
    char **same = NULL;
    char **fresh = NULL;
    char **despite = NULL;
    /* An edge list is spelt like a log. */
    LogArguments spelling;
    log_arguments_init(&spelling);
    const GOptionEntry entries[] = {
        DRY_RUN_OPTION(&request.dry_run),
        LIST_OPTION("same", &same, "OLD=NEW", "The old map's node OLD is this map's NEW"),
        LIST_OPTION("new", &fresh, "NAME", "This node is a place that the old map lacks"),
        FLAG_OPTION("by-name", &request.match_by_name,
                    "Nodes of the same name are the same place, wherever they lie"),
        LIST_OPTION("despite", &despite, "INHIBITION",
                    "Load it even if this closure no longer closes what it did"),
        TEXT_OPTION("encoding", &options.encoding, "NAME", "The file's encoding (default: UTF-8)"),
        LIST_OPTION("column", &options.columns, "ROLE=NAME", "CSV: read this column"),
        LIST_OPTION("ignore-column", &options.ignored_columns, "NAME",
                    "CSV: pass over this column"),
        TEXT_OPTION("separator", &spelling.separator, "CHARACTER", "CSV: between cells, or tab"),
        TEXT_OPTION("decimal", &spelling.decimal, "MARK", "CSV: point or comma"),
        SECONDS_OPTION("lift-seconds", &options.lift_seconds,
                       "An edge between floors, until it is measured (default: 30)"),
        FLAG_OPTION("ignore-sizes", &options.ignore_sizes,
                    "openTCS: do not apply the points' bounding boxes"),
        G_OPTION_ENTRY_NULL,
    };
    if (!parse_arguments(invocation, OPTION_TABLES(entries), error) ||
        !log_arguments_finish(&spelling, error))
        return false;
    if (!(options.lift_seconds > 0 && options.lift_seconds <= MAX_STEP_SECONDS))
        return USAGE_ERROR(error, "--lift-seconds must be above 0, and at most %d",
                           MAX_STEP_SECONDS);
    options.separator = spelling.log.separator;
    options.decimal_mark = spelling.log.decimal_mark;
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
    if (!list_same_places(same, fresh, places, error))
        return false;
    request.same_places = (Enad__V1__Renaming **)places->pdata;
    request.n_same_places = places->len;
    g_autofree uint64_t *ids = g_new(uint64_t, count_of(despite));
    for (size_t i = 0; i < count_of(despite); i++)
        if (!parse_id("an inhibition", despite[i], &ids[i], error))
            return false;
    request.despite_inhibition_ids = ids;
    request.n_despite_inhibition_ids = count_of(despite);
    g_autoptr(MapBuilder) file = open_map_file(invocation->operands[0], &options, error);
    request.map = file ? &file->map : NULL;
    return file && replace_map(invocation, &request, error);
}

bool run_map_clear(Invocation *invocation, GError **error)
{
    Enad__V1__LoadMapRequest request = ENAD__V1__LOAD_MAP_REQUEST__INIT;
    const GOptionEntry entries[] = {DRY_RUN_OPTION(&request.dry_run), G_OPTION_ENTRY_NULL};
    SiteMap no_map = ENAD__V1__SITE_MAP__INIT;
    request.map = &no_map;
    return parse_arguments(invocation, OPTION_TABLES(entries), error) &&
           replace_map(invocation, &request, error);
}
