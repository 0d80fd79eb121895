#include "client/replay/roads.h"

#include <math.h>

#include "client/import/episode/episode.h"

static void junction_free(void *junction)
{
    g_ptr_array_unref(((Junction *)junction)->incoming);
    g_free(junction);
}

static Junction *junction_named(Roads *roads, const char *name)
{
    Junction *junction = g_hash_table_lookup(roads->junctions, name);
    if (junction)
        return junction;
    junction = g_new(Junction, 1);
    *junction =
        (Junction){g_intern_string(name), g_ptr_array_new(), g_hash_table_size(roads->junctions)};
    g_hash_table_insert(roads->junctions, (char *)junction->name, junction);
    return junction;
}

static Road *find_road(const Roads *roads, const char *from, const char *to)
{
    g_autofree char *key = to ? pair_key(from, to) : NULL;
    return key ? g_hash_table_lookup(roads->roads, key) : NULL;
}

static Road *add_road(Roads *roads, const char *from, const char *to)
{
    Road *road = g_new0(Road, 1);
    road->from = junction_named(roads, from);
    road->to = junction_named(roads, to);
    g_ptr_array_add(road->to->incoming, road);
    g_hash_table_insert(roads->roads, pair_key(from, to), road);
    return road;
}

static double length_of(GHashTable *nodes, const MapEdge *edge)
{
    const MapNode *from = g_hash_table_lookup(nodes, edge->from_node);
    const MapNode *to = g_hash_table_lookup(nodes, edge->to_node);
    if (edge->length > 0 || !from->position || !to->position ||
        !g_str_equal(from->floor, to->floor))
        return edge->length;
    return hypot(to->position->x - from->position->x, to->position->y - from->position->y);
}

/* Of parallel edges the shortest is kept. An edge of unknown length gets the mean length. */
static void add_map_roads(Roads *roads, const SiteMap *map, const char *vehicle_type)
{
    g_autoptr(GHashTable) nodes = index_map_nodes(map);
    double total = 0;
    size_t measured = 0;
    for (size_t i = 0; i < map->n_edges; i++) {
        double length = length_of(nodes, map->edges[i]);
        total += length;
        measured += length > 0;
    }
    for (size_t i = 0; i < map->n_edges; i++) {
        const MapEdge *edge = map->edges[i];
        double length = length_of(nodes, edge);
        if (length == 0)
            length = measured ? total / (double)measured : 1;
        Road *road = find_road(roads, edge->from_node, edge->to_node);
        if (!edge_is_open(nodes, edge, vehicle_type) || (road && road->length <= length))
            continue;
        road = road ? road : add_road(roads, edge->from_node, edge->to_node);
        road->length = length;
        road->assumed_seconds = edge->seconds;
        road->speed_limit = edge->speed_limit;
    }
}

typedef struct {
    Roads *roads;
    bool has_map;
    /* By node and action: the Road on which most of its tries ended. */
    GHashTable *usual_roads;
} Learning;

static void count_traversal(Learning *learning, const Step *step)
{
    if (!step->to || g_str_equal(step->from, step->to))
        return;
    Road *road = find_road(learning->roads, step->from, step->to);
    if (!road && !learning->has_map) {
        road = add_road(learning->roads, step->from, step->to);
        road->length = 1;
        road->is_accidental = true;
    }
    if (!road)
        return;
    road->traversals++;
    if (step->micros != UNTIMED) {
        road->timed_traversals++;
        road->traversal_seconds += (double)step->micros / G_USEC_PER_SEC;
    }
    g_autofree char *key = pair_key(step->from, step_action(step));
    const Road *usual = g_hash_table_lookup(learning->usual_roads, key);
    if (!usual || road->traversals > usual->traversals)
        g_hash_table_insert(learning->usual_roads, g_steal_pointer(&key), road);
}

/* An action is meant to reach the node that it is named after, or else its usual end. */
static void weigh_intent(Learning *learning, const Step *step)
{
    const char *action = step_action(step);
    g_autofree char *key = pair_key(step->from, action);
    Road *meant = find_road(learning->roads, step->from, action);
    if (!meant && !g_hash_table_contains(learning->roads->junctions, action))
        meant = g_hash_table_lookup(learning->usual_roads, key);
    if (meant && g_strcmp0(step->to, meant->to->name) == 0)
        meant->is_accidental = false;
    else if (meant && step->micros != UNTIMED)
        meant->failure_seconds += (double)step->micros / G_USEC_PER_SEC;
}

static void visit_steps(Learning *learning, Episode *const *episodes, size_t count,
                        void (*visit)(Learning *, const Step *))
{
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < episode_step_count(episodes[i]); j++) {
            Step step = episode_step(episodes[i], j);
            visit(learning, &step);
        }
    }
}

static double measure_pace(const Roads *roads)
{
    double seconds = 0;
    double length = 0;
    g_autoptr(GList) all = g_hash_table_get_values(roads->roads);
    for (const GList *item = all; item; item = item->next) {
        const Road *road = item->data;
        seconds += road->traversal_seconds;
        length += road->length * (double)road->timed_traversals;
    }
    return length > 0 ? seconds / length : 0;
}

Roads *roads_learn(Episode *const *episodes, size_t count, const SiteMap *map,
                   const char *vehicle_type)
{
    Roads *roads = g_new(Roads, 1);
    roads->junctions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, junction_free);
    roads->roads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (map)
        add_map_roads(roads, map, vehicle_type);
    g_autoptr(GHashTable) usual = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Learning learning = {roads, map != NULL, usual};
    visit_steps(&learning, episodes, count, count_traversal);
    visit_steps(&learning, episodes, count, weigh_intent);
    roads->seconds_per_length = measure_pace(roads);
    return roads;
}

void roads_free(Roads *roads)
{
    g_hash_table_unref(roads->junctions);
    g_hash_table_unref(roads->roads);
    g_free(roads);
}
