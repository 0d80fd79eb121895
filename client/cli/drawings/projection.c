#include "client/cli/drawings/projection.h"

#include <math.h>

enum {
    CUT_CANDIDATES = 400,
    MAX_SAMPLES = 2000,
};

#define GOLDEN_ANGLE 2.399963229728653
#define HORIZON_MARGIN 0.2

Vector position_of(const Enad__V1__MapPoint *point)
{
    return (Vector){point->x, point->y, point->z};
}

static double dot(Vector one, Vector other)
{
    return one.x * other.x + one.y * other.y + one.z * other.z;
}

static Vector cross(Vector one, Vector other)
{
    return (Vector){one.y * other.z - one.z * other.y, one.z * other.x - one.x * other.z,
                    one.x * other.y - one.y * other.x};
}

static Vector normalised(Vector vector)
{
    double length = MAX(sqrt(dot(vector, vector)), 1e-12);
    return (Vector){vector.x / length, vector.y / length, vector.z / length};
}

double angle_between(Vector one, Vector other)
{
    Vector normal = cross(one, other);
    return atan2(sqrt(dot(normal, normal)), dot(one, other));
}

Vector along_arc(Vector from, Vector to, double share)
{
    double angle = angle_between(from, to);
    double behind = sin(angle * (1 - share));
    double ahead = sin(angle * share);
    if (sin(angle) < 1e-6)
        return share < 0.5 ? from : to;
    return normalised((Vector){behind * from.x + ahead * to.x, behind * from.y + ahead * to.y,
                               behind * from.z + ahead * to.z});
}

/* Spreads the candidates evenly, on a Fibonacci spiral. */
static Vector candidate(int index)
{
    double z = 1 - (2.0 * index + 1) / CUT_CANDIDATES;
    double radius = sqrt(1 - z * z);
    return (Vector){radius * cos(index * GOLDEN_ANGLE), radius * sin(index * GOLDEN_ANGLE), z};
}

/* How much of the map lies near the point opposite this centre, where it would be torn. */
static double damage(const Enad__V1__GetCognitiveMapResponse *map, Vector centre)
{
    double sum = 0;
    for (size_t i = 0; i < map->n_points; i += 1 + map->n_points / MAX_SAMPLES)
        sum += exp(-8 * dot(centre, position_of(map->points[i])));
    return sum;
}

Projection projection_for(const Enad__V1__GetCognitiveMapResponse *map)
{
    Projection best = {.centre = candidate(0)};
    double least = INFINITY;
    for (int i = 0; i < CUT_CANDIDATES; i++) {
        double cost = damage(map, candidate(i));
        if (cost < least) {
            least = cost;
            best.centre = candidate(i);
        }
    }
    /* No candidate lies on the z axis. */
    best.right = normalised(cross((Vector){0, 0, 1}, best.centre));
    best.up = cross(best.centre, best.right);
    for (size_t i = 0; i < map->n_points; i++)
        best.horizon = fmax(best.horizon, angle_between(best.centre, position_of(map->points[i])));
    best.horizon = fmin(best.horizon + HORIZON_MARGIN, G_PI);
    return best;
}

Spot project(const Projection *projection, Vector at)
{
    double radius = angle_between(projection->centre, at) / projection->horizon;
    double bearing = atan2(dot(at, projection->up), dot(at, projection->right));
    return (Spot){radius * cos(bearing), radius * sin(bearing)};
}
