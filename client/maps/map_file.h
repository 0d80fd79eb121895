/* Reads a site map in any of the known formats, which it tells apart by content. */
#pragma once

#include "client/maps/builder.h"

#define NAV2_FORMAT "nav2"

enum {
    DEFAULT_LIFT_SECONDS = 30,
};

typedef struct {
    char *encoding;
    /* For an edge list. */
    char **columns;
    char **ignored_columns;
    char separator;
    char decimal_mark;
    /* For Open-RMF. 0 is the default. */
    double lift_seconds;
    /* For openTCS. */
    gboolean ignore_sizes;
} MapOptions;

/* Errors start with the path. A Nav2 graph is also kept whole, as the map's source. */
MapBuilder *read_map_file(const char *path, const MapOptions *options, GError **error);
