#include "client/maps/export/learnt_times.h"

static bool fetch_edges(LearntTimes *times, EnadClient *client, Enad__V1__Context *context,
                        GError **error)
{
    Enad__V1__ListEdgesRequest query = ENAD__V1__LIST_EDGES_REQUEST__INIT;
    query.context = context;
    do {
        Response *page = call_daemon(client, REQUEST(LIST_EDGES, list_edges, &query), error);
        if (!page)
            return false;
        g_ptr_array_add(times->pages, page);
        for (size_t i = 0; i < page->list_edges->n_edges; i++)
            g_ptr_array_add(times->edges, page->list_edges->edges[i]);
        query.page_token = page->list_edges->next_page_token;
    } while (*query.page_token);
    return true;
}

/* Times go to edges by index, so they would be misplaced if the map changed in between. */
static bool check_same_map(const LearntTimes *times, EnadClient *client, GError **error)
{
    g_autoptr(Response) again = NULL;
    if (!fetch_map(client, &again, error))
        return false;
    g_autoptr(GBytes) before = pack_map(times->map);
    g_autoptr(GBytes) after = pack_map(again ? again->get_map->map : NULL);
    bool fits = g_bytes_equal(before, after);
    for (unsigned i = 0; fits && times->map && i < times->edges->len; i++)
        fits = ((EdgeEstimate *)times->edges->pdata[i])->map_index < times->map->n_edges;
    return fits || FAIL(error, CONFLICT, "the map changed during the export: try again");
}

bool fetch_learnt_times(LearntTimes *times, EnadClient *client, Enad__V1__Context *context,
                        GError **error)
{
    *times = (LearntTimes){
        .edges = g_ptr_array_new(),
        .pages = response_list_new(),
    };
    if (!fetch_map(client, &times->map_reply, error))
        return false;
    times->map = times->map_reply ? times->map_reply->get_map->map : NULL;
    return fetch_edges(times, client, context, error) && check_same_map(times, client, error);
}

void learnt_times_clear(LearntTimes *times)
{
    g_clear_pointer(&times->edges, g_ptr_array_unref);
    g_clear_pointer(&times->pages, g_ptr_array_unref);
    enad_response_free(times->map_reply);
}

static void keep_most_tried(GHashTable *table, char *key, EdgeEstimate *estimate)
{
    const EdgeEstimate *rival = g_hash_table_lookup(table, key);
    if (rival && rival->tries >= estimate->tries)
        g_free(key);
    else
        g_hash_table_insert(table, key, estimate);
}

/* By name, or else by the two nodes. Of parallel edges only the first gets such a time. */
static void match_by_names(const LearntTimes *times, const SiteMap *graph,
                           const EdgeEstimate **matches)
{
    g_autoptr(GHashTable) by_action = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_ends = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < times->edges->len; i++) {
        EdgeEstimate *estimate = times->edges->pdata[i];
        keep_most_tried(by_action, pair_key(estimate->from_node, estimate->action), estimate);
        keep_most_tried(by_ends, pair_key(estimate->from_node, estimate->to_node), estimate);
    }
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < graph->n_edges; i++) {
            const MapEdge *edge = graph->edges[i];
            g_autofree char *key =
                pair_key(edge->from_node, pass == 0 ? edge_action(edge) : edge->to_node);
            EdgeEstimate *estimate = g_hash_table_lookup(pass == 0 ? by_action : by_ends, key);
            if (!matches[i] && estimate && g_str_equal(estimate->to_node, edge->to_node) &&
                g_hash_table_add(used, estimate))
                matches[i] = estimate;
        }
    }
}

const EdgeEstimate **match_estimates(const LearntTimes *times, const SiteMap *graph)
{
    const EdgeEstimate **matches = g_new0(const EdgeEstimate *, graph->n_edges);
    if (graph != times->map)
        match_by_names(times, graph, matches);
    for (unsigned i = 0; graph == times->map && i < times->edges->len; i++) {
        const EdgeEstimate *estimate = times->edges->pdata[i];
        matches[estimate->map_index] = estimate;
    }
    return matches;
}
