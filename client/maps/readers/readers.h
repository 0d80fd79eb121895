/* One reader for each format. */
#pragma once

#include "client/formats/documents/fields.h"
#include "client/maps/builder.h"
#include "client/maps/readers/map_options.h"

/* Each gets the member of the root by which its format is known. */
void read_nav2(MapBuilder *builder, Value *features, const MapOptions *options);
void read_lif(MapBuilder *builder, Value *layouts, const MapOptions *options);
void read_rmf(MapBuilder *builder, Value *levels, const MapOptions *options);
void read_tmap2(MapBuilder *builder, Value *nodes, const MapOptions *options);
void read_opentcs(MapBuilder *builder, Value *model, const MapOptions *options);

void read_edge_list(MapBuilder *builder, const Text *text, const MapOptions *options);

/* Whether read_nav2 makes an edge of this feature. */
bool is_nav2_edge(GError **problem, const Value *feature);

/* Who passes a tmap2 node's or edge's restrictions. `what` names it in a warning. */
Access read_tmap2_restrictions(MapBuilder *builder, const Value *owner, const char *what);
