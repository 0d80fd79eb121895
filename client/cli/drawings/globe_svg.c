#include "client/cli/drawings/globe_svg.h"

#include <math.h>

#include "client/cli/drawings/projection.h"

enum {
    RADIUS = 400,
    CENTRE_X = SVG_WIDTH / 2,
    CENTRE_Y = SVG_TOP + RADIUS,
    HEIGHT = CENTRE_Y + RADIUS + 56,
    MAX_LABELS = 150,
    MAX_LABEL_CHARACTERS = 24,
    LABEL_HEIGHT = 14,
    LABEL_COLUMN_WIDTH = 7,
};

#define ARC_STEP 0.05
#define RING_ANGLE (G_PI / 6)

/* The middle of the bottom edge, and the width. */
typedef struct {
    double x, y, width;
} Box;

typedef struct {
    GString *svg;
    const Enad__V1__GetCognitiveMapResponse *map;
    Projection projection;
    double dot_radius;
    /* Of Box: where no label may go. */
    GArray *taken;
} Globe;

static Spot on_screen(const Globe *globe, Vector at)
{
    Spot spot = project(&globe->projection, at);
    return (Spot){CENTRE_X + RADIUS * spot.x, CENTRE_Y - RADIUS * spot.y};
}

static void draw_ground(const Globe *globe)
{
    GString *svg = globe->svg;
    svg_add(svg, "<radialGradient id='shade'><stop offset='0.4' stop-color='white'/>"
                 "<stop offset='1' stop-color='#e8edf4'/></radialGradient>");
    svg_add(svg, "<clipPath id='disc'><circle cx='%d' cy='%d' r='%d'/></clipPath>", CENTRE_X,
            CENTRE_Y, RADIUS);
    svg_add(svg, "<circle cx='%d' cy='%d' r='%d' fill='url(#shade)' stroke='#cbd5e1'/>", CENTRE_X,
            CENTRE_Y, RADIUS);
    svg_add(svg, "<g fill='none' stroke='#cbd5e1' stroke-dasharray='1 5'>");
    for (int ring = 1; ring * RING_ANGLE < globe->projection.horizon; ring++)
        svg_add(svg, "<circle cx='%d' cy='%d' r='%.1f'/>", CENTRE_X, CENTRE_Y,
                RADIUS * ring * RING_ANGLE / globe->projection.horizon);
    svg_add(svg, "</g>");
}

static void draw_arc(const Globe *globe, Vector from, Vector to)
{
    int steps = 1 + (int)(angle_between(from, to) / ARC_STEP);
    g_autoptr(GString) path = g_string_new(NULL);
    Spot last = {0};
    for (int i = 0; i <= steps; i++) {
        Spot spot = on_screen(globe, along_arc(from, to, (double)i / steps));
        /* An arc through the cut leaves at the rim, and comes back opposite. */
        bool is_joined = i > 0 && hypot(spot.x - last.x, spot.y - last.y) < RADIUS / 2.0;
        g_string_append_printf(path, "%c%.1f %.1f", is_joined ? 'L' : 'M', spot.x, spot.y);
        last = spot;
    }
    svg_add(globe->svg, "<path d='%s'/>", path->str);
}

static void draw_links(const Globe *globe)
{
    const Enad__V1__GetCognitiveMapResponse *map = globe->map;
    g_autoptr(GHashTable) drawn = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    svg_add(globe->svg,
            "<g id='links' clip-path='url(#disc)' fill='none' stroke='#64748b'"
            " stroke-opacity='0.5' stroke-width='%.1f'>",
            globe->dot_radius / 6);
    for (size_t i = 0; i + 1 < map->n_links; i += 2) {
        uint32_t low = MIN(map->links[i], map->links[i + 1]);
        uint32_t high = MAX(map->links[i], map->links[i + 1]);
        uint64_t pair = (uint64_t)high * map->n_points + low;
        if (high < map->n_points && g_hash_table_add(drawn, g_memdup2(&pair, sizeof pair)))
            draw_arc(globe, position_of(map->points[low]), position_of(map->points[high]));
    }
    svg_add(globe->svg, "</g>");
}

static int colour_channel(double coordinate)
{
    return (int)(135 + 105 * CLAMP(coordinate, -1, 1));
}

