/* Learnt times as metadata that Nav2's TimeScorer reads. */
#include <math.h>
#include <string.h>

#include "client/formats/files/json_writer.h"
#include "client/maps/export/learnt_times.h"
#include "client/maps/readers/map_file.h"
#include "client/maps/readers/readers.h"

#define TIME_KEY "abs_time_taken"
/* TimeScorer takes 0 for unset. */
#define LEAST_SECONDS 0.001

typedef struct {
    const SiteMap *graph;
    const EdgeEstimate **estimates;
    const ExportOptions *options;
    ExportCounts *counts;
    yajl_gen json;
} Export;

/* Always with a point: Nav2 keeps 5 as an integer, and throws when a scorer asks for a float. */
static char *format_float(double value)
{
    return g_strdup_printf("%.3f", value);
}

/* Counts the edge. Returns NULL if it gets no time. */
static char *time_of_edge(Export *export, size_t index)
{
    const EdgeEstimate *estimate = export->estimates[index];
    export->counts->edges++;
    if (!estimate ||
        !(estimate->measured || (export->options->with_estimates && estimate->seconds > 0)))
        return NULL;
    export->counts->timed++;
    return format_float(fmax(estimate->seconds, LEAST_SECONDS));
}

static void add_time(Export *export, Document *document, const Value *feature, size_t index)
{
    GError **problem = &document->problem;
    g_autofree char *seconds = time_of_edge(export, index);
    Value *properties = need_member(problem, feature, "properties");
    Value *metadata = as_object(problem, find_member(problem, properties, "metadata"), "metadata");
    if (!seconds || *problem)
        return;
    if (!metadata)
        metadata = document_set(document, properties, "metadata", VALUE_OBJECT, "");
    document_set(document, metadata, TIME_KEY, VALUE_LITERAL, seconds);
    export->counts->fixed_cost +=
        g_str_equal(find_text(problem, properties, "overridable"), "false");
}

static bool write_source(Export *export, GError **error)
{
    if (export->options->floor)
        return FAIL(error, INVALID_ARGUMENT,
                    "--floor is for a new graph, and a Nav2 file is written whole");
    /* A new graph in its place would lose the user's edge IDs, operations and metadata. */
    if (export->graph->source.len == 0)
        return FAIL(error, NOT_FOUND,
                    "the map's Nav2 file was not stored: give it as --graph FILE");
    g_autoptr(Document) document = document_new();
    GError **problem = &document->problem;
    parse_json_document(document, (char *)export->graph->source.data, export->graph->source.len);
    const Value *features = need_list(problem, document->root, "features");
    size_t edges = 0;
    for (unsigned i = 0; !*problem && i < item_count(features); i++)
        if (is_nav2_edge(problem, item_at(features, i)) && edges++ < export->graph->n_edges)
            add_time(export, document, item_at(features, i), edges - 1);
    if (*problem || edges != export->graph->n_edges)
        return FAIL(error, INVALID_ARGUMENT,
                    "the Nav2 file stored with the map does not match it: load the map again");
    write_json_value(export->json, document->root);
    return true;
}

static void put_text(yajl_gen json, const char *key, const char *text)
{
    json_string(json, key);
    json_string(json, text);
}

static void put_number(yajl_gen json, const char *key, const char *digits)
{
    json_string(json, key);
    yajl_gen_number(json, digits, strlen(digits));
}

static void open_object(yajl_gen json, const char *key)
{
    json_string(json, key);
    yajl_gen_map_open(json);
}

static void open_feature(yajl_gen json, const char *id)
{
    yajl_gen_map_open(json);
    put_text(json, "type", "Feature");
    open_object(json, "properties");
    put_number(json, "id", id);
}

static void write_point(yajl_gen json, const MapNode *node)
{
    yajl_gen_array_open(json);
    json_double(json, node->position->x);
    json_double(json, node->position->y);
    yajl_gen_array_close(json);
}

/* Closes the metadata and the properties too. `end` is NULL for a point. */
static void close_feature(yajl_gen json, const MapNode *start, const MapNode *end)
{
    yajl_gen_map_close(json);
    yajl_gen_map_close(json);
    open_object(json, "geometry");
    put_text(json, "type", end ? "MultiLineString" : "Point");
    json_string(json, "coordinates");
    for (int depth = 0; end && depth < 2; depth++)
        yajl_gen_array_open(json);
    write_point(json, start);
    if (end)
        write_point(json, end);
    for (int depth = 0; end && depth < 2; depth++)
        yajl_gen_array_close(json);
    yajl_gen_map_close(json);
    yajl_gen_map_close(json);
}

/* Nav2's IDs are numbers. A name that is one is kept; other nodes, and edges, get the next free. */
typedef struct {
    GHashTable *nodes;
    GHashTable *id_of_node;
    unsigned next;
} Numbering;

static char *next_free_id(Numbering *numbering)
{
    for (;;) {
        char *id = g_strdup_printf("%u", numbering->next++);
        if (!g_hash_table_contains(numbering->nodes, id))
            return id;
        g_free(id);
    }
}

