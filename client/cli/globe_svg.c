#include "client/cli/globe_svg.h"

#include <math.h>
#include <stdlib.h>

enum {
    RADIUS = 340,
    CENTRE_X = SVG_WIDTH / 2,
    CENTRE_Y = SVG_TOP + 24 + RADIUS,
    HEIGHT = CENTRE_Y + RADIUS + 70,
    MAX_LABELS = 150,
    MAX_LABEL_CHARACTERS = 24,
    LABEL_HEIGHT = 14,
    LABEL_COLUMN_WIDTH = 7,
};

/* Seen straight along z, nodes with little extent on that axis would crowd on the rim. */
#define TILT 0.45
#define ARC_STEP 0.08

/* x points right, y up and z toward the viewer. */
typedef struct {
    double x, y, z;
} Vector;

typedef struct {
    const Enad__V1__MapPoint *point;
    Vector at;
} Dot;

typedef struct {
    double x, y, width;
} Label;

static Vector tilted(double x, double y, double z)
{
    return (Vector){x, y * cos(TILT) + z * sin(TILT), z * cos(TILT) - y * sin(TILT)};
}

static double screen_x(Vector at)
{
    return CENTRE_X + RADIUS * at.x;
}

static double screen_y(Vector at)
{
    return CENTRE_Y - RADIUS * at.y;
}

/* From 0 at the back to 1 at the front. */
static double nearness(Vector at)
{
    return (at.z + 1) / 2;
}

/* Along the great circle, or straight where the two points define none. */
static void draw_arc(GString *svg, Vector from, Vector to)
{
    double cosine = from.x * to.x + from.y * to.y + from.z * to.z;
    double angle = acos(CLAMP(cosine, -1, 1));
    int steps = sin(angle) > 1e-3 ? (int)ceil(angle / ARC_STEP) : 1;
    g_autoptr(GString) path = g_string_new(NULL);
    for (int i = 1; i < steps; i++) {
        double ahead = sin(angle * i / steps) / sin(angle);
        double behind = sin(angle * (steps - i) / steps) / sin(angle);
        Vector at = {behind * from.x + ahead * to.x, behind * from.y + ahead * to.y, 0};
        g_string_append_printf(path, "%.1f %.1f ", screen_x(at), screen_y(at));
    }
    double near = (nearness(from) + nearness(to)) / 2;
    svg_add(svg, "<path d='M%.1f %.1fL%s%.1f %.1f' stroke-opacity='%.2f'/>", screen_x(from),
            screen_y(from), path->str, screen_x(to), screen_y(to), 0.15 + 0.6 * near * near);
}

static void draw_sphere(GString *svg)
{
    svg_add(svg, "<radialGradient id='shade' cx='0.38' cy='0.32' r='0.75'>"
                 "<stop stop-color='white'/><stop offset='1' stop-color='#e2e8f0'/>"
                 "</radialGradient>");
    svg_add(svg, "<circle cx='%d' cy='%d' r='%d' fill='url(#shade)' stroke='#cbd5e1'/>", CENTRE_X,
            CENTRE_Y, RADIUS);
    svg_add(svg, "<g fill='none' stroke='#b6c2d2' stroke-width='0.7' stroke-dasharray='1 4'>");
    for (int meridian = 0; meridian < 12; meridian++) {
        Vector equator = tilted(cos(meridian * G_PI / 6), sin(meridian * G_PI / 6), 0);
        Vector next = tilted(cos((meridian + 1) * G_PI / 6), sin((meridian + 1) * G_PI / 6), 0);
        draw_arc(svg, equator, tilted(0, 0, 1));
        draw_arc(svg, equator, next);
    }
    svg_add(svg, "</g>");
}

static void draw_links(GString *svg, const Enad__V1__GetCognitiveMapResponse *map, const Dot *dots)
{
    g_autoptr(GHashTable) drawn = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    svg_add(svg, "<g id='links' fill='none' stroke='#475569' stroke-width='%g'>",
            map->n_links > 4000 ? 0.4 : 1.1);
    for (size_t i = 0; i + 1 < map->n_links; i += 2) {
        uint32_t low = MIN(map->links[i], map->links[i + 1]);
        uint32_t high = MAX(map->links[i], map->links[i + 1]);
        uint64_t pair = (uint64_t)high * map->n_points + low;
        if (high < map->n_points && g_hash_table_add(drawn, g_memdup2(&pair, sizeof pair)))
            draw_arc(svg, dots[low].at, dots[high].at);
    }
    svg_add(svg, "</g>");
}

static int colour_channel(double coordinate)
{
    return (int)(135 + 105 * CLAMP(coordinate, -1, 1));
}

