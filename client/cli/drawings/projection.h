/* Unrolls the cognitive map's sphere onto a disc, so that no node hides behind another. Distances
 * from the centre are true angles, and the sphere is cut open where it is emptiest. */
#pragma once

#include "client/common/calls.h"

typedef struct {
    double x, y, z;
} Vector;

typedef struct {
    Vector centre, right, up;
    /* The angle from the centre that lies on the disc's rim. */
    double horizon;
} Projection;

/* The rim has the radius 1. */
typedef struct {
    double x, y;
} Spot;

Vector position_of(const Enad__V1__MapPoint *point);
double angle_between(Vector one, Vector other);

/* The point this share of the way along the great circle. */
Vector along_arc(Vector from, Vector to, double share);

Projection projection_for(const Enad__V1__GetCognitiveMapResponse *map);
Spot project(const Projection *projection, Vector at);
