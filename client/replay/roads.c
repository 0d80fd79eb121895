#include "client/replay/roads.h"

#include <math.h>

#include "client/replay/clock.h"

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

static unsigned hash_road(const void *data)
{
    const Road *road = data;
    return road->from->index * 2654435761U + road->to->index;
}

static gboolean same_ends(const void *one, const void *other)
{
    const Road *left = one;
    const Road *right = other;
    return left->from == right->from && left->to == right->to;
}

Road *roads_find(const Roads *roads, const char *from, const char *to)
{
    Road ends;
    ends.from = g_hash_table_lookup(roads->junctions, from);
    ends.to = to ? g_hash_table_lookup(roads->junctions, to) : NULL;
    return ends.from && ends.to ? g_hash_table_lookup(roads->roads, &ends) : NULL;
}

static Road *road_between(Roads *roads, const char *from, const char *to)
{
    Road *road = roads_find(roads, from, to);
    if (road)
        return road;
    road = g_new0(Road, 1);
    road->from = junction_named(roads, from);
    road->to = junction_named(roads, to);
    road->index = g_hash_table_size(roads->roads);
    road->length = 1;
    road->is_accidental = !roads->has_map;
    g_ptr_array_add(road->to->incoming, road);
    g_hash_table_add(roads->roads, road);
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
        bool is_surveyed = length > 0 || edge->seconds > 0;
        if (length == 0)
            length = measured ? total / (double)measured : 1;
        Road *road = road_between(roads, edge->from_node, edge->to_node);
        if (!edge_is_open(nodes, edge, vehicle_type) || (road->is_usable && road->length <= length))
            continue;
        road->is_usable = true;
        road->is_surveyed = is_surveyed;
        road->length = length;
        road->assumed_seconds = edge->seconds;
        road->speed_limit = edge->speed_limit;
    }
}

static bool is_move(const Step *step)
{
    return step->to && !g_str_equal(step->from, step->to);
}

static void add_driven_roads(Roads *roads, const Episode *episode)
{
    for (size_t i = 0; i < episode_step_count(episode); i++) {
        Step step = episode_step(episode, i);
        if (is_move(&step))
            road_between(roads, step.from, step.to);
    }
}

/* `counts` is by node, action and end. */
static void count_ends(Roads *roads, const Episode *episode, GHashTable *counts)
{
    for (size_t i = 0; i < episode_step_count(episode); i++) {
        Step step = episode_step(episode, i);
        if (!is_move(&step) || g_hash_table_contains(roads->junctions, step_action(&step)))
            continue;
        g_autofree char *key = pair_key(step.from, step.action);
        char *end_key = pair_key(key, step.to);
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, end_key)) + 1;
        g_hash_table_insert(counts, end_key, GUINT_TO_POINTER(count));
        const Road *usual = g_hash_table_lookup(roads->usual_roads, key);
        g_autofree char *usual_key = usual ? pair_key(key, usual->to->name) : NULL;
        if (!usual || count > GPOINTER_TO_UINT(g_hash_table_lookup(counts, usual_key)))
            g_hash_table_insert(roads->usual_roads, g_steal_pointer(&key),
                                roads_find(roads, step.from, step.to));
    }
}

Roads *roads_new(const GPtrArray *episodes, const SiteMap *map, const char *vehicle_type,
                 GTimeZone *zone)
{
    Roads *roads = g_new(Roads, 1);
    *roads = (Roads){
        .junctions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, junction_free),
        .roads = g_hash_table_new_full(hash_road, same_ends, g_free, NULL),
        .usual_roads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .has_map = map != NULL,
        .zone = zone,
    };
    if (map)
        add_map_roads(roads, map, vehicle_type);
    for (unsigned i = 0; i < episodes->len; i++)
        add_driven_roads(roads, episodes->pdata[i]);
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < episodes->len; i++)
        count_ends(roads, episodes->pdata[i], counts);
    return roads;
}

void roads_free(Roads *roads)
{
    g_hash_table_unref(roads->usual_roads);
    g_hash_table_unref(roads->roads);
    g_hash_table_unref(roads->junctions);
    g_free(roads);
}

Road *roads_meant_by(const Roads *roads, const Step *step)
{
    const char *action = step_action(step);
    if (g_hash_table_contains(roads->junctions, action))
        return roads_find(roads, step->from, action);
    g_autofree char *key = pair_key(step->from, action);
    return g_hash_table_lookup(roads->usual_roads, key);
}

double road_guess(const Roads *roads, const Road *road)
{
    if (road->assumed_seconds > 0)
        return road->assumed_seconds;
    double pace = roads_are_timed(roads) ? roads->driven_seconds / roads->driven_length : 0;
    return road->length * (road->speed_limit > 0 ? fmax(pace, 1 / road->speed_limit) : pace);
}

double road_mean(const Roads *roads, const Road *road)
{
    return road->timed_traversals ? road->traversal_seconds / (double)road->timed_traversals
                                  : road_guess(roads, road);
}

double road_prior(const Roads *roads, const Road *road)
{
    return road->is_surveyed ? road_guess(roads, road) : road_mean(roads, road);
}

static void learn_traversal(Roads *roads, const Step *step)
{
    Road *road = roads_find(roads, step->from, step->to);
    road->is_usable |= !roads->has_map;
    if (!road->is_usable)
        return;
    road->traversals++;
    if (step->micros == UNTIMED)
        return;
    road->timed_traversals++;
    road->traversal_seconds += step_seconds(step);
    roads->driven_seconds += step_seconds(step);
    roads->driven_length += road->length;
}

static void learn_try(Roads *roads, const Step *step, int64_t time_us)
{
    Road *road = roads_meant_by(roads, step);
    if (!road)
        return;
    bool failed = !step_arrives(step, road);
    road->is_accidental &= failed;
    if (step->micros == UNTIMED)
        return;
    if (failed)
        road->failure_seconds += step_seconds(step);
    averages_add(&road->averages, time_us, roads->zone, road_prior(roads, road), step_seconds(step),
                 failed);
}

void roads_learn(Roads *roads, const Episode *episode)
{
    int64_t time_us = episode->start_time_us;
    for (size_t i = 0; i < episode_step_count(episode); i++) {
        Step step = episode_step(episode, i);
        if (is_move(&step))
            learn_traversal(roads, &step);
        learn_try(roads, &step, time_us);
        time_us += step_span_us(&step);
    }
}
