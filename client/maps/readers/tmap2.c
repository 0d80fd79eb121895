/* The topological maps of L-CAS's topological_navigation, in both versions. */
#include <math.h>

#include "client/maps/readers/readers.h"

static void read_edge(MapBuilder *builder, const char *from, const Value *item)
{
    EdgeSpec edge = {.from = from, .place = item->place};
    edge.to = need_text(&builder->problem, item, "node");
    edge.name = find_text(&builder->problem, item, "edge_id");
    edge.speed_limit = fmax(find_number(&builder->problem, item, "top_vel"), 0);
    g_autofree char *what = g_strdup_printf("the edge from '%s' to '%s'", from, edge.to);
    edge.access = read_tmap2_restrictions(builder, item, what);
    builder_add_edge(builder, &edge);
}

static void read_node(MapBuilder *builder, const Value *item)
{
    GError **problem = &builder->problem;
    NodeSpec node = {.place = item->place, .has_position = true};
    node.name = need_text(problem, item, "name");
    const Value *position = need_member(problem, need_member(problem, item, "pose"), "position");
    node.x = need_number(problem, position, "x");
    node.y = need_number(problem, position, "y");
    g_autofree char *what = g_strdup_printf("the node '%s'", node.name);
    node.access = read_tmap2_restrictions(builder, item, what);
    builder_add_node(builder, &node);
    const Value *edges = find_list(problem, item, "edges");
    for (unsigned i = 0; !*problem && i < item_count(edges); i++)
        read_edge(builder, node.name, item_at(edges, i));
}

void read_tmap2(MapBuilder *builder, Value *nodes, G_GNUC_UNUSED const MapOptions *options)
{
    nodes = as_list(&builder->problem, nodes, "nodes");
    for (unsigned i = 0; !builder->problem && i < item_count(nodes); i++) {
        const Value *node = need_member(&builder->problem, item_at(nodes, i), "node");
        if (node)
            read_node(builder, node);
    }
}
