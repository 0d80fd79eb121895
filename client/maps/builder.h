/* Collects a file's nodes, edges and stations, checks them, and makes them a SiteMap. */
#pragma once

#include "client/formats/documents/problem.h"
#include "client/maps/site.h"

/* Who may use a node or an edge. All zeroes is everyone. */
typedef struct {
    bool is_limited;
    Permit **permits;
    size_t count;
} Access;

#define NOBODY ((Access){.is_limited = true})

typedef struct {
    const char *name;
    FilePlace place;
    bool has_position;
    double x;
    double y;
    const char *floor;
    const char *map_id;
    Access access;
} NodeSpec;

/* As in MapEdge. The name may be NULL or repeated, and the nodes may be added later. */
typedef struct {
    const char *from;
    const char *to;
    const char *name;
    FilePlace place;
    double length;
    double speed_limit;
    double seconds;
    Access access;
} EdgeSpec;

typedef struct {
    /* Complete after builder_finish. Its edges are in the order in which they were added. */
    SiteMap map;
    GError *problem;
    /* Sentences about what was closed, renamed or left out. */
    GPtrArray *warnings;

    GPtrArray *nodes;
    GPtrArray *edges;
    GPtrArray *stations;
    GArray *edge_places;
    GHashTable *nodes_by_name;
    GHashTable *closed_nodes;
    GHashTable *station_names;
    GPtrArray *blocks;
    GStringChunk *strings;
    size_t permit_count;
} MapBuilder;

MapBuilder *builder_new(void);
void builder_free(MapBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MapBuilder, builder_free)

/* A copy that lives as long as the builder. NULL gives "". */
char *builder_keep(MapBuilder *builder, const char *text);
G_GNUC_PRINTF(3, 4)
void builder_warn(MapBuilder *builder, FilePlace place, const char *format, ...);

/* Limits the access, and admits one more kind of vehicle. `load_sets` may be NULL. */
void builder_permit(MapBuilder *builder, Access *access, FilePlace place, const char *vehicle_type,
                    Enad__V1__Load load, const GPtrArray *load_sets);

void builder_add_node(MapBuilder *builder, const NodeSpec *spec);
void builder_add_edge(MapBuilder *builder, const EdgeSpec *spec);
/* Its nodes must have been added. */
void builder_add_station(MapBuilder *builder, const char *name, FilePlace place,
                         const GPtrArray *nodes);

void builder_finish(MapBuilder *builder);

/* For builder_finish: makes each edge's action mean that edge alone. */
void separate_edge_names(MapBuilder *builder);