static void draw_dots(const Globe *globe)
{
    svg_add(globe->svg, "<g id='nodes' stroke='white' stroke-width='%.1f'>", globe->dot_radius / 6);
    for (size_t i = 0; i < globe->map->n_points; i++) {
        const Enad__V1__MapPoint *point = globe->map->points[i];
        Spot spot = on_screen(globe, position_of(point));
        svg_add(globe->svg,
                "<circle cx='%.1f' cy='%.1f' r='%.1f' fill='#%02x%02x%02x'>"
                "<title>%s</title></circle>",
                spot.x, spot.y, globe->dot_radius, colour_channel(point->x),
                colour_channel(0.7 * point->y), colour_channel(point->z),
                phrase_printable(point->node));
        /* In a crowd, labels have to cover some dots. */
        Box box = {spot.x, spot.y + 4, globe->dot_radius};
        if (globe->map->n_points <= MAX_LABELS)
            g_array_append_val(globe->taken, box);
    }
    svg_add(globe->svg, "</g>");
}

static const char *phrase_label(const char *name)
{
    const char *text = phrase_printable(name);
    if (g_utf8_strlen(text, -1) <= MAX_LABEL_CHARACTERS)
        return text;
    const char *end = g_utf8_offset_to_pointer(text, MAX_LABEL_CHARACTERS - 1);
    return phrase("%.*s…", (int)(end - text), text);
}

static bool has_room(const Globe *globe, Box label)
{
    for (unsigned i = 0; i < globe->taken->len; i++) {
        Box other = g_array_index(globe->taken, Box, i);
        if (fabs(label.y - other.y) < LABEL_HEIGHT &&
            fabs(label.x - other.x) < (label.width + other.width) / 2 + 3)
            return false;
    }
    return label.x > label.width / 2 && label.x + label.width / 2 < SVG_WIDTH;
}

/* Above the dot, below it or to either side, if there is room. */
static bool draw_label(const Globe *globe, const Enad__V1__MapPoint *point)
{
    const char *text = phrase_label(point->node);
    Spot spot = on_screen(globe, position_of(point));
    double width = (double)(LABEL_COLUMN_WIDTH * display_width(text));
    double gap = globe->dot_radius + 4;
    double aside = width / 2 + gap;
    const Spot offsets[] = {{0, -gap}, {0, gap + 9}, {aside, 4}, {-aside, 4}};
    for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
        Box label = {spot.x + offsets[i].x, spot.y + offsets[i].y, width};
        if (has_room(globe, label)) {
            g_array_append_val(globe->taken, label);
            svg_add(globe->svg, "<text x='%.1f' y='%.1f'>%s</text>", label.x, label.y, text);
            return true;
        }
    }
    return false;
}

/* In a crowd, labels an even sample. Returns whether every node got one. */
static bool draw_labels(const Globe *globe)
{
    size_t count = globe->map->n_points;
    size_t stride = count <= MAX_LABELS ? 1 : count / (MAX_LABELS / 3);
    size_t labelled = 0;
    svg_add(globe->svg, "<g id='labels' text-anchor='middle' stroke='white' stroke-width='3'"
                        " stroke-opacity='0.8' paint-order='stroke'>");
    for (size_t i = 0; i < count; i += stride)
        labelled += draw_label(globe, globe->map->points[i]);
    svg_add(globe->svg, "</g>");
    return labelled == count;
}

bool write_globe_svg(const Enad__V1__GetCognitiveMapResponse *map, const char *caption,
                     const char *path, GError **error)
{
    g_autoptr(GArray) taken = g_array_new(false, false, sizeof(Box));
    Globe globe = {
        .svg = svg_begin(HEIGHT, "Cognitive map", caption),
        .map = map,
        .projection = projection_for(map),
        .dot_radius = CLAMP(90 / sqrt((double)map->n_points + 1), 2, 7),
        .taken = taken,
    };
    draw_ground(&globe);
    draw_links(&globe);
    draw_dots(&globe);
    bool is_complete = draw_labels(&globe);
    svg_add(globe.svg,
            "<text x='%d' y='%d' fill='#64748b'>The sphere unrolled, with a ring every 30°. Nodes "
            "that share episodes lie close. Lines are moves.%s</text>",
            SVG_MARGIN, HEIGHT - 20, is_complete ? "" : " Point at a node for its name.");
    return svg_finish(globe.svg, path, error);
}
