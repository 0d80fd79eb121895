/* What the map commands and replay share. */
#pragma once

#include "client/cli/arguments/command.h"
#include "client/maps/readers/map_file.h"

/* Reads the file, shows its warnings, and leaves out a source that is too large to send. */
MapBuilder *open_map_file(const char *path, const MapOptions *options, GError **error);

void print_map_summary(const SiteMap *map);
/* "A -> B", with the edge's name if it has one. */
const char *phrase_map_edge(const MapEdge *edge);