static void write_node(yajl_gen json, Numbering *numbering, const MapNode *node)
{
    bool is_number = g_ascii_string_to_unsigned(node->name, 10, 0, UINT16_MAX, NULL, NULL) &&
                     (node->name[0] != '0' || !node->name[1]);
    char *id = is_number ? g_strdup(node->name) : next_free_id(numbering);
    g_hash_table_insert(numbering->id_of_node, node->name, id);
    open_feature(json, id);
    put_text(json, "frame", "map");
    open_object(json, "metadata");
    put_text(json, "name", node->name);
    if (*node->floor)
        put_text(json, "floor", node->floor);
    close_feature(json, node, NULL);
}

static void write_edge(Export *export, Numbering *numbering, size_t index)
{
    yajl_gen json = export->json;
    const MapEdge *edge = export->graph->edges[index];
    g_autofree char *id = next_free_id(numbering);
    g_autofree char *seconds = time_of_edge(export, index);
    /* Without its assumed time, a lift would cost Nav2 nothing. */
    if (!seconds && edge->seconds > 0)
        seconds = format_float(fmax(edge->seconds, LEAST_SECONDS));
    if (!seconds && edge_changes_floor(numbering->nodes, edge)) {
        const EdgeEstimate *estimate = export->estimates[index];
        bool has_estimate = edge->length > 0 && estimate && estimate->seconds > 0;
        seconds = format_float(has_estimate ? estimate->seconds : DEFAULT_LIFT_SECONDS);
    }
    g_autofree char *speed = edge->speed_limit > 0 ? format_float(edge->speed_limit) : NULL;
    open_feature(json, id);
    put_number(json, "startid", g_hash_table_lookup(numbering->id_of_node, edge->from_node));
    put_number(json, "endid", g_hash_table_lookup(numbering->id_of_node, edge->to_node));
    open_object(json, "metadata");
    put_text(json, "name", edge_action(edge));
    if (speed)
        put_number(json, "abs_speed_limit", speed);
    if (seconds)
        put_number(json, TIME_KEY, seconds);
    close_feature(json, g_hash_table_lookup(numbering->nodes, edge->from_node),
                  g_hash_table_lookup(numbering->nodes, edge->to_node));
}

static bool is_on_floor(const Export *export, const MapNode *node)
{
    return !export->options->floor || g_str_equal(export->options->floor, node->floor);
}

static bool check_nodes(Export *export, GError **error)
{
    g_autoptr(GHashTable) floors = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < export->graph->n_nodes; i++) {
        const MapNode *node = export->graph->nodes[i];
        if (!is_on_floor(export, node))
            continue;
        if (!node->position)
            return FAIL(error, INVALID_ARGUMENT,
                        "Nav2 needs positions, and '%s' has none: give --graph FILE, or export CSV",
                        node->name);
        g_hash_table_add(floors, node->floor);
    }
    export->counts->floors = g_hash_table_size(floors);
    return export->counts->floors > 0 || !export->options->floor ||
           FAIL(error, INVALID_ARGUMENT, "the map has no floor '%s': map show lists them",
                export->options->floor);
}

static bool write_new_graph(Export *export, GError **error)
{
    const SiteMap *graph = export->graph;
    if (!check_nodes(export, error))
        return false;
    g_autoptr(GHashTable) nodes = index_map_nodes(graph);
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    Numbering numbering = {nodes, ids, 0};
    const char *vehicle_type = export->options->vehicle_type;
    yajl_gen_map_open(export->json);
    put_text(export->json, "type", "FeatureCollection");
    json_string(export->json, "features");
    yajl_gen_array_open(export->json);
    for (size_t i = 0; i < graph->n_nodes; i++)
        if (is_on_floor(export, graph->nodes[i]))
            write_node(export->json, &numbering, graph->nodes[i]);
    for (size_t i = 0; i < graph->n_edges; i++) {
        if (!g_hash_table_contains(ids, graph->edges[i]->from_node) ||
            !g_hash_table_contains(ids, graph->edges[i]->to_node))
            continue;
        if (edge_is_open(nodes, graph->edges[i], vehicle_type ? vehicle_type : ""))
            write_edge(export, &numbering, i);
        else
            export->counts->left_out++;
    }
    yajl_gen_array_close(export->json);
    yajl_gen_map_close(export->json);
    if (export->counts->edges + export->counts->left_out == 0)
        return FAIL(error, INVALID_ARGUMENT, "no edge lies on this floor");
    return export->counts->edges > 0 ||
           FAIL(error, INVALID_ARGUMENT,
                "every edge is closed to this vehicle: give --vehicle TYPE");
}

bool write_times_nav2(const LearntTimes *times, const SiteMap *graph, const ExportOptions *options,
                      FILE *file, ExportCounts *counts, GError **error)
{
    g_autofree const EdgeEstimate **estimates = match_estimates(times, graph);
    Export export = {graph, estimates, options, counts, yajl_gen_alloc(NULL)};
    yajl_gen_config(export.json, yajl_gen_beautify, 1);
    bool is_nav2 = g_str_equal(graph->format, NAV2_FORMAT);
    bool written = is_nav2 ? write_source(&export, error) : write_new_graph(&export, error);
    if (written)
        json_write_line(export.json, file);
    yajl_gen_free(export.json);
    return written;
}
