/* The places to which poses snap: the nodes of the site map, or the cells of a grid. */
#pragma once

#include "client/import/log/log.h"

typedef struct {
    double x;
    double y;
    /* "" if none is stated. */
    const char *floor;
} Position;

/* Equal places are equal pointers. */
typedef struct Place {
    char *name;
    /* A node's position, or a cell's centre. */
    Position centre;
    /* The next node in the same square of the index. */
    struct Place *next;
} Place;

typedef struct Places Places;

/* Fails if the log's options and the daemon's map give nothing to snap to. */
Places *places_new(const Log *log, GError **error);
void places_free(Places *places);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Places, places_free)

/* Fills in the floor of a map that has only one, and fails on a floor that the map lacks. */
bool places_settle_floor(const Places *places, Position *position, GError **error);

/* The place at this position, or NULL. Near a border it stays `current`, which may be NULL. */
const Place *places_find(Places *places, Position position, const Place *current);

/* Whether the map has this edge, or the cells touch. */
bool places_adjoin(const Places *places, const Place *from, const Place *to);
