#include "client/cli/drawings/arena_svg.h"

#include <math.h>

#include "client/cli/output/inhibitions.h"
#include "client/cli/output/places.h"

#define PATH_COLOUR "#2563eb"

typedef struct {
    GString *svg;
    const Enad__V1__Region *bounds;
    double pixels_per_metre;
} View;

static double screen_x(const View *view, double x)
{
    return SVG_MARGIN + (x - view->bounds->min_x) * view->pixels_per_metre;
}

static double screen_y(const View *view, double y)
{
    return SVG_TOP + (view->bounds->max_y - y) * view->pixels_per_metre;
}

/* Only the part within the bounds. */
static void draw_region(const View *view, const Enad__V1__Region *region, const char *fill,
                        const char *stroke, const char *tooltip)
{
    double left = screen_x(view, MAX(region->min_x, view->bounds->min_x));
    double right = screen_x(view, MIN(region->max_x, view->bounds->max_x));
    double top = screen_y(view, MIN(region->max_y, view->bounds->max_y));
    double bottom = screen_y(view, MAX(region->min_y, view->bounds->min_y));
    if (left <= right && top <= bottom)
        svg_add(view->svg,
                "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s' fill-opacity='0.5'"
                " stroke='%s' stroke-width='1.5'><title>%s</title></rect>",
                left, top, right - left, bottom - top, fill, stroke, phrase_printable(tooltip));
}

static void draw_ground(const View *view, const Enad__V1__Arena *arena)
{
    draw_region(view, arena->bounds, "#f1f5f9", "#334155", phrase_region(arena->bounds));
    svg_add(view->svg, "<g fill='#b6c2d2'>");
    for (size_t i = 0; i < arena->n_waypoints; i++)
        svg_add(view->svg, "<circle cx='%.1f' cy='%.1f' r='1.6'/>",
                screen_x(view, arena->waypoints[i]->x), screen_y(view, arena->waypoints[i]->y));
    svg_add(view->svg, "</g><g id='walls' stroke='#334155' stroke-width='5'>");
    for (size_t i = 0; i < arena->n_walls; i++) {
        const Enad__V1__Wall *wall = arena->walls[i];
        svg_add(view->svg, "<line x1='%.1f' y1='%.1f' x2='%.1f' y2='%.1f'/>",
                screen_x(view, wall->x0), screen_y(view, wall->y0), screen_x(view, wall->x1),
                screen_y(view, wall->y1));
    }
    svg_add(view->svg, "</g>");
}

static void draw_closures(const View *view, const ArenaScene *scene)
{
    for (size_t i = 0; i < scene->inhibition_count; i++) {
        const Enad__V1__Inhibition *one = scene->inhibitions[i];
        if (one->region)
            draw_region(view, one->region, "#fca5a5", "#dc2626",
                        phrase("Inhibition %s %s %s", phrase_id(one->id), phrase_scope(one->scope),
                               one->reason));
    }
    for (size_t i = 0; scene->request && i < scene->request->n_avoid_regions; i++)
        draw_region(view, scene->request->avoid_regions[i], "#fcd34d", "#d97706",
                    "Avoided by the request");
}

static void draw_marker(const View *view, const Enad__V1__Pose *pose, const char *fill,
                        const char *label)
{
    double x = screen_x(view, pose->x);
    double y = screen_y(view, pose->y);
    svg_add(view->svg,
            "<circle cx='%.1f' cy='%.1f' r='7' fill='%s' stroke='" PATH_COLOUR
            "' stroke-width='3'/>",
            x, y, fill);
    svg_add(view->svg, "<text x='%.1f' y='%.1f' text-anchor='middle' font-weight='bold'>%s</text>",
            x, y + 24, label);
}

static void draw_way(const View *view, const ArenaScene *scene)
{
    const Enad__V1__PlanStepResponse *answer = scene->answer;
    Enad__V1__Pose *first_move[] = {scene->request->pose, answer->next_pose};
    Enad__V1__Pose *const *poses = answer->n_path ? answer->path : first_move;
    size_t count = answer->n_path ? answer->n_path : 1 + (answer->next_pose != NULL);
    g_autoptr(GString) points = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(points, "%s%.1f,%.1f", i ? " " : "", screen_x(view, poses[i]->x),
                               screen_y(view, poses[i]->y));
    svg_add(view->svg,
            "<polyline id='way' points='%s' fill='none' stroke='" PATH_COLOUR
            "' stroke-width='3'/>",
            points->str);
    draw_marker(view, scene->request->pose, "white", "start");
    draw_marker(view, scene->request->goal_pose, PATH_COLOUR, "goal");
}

static void draw_scale(const View *view, double y)
{
    double metres = pow(10, floor(log10(SVG_WIDTH / 3.0 / view->pixels_per_metre)));
    double length = metres * view->pixels_per_metre;
    svg_add(view->svg, "<path d='M%d %.1fv5h%.1fv-5' fill='none' stroke='#64748b'/>", SVG_MARGIN, y,
            length);
    svg_add(view->svg, "<text x='%.1f' y='%.1f' fill='#64748b'>%g m</text>",
            SVG_MARGIN + length + 8, y + 7, metres);
}

static const char *phrase_title(const ArenaScene *scene)
{
    if (!scene->request)
        return "The arena";
    return phrase("%s from %s to %s",
                  scene->answer->status == ENAD__V1__STATUS__STATUS_NO_ROUTE ? "No route"
                                                                             : "The way",
                  phrase_start(scene->request), phrase_goals(scene->request));
}

bool write_arena_svg(const ArenaScene *scene, const char *path, GError **error)
{
    const Enad__V1__Region *bounds = scene->arena->bounds;
    double width = bounds->max_x - bounds->min_x;
    double height = bounds->max_y - bounds->min_y;
    View view = {.bounds = bounds,
                 .pixels_per_metre = (SVG_WIDTH - 2 * SVG_MARGIN) / MAX(width, height)};
    double bottom = screen_y(&view, bounds->min_y);
    view.svg = svg_begin(bottom + 1.5 * SVG_MARGIN, phrase_title(scene),
                         phrase("%g by %g m. Dots are waypoints. Red regions are inhibited, and "
                                "amber ones avoided.",
                                width, height));
    draw_ground(&view, scene->arena);
    draw_closures(&view, scene);
    if (scene->request)
        draw_way(&view, scene);
    draw_scale(&view, bottom + SVG_MARGIN / 2.0);
    return svg_finish(view.svg, path, error);
}
