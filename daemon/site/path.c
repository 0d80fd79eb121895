#include "daemon/site/path.h"

enum {
    /* A corner that is still not clear at 2^-8 of the room stays sharp. */
    MAX_HALVINGS = 8,
    MAX_CURVE_POINTS = 64,
};

/* Between neighbouring chords of a curve, on average. */
static const double TURN_PER_CHORD = 5 * G_PI / 180;

static double turn_at(struct point before, struct point corner, struct point after)
{
    double heading = atan2(corner.y - before.y, corner.x - before.x);
    return fabs(remainder(atan2(after.y - corner.y, after.x - corner.x) - heading, 2 * G_PI));
}

/* Appends a quadratic Bezier curve that begins and ends `reach` from the corner, if it is clear. */
static bool try_curve(struct free_space space, const struct point *corner, double reach,
                      GArray *path)
{
    struct point first =
        point_between(*corner, corner[-1], reach / point_distance(*corner, corner[-1]));
    struct point last =
        point_between(*corner, corner[1], reach / point_distance(*corner, corner[1]));
    int chords = (int)CLAMP(ceil(turn_at(corner[-1], *corner, corner[1]) / TURN_PER_CHORD), 1,
                            MAX_CURVE_POINTS - 1);
    struct point curve[MAX_CURVE_POINTS] = {first};
    for (int i = 1; i <= chords; i++) {
        double share = (double)i / chords;
        curve[i] = point_between(point_between(first, *corner, share),
                                 point_between(*corner, last, share), share);
        if (!path_line_is_clear(space, curve[i - 1], curve[i], false))
            return false;
    }
    bool joins = point_distance(first, path_at(path, path->len - 1)) < 1e-9;
    g_array_append_vals(path, curve + joins, (guint)(chords + 1 - joins));
    return true;
}

static void round_corner(struct free_space space, const struct point *corner, GArray *path)
{
    double room = MIN(point_distance(corner[-1], *corner), point_distance(*corner, corner[1])) / 2;
    for (int halvings = 0; halvings < MAX_HALVINGS && room > 0; halvings++)
        if (try_curve(space, corner, ldexp(room, -halvings), path))
            return;
    g_array_append_vals(path, corner, 1);
}

GArray *path_smooth(struct free_space space, const GArray *corners)
{
    const struct point *points = (const struct point *)corners->data;
    GArray *path = g_array_append_vals(path_new(), points, 1);
    for (uint32_t i = 1; i + 1 < corners->len; i++)
        round_corner(space, &points[i], path);
    return g_array_append_vals(path, &points[corners->len - 1], 1);
}
