/* Learnt times as the path properties that openTCS's EXPLICIT_PROPERTIES evaluator reads. They are
 * spliced into the model's text, so that every other byte of it stays. */
#include <math.h>
#include <string.h>

#include "client/maps/export/learnt_times.h"
#include "client/maps/readers/map_file.h"
#include "client/maps/readers/opentcs.h"

/* Costs are whole numbers, so seconds would be too coarse. */
#define COSTS_PER_SECOND 1000
/* A route's sum must fit in Java's long. */
#define MAX_COST 1e12

typedef struct {
    const SiteMap *graph;
    const EdgeEstimate **estimates;
    ExportCounts *counts;
    GPtrArray *groups;
    GError **problem;
    size_t next_edge;
    const char *text;
    /* How much of the text is written or passed over. */
    size_t done;
    GString *output;
} Export;

/* The properties of one path that are yet to be written: their names, and each name's cost. */
typedef struct {
    GPtrArray *names;
    GHashTable *costs;
} Properties;

static void copy_up_to(Export *export, size_t offset)
{
    g_string_append_len(export->output, export->text + export->done,
                        (gssize)(offset - export->done));
    export->done = offset;
}

/* The white space before this offset. */
static char *space_before(const Export *export, size_t offset)
{
    size_t start = offset;
    while (start > 0 && g_ascii_isspace(export->text[start - 1]))
        start--;
    return g_strndup(export->text + start, offset - start);
}

/* In ASCII, which fits whatever encoding the model declares. */
static void write_property(GString *output, const char *name, const char *cost)
{
    g_string_append(output, "<property name=\"");
    for (; *name; name = g_utf8_next_char(name)) {
        if (g_ascii_isprint(*name) && !strchr("<>&\"", *name))
            g_string_append_c(output, *name);
        else
            g_string_append_printf(output, "&#%u;", g_utf8_get_char(name));
    }
    g_string_append_printf(output, "\" value=\"%s\"/>", cost);
}

/* The kernel gives a path without a cost 1,000,000, so every edge needs one. */
static void add_costs(Export *export, const Value *path, const char *prefix, Properties *properties)
{
    if (export->next_edge == export->graph->n_edges) {
        fail_at(export->problem, path->place, "it has more paths than the map");
        return;
    }
    const EdgeEstimate *estimate = export->estimates[export->next_edge];
    const MapEdge *edge = export->graph->edges[export->next_edge++];
    if (edge->speed_limit == 0)
        return;
    double seconds = estimate && (estimate->measured || estimate->seconds > 0)
                         ? estimate->seconds
                         : edge->length / edge->speed_limit;
    export->counts->edges++;
    export->counts->timed += estimate && estimate->measured;
    for (unsigned i = 0; i < export->groups->len; i++) {
        char *name = g_strconcat(prefix, export->groups->pdata[i], NULL);
        g_ptr_array_add(properties->names, name);
        g_hash_table_insert(
            properties->costs, name,
            g_strdup_printf("%.0f", fmax(fmin(seconds * COSTS_PER_SECOND, MAX_COST), 1)));
    }
}

/* A cost that bars its group stays. */
static void replace_costs(Export *export, const Value *path, Properties *properties)
{
    const Value *property = NULL;
    FOR_EACH_ELEMENT (property, path, "property") {
        const char *name = find_text(export->problem, property, "name");
        const char *cost = g_hash_table_lookup(properties->costs, name);
        if (cost && !opentcs_cost_bars(property) &&
            !g_str_equal(cost, find_text(export->problem, property, "value"))) {
            copy_up_to(export, property->start);
            write_property(export->output, name, cost);
            export->done = property->end;
            export->counts->replaced_costs++;
        }
    }
    FOR_EACH_ELEMENT (property, path, "property")
        g_hash_table_remove(properties->costs, find_text(export->problem, property, "name"));
}

