#include "client/maps/readers/map_file.h"

#include <string.h>

#include "client/formats/files/markup.h"
#include "client/maps/readers/readers.h"

enum {
    MAX_FILE_MIB = 256,
};

static const struct {
    const char *name;
    const char *root_member;
    void (*read)(MapBuilder *builder, Value *member, const MapOptions *options);
} FORMATS[] = {
    {NAV2_FORMAT, "features", read_nav2},
    {"lif", "layouts", read_lif},
    {"rmf", "levels", read_rmf},
    {"tmap2", "nodes", read_tmap2},
    {OPENTCS_FORMAT, "model", read_opentcs},
};

static bool has_yaml_root_member(const Text *text)
{
    g_autoptr(GRegex) member =
        g_regex_new("^ *([\"']?)(levels|nodes)\\1 *:(\\s|$)", G_REGEX_RAW, 0, NULL);
    for (Line line = {0}; text_next_line(text, &line);)
        if (g_regex_match_full(member, line.start, (gssize)line.size, 0, 0, NULL, NULL))
            return true;
    return false;
}

static void read_document(MapBuilder *builder, Document *document, const MapOptions *options)
{
    builder->problem = g_steal_pointer(&document->problem);
    /* The first version of tmap is a bare list of nodes. */
    if (!builder->problem && document->root && document->root->kind == VALUE_LIST) {
        builder->map.format = builder_keep(builder, "tmap");
        read_tmap2(builder, document->root, options);
        return;
    }
    for (size_t i = 0; !builder->problem && i < G_N_ELEMENTS(FORMATS); i++) {
        Value *member = find_member(&builder->problem, document->root, FORMATS[i].root_member);
        if (member) {
            builder->map.format = builder_keep(builder, FORMATS[i].name);
            FORMATS[i].read(builder, member, options);
            return;
        }
    }
    fail_at(&builder->problem, (FilePlace){1, 0},
            "not a known kind of map: it has no features (Nav2), layouts (LIF), levels (Open-RMF), "
            "nodes (tmap2) or model (openTCS)");
}

/* XML is left out: it declares its own encoding. */
static void check_encoding(MapBuilder *builder, const Text *text)
{
    for (Line line = {0}; !builder->problem && text_next_line(text, &line);) {
        const char *problem = line_problem(&line);
        if (problem)
            fail_at(&builder->problem, (FilePlace){(uint32_t)line.number, 0}, "%s", problem);
    }
}

static void read_text(MapBuilder *builder, const Text *text, const MapOptions *options)
{
    Line line = {0};
    text_next_line(text, &line);
    /* Past any byte order mark. */
    const char *start = line.start;
    size_t size = text->size - (size_t)(start - text->start);
    char first = line_first_byte(&(Line){.start = start, .size = size});
    if (first != '<')
        check_encoding(builder, text);
    if (builder->problem)
        return;

    g_autoptr(Document) document = document_new();
    if (first == '<') {
        parse_xml_document(document, start, size, text->converted ? "UTF-8" : NULL);
    } else if (first == '{' || first == '/') {
        /* The slash of a comment gets the message that fits. */
        parse_json_document(document, start, size);
    } else if (looks_like_yaml(text) || has_yaml_root_member(text)) {
        parse_yaml_document(document, start, size);
    } else {
        builder->map.format = builder_keep(builder, "csv");
        read_edge_list(builder, text, options);
        return;
    }
    read_document(builder, document, options);
    /* A converted model would no longer be in the encoding that it declares. */
    if ((first == '{' && g_str_equal(builder->map.format, NAV2_FORMAT)) ||
        (first == '<' && g_str_equal(builder->map.format, OPENTCS_FORMAT) && !text->converted))
        builder->map.source = (ProtobufCBinaryData){size, g_memdup2(start, size)};
}

/* Positions say nothing of the way between two floors. Nav2's frames need not be floors. */
static void time_lifts(MapBuilder *builder, double seconds)
{
    for (size_t i = 0; i < builder->map.n_edges; i++) {
        MapEdge *edge = builder->map.edges[i];
        if (edge->seconds == 0 && edge->length == 0 &&
            edge_changes_floor(builder->nodes_by_name, edge))
            edge->seconds = seconds;
    }
}

static bool build(MapBuilder *builder, const Text *text, const MapOptions *options, GError **error)
{
    if (text->size == 0)
        return FAIL(error, INVALID_ARGUMENT, "it is empty");
    read_text(builder, text, options);
    builder_finish(builder);
    if (!builder->problem && !g_str_equal(builder->map.format, NAV2_FORMAT))
        time_lifts(builder,
                   options->lift_seconds > 0 ? options->lift_seconds : DEFAULT_LIFT_SECONDS);
    if (builder->problem) {
        g_propagate_error(error, g_steal_pointer(&builder->problem));
        return false;
    }
    /* Such a map would stop every robot or, without nodes, lift every limit. */
    return builder->map.n_edges > 0 || FAIL(error, INVALID_ARGUMENT, "it has no edges");
}

MapBuilder *read_map_file(const char *path, const MapOptions *options, GError **error)
{
    g_autoptr(MapBuilder) builder = builder_new();
    Text *text = text_open_at_most(path, options->encoding, (size_t)MAX_FILE_MIB << 20, error);
    bool built = text && build(builder, text, options, error);
    g_clear_pointer(&text, text_free);
    if (built)
        return g_steal_pointer(&builder);
    g_prefix_error(error, "%s: ", g_str_equal(path, "-") ? "standard input" : path);
    return NULL;
}
