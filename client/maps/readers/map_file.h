/* Reads a site map in any of the known formats, which it tells apart by content. */
#pragma once

#include "client/maps/builder.h"
#include "client/maps/readers/map_options.h"

#define NAV2_FORMAT "nav2"
#define OPENTCS_FORMAT "opentcs"

/* Errors start with the path. A Nav2 or openTCS file is also kept whole, as the map's source. */
MapBuilder *read_map_file(const char *path, const MapOptions *options, GError **error);