static void write_new_costs(Export *export, const Properties *properties, const char *before,
                            const char *after)
{
    for (unsigned i = 0; i < properties->names->len; i++) {
        const char *cost = g_hash_table_lookup(properties->costs, properties->names->pdata[i]);
        if (cost) {
            g_string_append(export->output, before);
            write_property(export->output, properties->names->pdata[i], cost);
            g_string_append(export->output, after);
        }
    }
}

/* The schema has a path's properties last, but for its layout. */
static void insert_costs(Export *export, const Value *path, const Properties *properties)
{
    const Value *layout = next_element(path, "pathLayout", &(unsigned){0});
    if (layout && layout->start >= export->done) {
        g_autofree char *indent = space_before(export, layout->start);
        copy_up_to(export, layout->start);
        write_new_costs(export, properties, "", indent);
        return;
    }
    bool has_end_tag = path->end_tag < path->end;
    g_autofree char *indent = space_before(export, has_end_tag ? path->end_tag : path->start);
    copy_up_to(export, has_end_tag ? path->end_tag : path->end - strlen("/>"));
    if (!has_end_tag)
        g_string_append_printf(export->output, ">%s", indent);
    write_new_costs(export, properties, "    ", indent);
    if (!has_end_tag) {
        g_string_append(export->output, "</path>");
        export->done = path->end;
    }
}

static void write_path(Export *export, const Value *path)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) costs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    Properties properties = {names, costs};
    add_costs(export, path, FORWARD_COST, &properties);
    if (opentcs_reverse_speed(export->problem, path) != 0)
        add_costs(export, path, REVERSE_COST, &properties);
    replace_costs(export, path, &properties);
    if (g_hash_table_size(costs))
        insert_costs(export, path, &properties);
}

static bool choose_groups(GPtrArray *groups, const char *vehicle_type, GError **error)
{
    if (groups->len == 0)
        g_ptr_array_add(groups, "");
    g_autoptr(GString) types = g_string_new(NULL);
    for (unsigned i = groups->len; vehicle_type && i-- > 0;) {
        const char *type = opentcs_vehicle_type(groups->pdata[i]);
        g_string_append_printf(types, "%s%s", types->len ? ", " : "", type);
        if (!g_str_equal(type, vehicle_type))
            g_ptr_array_remove_index(groups, i);
    }
    return groups->len > 0 ||
           FAIL(error, INVALID_ARGUMENT, "the model has no routing group '%s', only: %s",
                vehicle_type, types->str);
}

bool write_times_opentcs(const LearntTimes *times, const SiteMap *graph,
                         const ExportOptions *options, FILE *file, ExportCounts *counts,
                         GError **error)
{
    if (!g_str_equal(graph->format, OPENTCS_FORMAT) || graph->source.len == 0)
        return FAIL(error, NOT_FOUND,
                    "there is no openTCS model to write into: give yours as --graph FILE");
    g_autoptr(Document) document = document_new();
    GError **problem = &document->problem;
    const char *text = (const char *)graph->source.data;
    /* Text in UTF-16 has these, and ASCII could not be spliced into it. */
    if (memchr(text, '\0', graph->source.len))
        return FAIL(error, INVALID_ARGUMENT, "the model is not in UTF-8: save it as that");
    parse_xml_document(document, text, graph->source.len, NULL);
    const Value *model = *problem ? NULL : need_member(problem, document->root, "model");
    g_autoptr(GPtrArray) groups = opentcs_groups(problem, model);
    if (!choose_groups(groups, options->vehicle_type, error))
        return false;

    g_autofree const EdgeEstimate **estimates = match_estimates(times, graph);
    g_autoptr(GString) output = g_string_new(NULL);
    Export export = {graph, estimates, counts, groups, problem, .text = text, .output = output};
    const Value *path = NULL;
    FOR_EACH_ELEMENT (path, model, "path")
        write_path(&export, path);
    if (*problem || export.next_edge != graph->n_edges)
        return FAIL(error, INVALID_ARGUMENT,
                    "the openTCS model stored with the map does not match it: load the map again");
    copy_up_to(&export, graph->source.len);
    fwrite(output->str, 1, output->len, file);
    return true;
}
