/* enactl map show. */
#include "client/cli/commands/commands.h"
#include "client/cli/commands/map.h"
#include "client/cli/output/print.h"

const char *phrase_map_edge(const MapEdge *edge)
{
    bool is_named = !g_str_equal(edge_action(edge), edge->to_node);
    return phrase("%s -> %s%s", edge->from_node, edge->to_node,
                  is_named ? phrase(" (%s)", edge->name) : "");
}

static void print_set(const char *heading, GHashTable *set)
{
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(set), (GCompareFunc)g_strcmp0);
    g_autoptr(GString) line = g_string_new(NULL);
    for (const GList *name = names; name; name = name->next)
        if (*(char *)name->data)
            g_string_append_printf(line, "%s%s", line->len ? ", " : "", (char *)name->data);
    if (line->len)
        say("  %s: %s", heading, line->str);
}

static void collect_types(GHashTable *types, Permit *const *permits, size_t count)
{
    for (size_t i = 0; i < count; i++)
        g_hash_table_add(types, permits[i]->vehicle_type);
}

void print_map_summary(const SiteMap *map)
{
    g_autoptr(GHashTable) nodes = index_map_nodes(map);
    g_autoptr(GHashTable) floors = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) types = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) pairs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < map->n_nodes; i++) {
        g_hash_table_add(floors, map->nodes[i]->floor);
        collect_types(types, map->nodes[i]->permits, map->nodes[i]->n_permits);
    }
    for (size_t i = 0; i < map->n_edges; i++)
        g_hash_table_add(pairs, pair_key(map->edges[i]->from_node, map->edges[i]->to_node));
    size_t one_way = 0;
    size_t locked = 0;
    size_t restricted = 0;
    for (size_t i = 0; i < map->n_edges; i++) {
        const MapEdge *edge = map->edges[i];
        g_autofree char *back = pair_key(edge->to_node, edge->from_node);
        one_way += !g_hash_table_contains(pairs, back);
        locked += edge->locked != 0;
        restricted += !edge->locked && !edge_is_open(nodes, edge, "");
        collect_types(types, edge->permits, edge->n_permits);
    }
    say("Map%s: %s, %s, %s.", *map->format ? phrase(" (%s)", map->format) : "",
        phrase_count(map->n_nodes, "node"), phrase_count(map->n_edges, "edge"),
        phrase_count(map->n_stations, "station"));
    say("  edges: %zu one-way, %zu locked, %zu only for a stated vehicle or load", one_way, locked,
        restricted);
    print_set("floors", floors);
    print_set("vehicle types", types);
}

static const char *phrase_permits(Permit *const *permits, size_t count)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        const Permit *permit = permits[i];
        g_string_append_printf(text, "%s%s", i ? ", " : "",
                               *permit->vehicle_type ? permit->vehicle_type : "any vehicle");
        if (permit->load != ENAD__V1__LOAD__LOAD_UNSPECIFIED)
            g_string_append(text,
                            permit->load == ENAD__V1__LOAD__LOAD_EMPTY ? " empty" : " loaded");
        if (permit->n_load_sets)
            g_string_append_printf(text, " (%s)",
                                   phrase_names(permit->load_sets, permit->n_load_sets, " or "));
    }
    return phrase("%s", text->str);
}

static const char *phrase_amount(double value, const char *unit)
{
    return value > 0 ? phrase("%g %s", value, unit) : "";
}

static void print_nodes(const SiteMap *map)
{
    Table table = table_new("NODE|X|Y|FLOOR|ONLY FOR");
    for (size_t i = 0; i < map->n_nodes; i++) {
        const MapNode *node = map->nodes[i];
        table_add(&table, node->name, node->position ? phrase("%.3f", node->position->x) : "",
                  node->position ? phrase("%.3f", node->position->y) : "", node->floor,
                  phrase_permits(node->permits, node->n_permits), NULL);
    }
    table_print(&table);
}

static void print_edges(const SiteMap *map)
{
    Table table = table_new("FROM|TO|NAME|LENGTH|SPEED LIMIT|GUESSED TIME|ONLY FOR");
    for (size_t i = 0; i < map->n_edges; i++) {
        const MapEdge *edge = map->edges[i];
        table_add(&table, edge->from_node, edge->to_node, edge->name,
                  phrase_amount(edge->length, "m"), phrase_amount(edge->speed_limit, "m/s"),
                  phrase_amount(edge->seconds, "s"),
                  edge->locked ? "nobody" : phrase_permits(edge->permits, edge->n_permits), NULL);
    }
    table_print(&table);
}

static void print_stations(const SiteMap *map)
{
    Table table = table_new("STATION|NODES");
    for (size_t i = 0; i < map->n_stations; i++)
        table_add(&table, map->stations[i]->name,
                  phrase_names(map->stations[i]->nodes, map->stations[i]->n_nodes, ", "), NULL);
    table_print(&table);
}

bool run_map_show(Invocation *invocation, GError **error)
{
    gboolean only_summary = false;
    const GOptionEntry entries[] = {FLAG_OPTION("summary", &only_summary, "Only the counts"),
                                    G_OPTION_ENTRY_NULL};
    g_autoptr(Response) reply = NULL;
    if (!parse_arguments(invocation, OPTION_TABLES(entries), error) ||
        !fetch_map(invocation->client, &reply, error))
        return false;
    if (!reply)
        return FAIL(error, NOT_FOUND, "there is no map: enactl map load FILE loads one");
    SiteMap map = *reply->get_map->map;
    map.source.len = 0;
    if (print_if_json(invocation, &map.base))
        return true;
    print_map_summary(&map);
    if (only_summary)
        return true;
    say_blank_line();
    print_nodes(&map);
    say_blank_line();
    print_edges(&map);
    if (map.n_stations) {
        say_blank_line();
        print_stations(&map);
    }
    return true;
}
