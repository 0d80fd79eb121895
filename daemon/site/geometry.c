#include "daemon/site/geometry.h"

#include <glib.h>

/* In metres. Lets a line run along the edge of the clearance, and gives a bare wall a body. */
static const double HAIR = 1e-9;

struct obstacle obstacle_of_wall(const Enad__V1__Wall *wall)
{
    struct point a = {wall->x0, wall->y0};
    struct point b = {wall->x1, wall->y1};
    double length = point_distance(a, b);
    struct point axis = {1, 0};
    if (length > 0)
        axis = (struct point){(b.x - a.x) / length, (b.y - a.y) / length};
    return (struct obstacle){point_between(a, b, 0.5), axis, length / 2, 0};
}

struct obstacle obstacle_of_region(const Enad__V1__Region *region)
{
    struct point low = {region->min_x, region->min_y};
    struct point high = {region->max_x, region->max_y};
    return (struct obstacle){
        point_between(low, high, 0.5), {1, 0}, (high.x - low.x) / 2, (high.y - low.y) / 2};
}

static struct point in_frame(const struct obstacle *obstacle, struct point point)
{
    double x = point.x - obstacle->centre.x;
    double y = point.y - obstacle->centre.y;
    return (struct point){x * obstacle->axis.x + y * obstacle->axis.y,
                          y * obstacle->axis.x - x * obstacle->axis.y};
}

static double gap_in_frame(const struct obstacle *obstacle, struct point point)
{
    return MAX(fabs(point.x) - obstacle->half_length, fabs(point.y) - obstacle->half_width);
}

double obstacle_gap(const struct obstacle *obstacle, struct point point)
{
    return gap_in_frame(obstacle, in_frame(obstacle, point));
}

/* Narrows the part of the line that lies within `half` of the centre along one axis. */
static bool clip(double from, double to, double half, double *enter, double *leave)
{
    if (MIN(from, to) >= half || MAX(from, to) <= -half)
        return false;
    if (from != to) {
        double first = (-half - from) / (to - from);
        double second = (half - from) / (to - from);
        *enter = MAX(*enter, MIN(first, second));
        *leave = MIN(*leave, MAX(first, second));
    }
    return *enter <= *leave;
}

bool line_is_clear(struct obstacles obstacles, double clearance, struct point from, struct point to,
                   bool ends_at_goal)
{
    for (const struct obstacle *box = obstacles.at; box < obstacles.at + obstacles.count; box++) {
        struct point a = in_frame(box, from);
        struct point b = in_frame(box, to);
        double margin = MIN(clearance, gap_in_frame(box, a));
        if (box->half_width > 0 && gap_in_frame(box, a) <= HAIR)
            continue;
        if (ends_at_goal)
            margin = MIN(margin, gap_in_frame(box, b));
        margin = MAX(margin - HAIR, HAIR);
        double enter = 0;
        double leave = 1;
        if (clip(a.y, b.y, box->half_width + margin, &enter, &leave) &&
            clip(a.x, b.x, box->half_length + margin, &enter, &leave))
            return false;
    }
    return true;
}

bool lies_within(struct obstacles regions, struct point point)
{
    for (size_t i = 0; i < regions.count; i++)
        if (obstacle_gap(&regions.at[i], point) <= 0)
            return true;
    return false;
}

bool way_enters(struct obstacles regions, struct point from, struct point to)
{
    return !isnan(to.x) && (lies_within(regions, to) ||
                            (!isnan(from.x) && !line_is_clear(regions, 0, from, to, false)));
}