static void draw_dots(GString *svg, const Dot *dots, size_t count)
{
    double size = CLAMP(70 / sqrt((double)count + 1), 2, 8);
    svg_add(svg, "<g id='nodes' stroke='white'>");
    for (const Dot *dot = dots; dot < dots + count; dot++) {
        const Enad__V1__MapPoint *point = dot->point;
        double near = nearness(dot->at);
        svg_add(svg,
                "<circle cx='%.1f' cy='%.1f' r='%.1f' fill='#%02x%02x%02x' opacity='%.2f'>"
                "<title>%s</title></circle>",
                screen_x(dot->at), screen_y(dot->at), size * (0.6 + 0.5 * near),
                colour_channel(point->x), colour_channel(0.7 * point->y), colour_channel(point->z),
                0.5 + 0.5 * near, phrase_printable(point->node));
    }
    svg_add(svg, "</g>");
}

static const char *phrase_label(const char *name)
{
    const char *text = phrase_printable(name);
    if (g_utf8_strlen(text, -1) <= MAX_LABEL_CHARACTERS)
        return text;
    const char *end = g_utf8_offset_to_pointer(text, MAX_LABEL_CHARACTERS - 1);
    return phrase("%.*s…", (int)(end - text), text);
}

static bool has_room(const Label *label, const Label *placed, size_t count)
{
    for (const Label *other = placed; other < placed + count; other++)
        if (fabs(label->y - other->y) < LABEL_HEIGHT &&
            fabs(label->x - other->x) < (label->width + other->width) / 2 + 6)
            return false;
    return label->x > label->width / 2 && label->x + label->width / 2 < SVG_WIDTH;
}

/* Tries above the dot, below it, and to either side. */
static bool place_label(Vector at, Label *label, const Label *placed, size_t count)
{
    double aside = label->width / 2 + 12;
    const double offsets[][2] = {{0, -12}, {0, 21}, {aside, 4}, {-aside, 4}};
    for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
        label->x = screen_x(at) + offsets[i][0];
        label->y = screen_y(at) + offsets[i][1];
        if (has_room(label, placed, count))
            return true;
    }
    return false;
}

/* From the front, as far as there is room. Returns how many. */
static size_t draw_labels(GString *svg, const Dot *dots, size_t count)
{
    Label placed[MAX_LABELS];
    size_t labelled = 0;
    /* In a crowd, label an even sample. */
    size_t stride = count <= MAX_LABELS ? 1 : count / (MAX_LABELS / 3);
    svg_add(svg, "<g id='labels' text-anchor='middle'>");
    for (size_t i = 0; i < count && labelled < MAX_LABELS; i += stride) {
        const Dot *dot = &dots[count - 1 - i];
        const char *text = phrase_label(dot->point->node);
        Label label = {.width = (double)(LABEL_COLUMN_WIDTH * display_width(text))};
        if (!place_label(dot->at, &label, placed, labelled))
            continue;
        placed[labelled++] = label;
        svg_add(svg,
                "<text x='%.1f' y='%.1f' fill='%s' stroke='white' stroke-width='3'"
                " stroke-opacity='0.8' paint-order='stroke'>%s</text>",
                label.x, label.y, dot->at.z < 0 ? "#7c8aa0" : "#0f172a", text);
    }
    svg_add(svg, "</g>");
    return labelled;
}

static int compare_depths(const void *one, const void *other)
{
    double left = ((const Dot *)one)->at.z;
    double right = ((const Dot *)other)->at.z;
    return (left > right) - (left < right);
}

bool write_globe_svg(const Enad__V1__GetCognitiveMapResponse *map, const char *caption,
                     const char *path, GError **error)
{
    size_t count = map->n_points;
    g_autofree Dot *dots = g_new0(Dot, count + 1);
    for (size_t i = 0; i < count; i++) {
        const Enad__V1__MapPoint *point = map->points[i];
        dots[i] = (Dot){point, tilted(point->x, point->y, point->z)};
    }
    GString *svg = svg_begin(HEIGHT, "Cognitive map", caption);
    draw_sphere(svg);
    draw_links(svg, map, dots);
    qsort(dots, count, sizeof *dots, compare_depths);
    draw_dots(svg, dots, count);
    size_t labelled = draw_labels(svg, dots, count);
    svg_add(svg,
            "<text x='%d' y='%d' fill='#64748b'>Nodes that share episodes lie close, in like "
            "colours. Lines are moves. The far side is paler.%s</text>",
            SVG_MARGIN, HEIGHT - 20, labelled < count ? " Point at a node for its name." : "");
    return svg_finish(svg, path, error);
}
