#include "daemon/writer/site/closure_checks.h"

#include <inttypes.h>

#include "daemon/site/pins.h"
#include "proto/contract.h"

typedef Enad__V1__MapNode MapNode;

/* In metres. A new node this near may stand in for one that is gone. */
static const double VICINITY = 3;

struct checker {
    const struct site *site;
    struct catalog *catalog;
    const struct site_map *draft;
    const struct matching *matching;
    bool by_name;
    GHashTable *synonyms;
    /* The new nodes that neither a position nor the request accounts for. */
    GArray *unplaced;
    /* Most places have moved or gone, as when the map was turned. */
    bool is_adrift;
    /* The inhibition in question. */
    uint64_t id;
};

static const MapNode *new_node(const struct checker *checker, uint32_t node)
{
    return checker->draft->definition->nodes[node];
}

static const char *old_name(const struct checker *checker, uint32_t old)
{
    return key_name(checker->matching->old_keys->pdata[old]);
}

static double distance(const struct checker *checker, uint32_t old, uint32_t node)
{
    return node_distance(checker->matching->olds->pdata[old], new_node(checker, node));
}

static bool is_gone(const struct checker *checker, uint32_t old)
{
    return checker->matching->new_of[old] == UNMATCHED;
}

static bool has_stayed(const struct checker *checker, uint32_t old)
{
    uint32_t heir = checker->matching->new_of[old];
    return heir != UNMATCHED &&
           (checker->matching->settled[heir] || !(distance(checker, old, heir) > NEARBY));
}

static struct ids old_exits(const struct checker *checker, uint32_t old)
{
    const struct site_map *map = checker->site->map;
    return map && old < map->definition->n_nodes ? groups_get(&map->exits, old) : (struct ids){0};
}

static bool has_edge(const struct site_map *map, uint32_t from, uint32_t to)
{
    if (!map || from >= map->definition->n_nodes)
        return false;
    FOR_EACH_ID (index, groups_get(&map->exits, from))
        if (map->edges[index].to == to)
            return true;
    return false;
}

static bool refuse(const struct checker *checker, char *trouble, GError **error)
{
    g_autofree char *text = trouble;
    return FAIL(error, CONFLICT,
                "inhibition %" PRIu64 " %s. First close what must stay closed under this map, and "
                "then load it with `despite_inhibition_ids` (enactl: --despite %" PRIu64 ")",
                checker->id, text, checker->id);
}

static bool share_neighbour(const struct checker *checker, uint32_t old, uint32_t node)
{
    const struct matching *matching = checker->matching;
    FOR_EACH_ID (end, groups_get(&matching->new_neighbours, node))
        FOR_EACH_ID (old_end, groups_get(&matching->old_neighbours, old))
            if (matching->old_of[end] == old_end)
                return true;
    return false;
}

static bool is_adrift(const struct checker *checker, uint32_t old)
{
    struct ids ends = groups_get(&checker->matching->old_neighbours, old);
    FOR_EACH_ID (end, ends)
        if (has_stayed(checker, end))
            return checker->is_adrift;
    return checker->is_adrift || ends.count;
}

/* Whether an unplaced node has as good a claim to the old one as the match that they have. */
static bool has_claim(const struct checker *checker, uint32_t old, uint32_t node)
{
    uint32_t heir = checker->matching->new_of[old];
    uint32_t own = checker->matching->old_of[node];
    double metres = distance(checker, old, node);
    if (heir != UNMATCHED)
        return !(metres > distance(checker, old, heir));
    return (own == UNMATCHED || !(metres > distance(checker, own, node))) &&
           (metres <= VICINITY || share_neighbour(checker, old, node));
}

/* A name alone is weak evidence, and its absence is none that a place has gone. */
static bool check_identity(const struct checker *checker, uint32_t old, GError **error)
{
    if (checker->by_name || has_stayed(checker, old))
        return true;
    bool may_be_any = is_adrift(checker, old);
    uint32_t rival = UNMATCHED;
    FOR_EACH_ID (node, ids_of(checker->unplaced))
        if (node != checker->matching->new_of[old] &&
            (rival == UNMATCHED || distance(checker, old, node) < distance(checker, old, rival)) &&
            (may_be_any || has_claim(checker, old, node)))
            rival = node;
    return rival == UNMATCHED ||
           FAIL(error, CONFLICT,
                "inhibition %" PRIu64 " depends on the old '%s', which may be '%s' of the new map, "
                "or %s" HOW_TO_SETTLE,
                checker->id, old_name(checker, old), new_node(checker, rival)->name,
                is_gone(checker, old) ? "gone" : "the node of its name");
}

static bool visit(GHashTable *seen, GArray *queue, uint32_t node)
{
    bool is_new = g_hash_table_add(seen, GUINT_TO_POINTER(node));
    if (is_new)
        id_array_add(queue, node);
    return is_new;
}

/* The set of the nearest new nodes that old edges lead to from this one, or lead from. */
static GArray *find_survivors(const struct checker *checker, uint32_t first, bool onward)
{
    GArray *survivors = id_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) queue = id_array_new();
    visit(seen, queue, first);
    for (uint32_t i = 0; i < queue->len; i++) {
        uint32_t old = ids_of(queue).at[i];
        if (!is_gone(checker, old)) {
            id_array_add(survivors, checker->matching->new_of[old]);
            continue;
        }
        FOR_EACH_ID (end, groups_get(&checker->matching->old_neighbours, old))
            if (has_edge(checker->site->map, onward ? old : end, onward ? end : old))
                visit(seen, queue, end);
    }
    id_array_make_set(survivors);
    return survivors;
}

static bool is_new_edge(const struct checker *checker, const struct map_edge *edge)
{
    const uint32_t *old_of = checker->matching->old_of;
    return !has_edge(checker->site->map, old_of[edge->from], old_of[edge->to]);
}

/* For a way whose waypoints have gone: whether a new edge joins what they joined. */
static bool check_shortcut(const struct checker *checker, uint32_t from, uint32_t to,
                           GError **error)
{
    g_autoptr(GArray) starts = find_survivors(checker, from, false);
    g_autoptr(GArray) ends = find_survivors(checker, to, true);
    FOR_EACH_ID (start, ids_of(starts)) {
        FOR_EACH_ID (index, groups_get(&checker->draft->exits, start)) {
            const struct map_edge *edge = &checker->draft->edges[index];
            if (edge->to != start && id_set_has(ids_of(ends), edge->to) &&
                is_new_edge(checker, edge))
                return refuse(checker,
                              g_strdup_printf("would not close the new edge from '%s' to '%s', "
                                              "which replaces the way through '%s'",
                                              edge->record->from_node, edge->record->to_node,
                                              old_name(checker, is_gone(checker, to) ? to : from)),
                              error);
        }
    }
    return true;
}

static bool lies_between(const MapNode *start, const MapNode *node, const MapNode *end)
{
    return node_distance(start, node) + node_distance(node, end) - node_distance(start, end) <=
           NEARBY;
}

/* Whether new edges, or old ones along the straight line, lead from one new node to another. */
static bool has_chain(const struct checker *checker, uint32_t start, uint32_t end)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) queue = id_array_new();
    visit(seen, queue, start);
    const MapNode *a = new_node(checker, start);
    const MapNode *b = new_node(checker, end);
    for (uint32_t i = 0; i < queue->len; i++) {
        FOR_EACH_ID (index, groups_get(&checker->draft->exits, ids_of(queue).at[i])) {
            const struct map_edge *edge = &checker->draft->edges[index];
            bool is_in_line = lies_between(a, new_node(checker, edge->from), b) &&
                              lies_between(a, new_node(checker, edge->to), b);
            if ((is_in_line || is_new_edge(checker, edge)) && visit(seen, queue, edge->to) &&
                edge->to == end)
                return true;
        }
    }
    return false;
}

static bool check_edge(const struct checker *checker, uint32_t from, uint32_t to, GError **error)
{
    if (!check_identity(checker, from, error) || !check_identity(checker, to, error))
        return false;
    if (is_gone(checker, from) || is_gone(checker, to))
        return check_shortcut(checker, from, to, error);
    uint32_t start = checker->matching->new_of[from];
    uint32_t end = checker->matching->new_of[to];
    return has_edge(checker->draft, start, end) || !has_chain(checker, start, end) ||
           refuse(checker,
                  g_strdup_printf("closes the edge from '%s' to '%s', and would not close the "
                                  "edges that replace it",
                                  old_name(checker, from), old_name(checker, to)),
                  error);
}

static struct point position_of(const MapNode *node)
{
    return node->position ? point_of(node->position) : (struct point){NAN, NAN};
}

static bool covers(struct obstacle region, const MapNode *from, const MapNode *to)
{
    return way_enters((struct obstacles){&region, 1}, position_of(from), position_of(to));
}

/* A region keeps its coordinates, so it must cover the same in both maps. A node is taken as a way
 * to itself. */
static bool check_cover(const struct checker *checker, struct obstacle region, uint32_t from,
                        uint32_t to, GError **error)
{
    const struct matching *matching = checker->matching;
    bool was_covered =
        covers(region, matching->originals->pdata[from], matching->originals->pdata[to]);
    if (is_gone(checker, from) || is_gone(checker, to)) {
        /* Whatever replaces it is covered too, unless the map has moved. */
        bool is_left = !covers(region, matching->olds->pdata[from], matching->olds->pdata[to]);
        if (!was_covered || !(is_left || checker->is_adrift) || !checker->unplaced->len)
            return true;
    } else if (was_covered == covers(region, new_node(checker, matching->new_of[from]),
                                     new_node(checker, matching->new_of[to]))) {
        return true;
    }
    return refuse(checker,
                  g_strdup_printf("is a region, and %s'%s' would move %s it",
                                  from == to ? "" : "a way to ", old_name(checker, to),
                                  was_covered ? "out of" : "into"),
                  error);
}

static bool check_area(const struct checker *checker, struct obstacle region, GError **error)
{
    for (uint32_t old = 0; old < checker->matching->recent_count; old++) {
        if (!check_cover(checker, region, old, old, error))
            return false;
        FOR_EACH_ID (index, old_exits(checker, old))
            if (!check_cover(checker, region, old, checker->site->map->edges[index].to, error))
                return false;
    }
    return true;
}

/* The set of the old nodes that the keys stand for, under any of their names. */
static GArray *find_olds(const struct checker *checker, char *const *keys, size_t count)
{
    GArray *olds = id_array_new();
    for (size_t i = 0; i < count; i++) {
        char *key = places_present_key(checker->site, checker->catalog, keys[i]);
        const GPtrArray *joined = g_hash_table_lookup(checker->synonyms, key);
        for (uint32_t j = 0; j < (joined ? joined->len : 1); j++) {
            uint32_t old =
                matching_old_with_key(checker->matching, joined ? joined->pdata[j] : key);
            if (old != UNMATCHED)
                id_array_add(olds, old);
        }
    }
    id_array_make_set(olds);
    return olds;
}

static bool check_closure(const struct checker *checker, const Enad__V1__Inhibition *record,
                          GError **error)
{
    if (record->region)
        return check_area(checker, obstacle_of_region(record->region), error);
    const Enad__V1__Pins *pins = record->pins;
    g_autoptr(GArray) nodes = find_olds(checker, pins->nodes, pins->n_nodes);
    g_autoptr(GArray) ends = pins->edge ? find_olds(checker, &pins->edge->to_node, 1)
                             : pins->n_to_nodes
                                 ? find_olds(checker, pins->to_nodes, pins->n_to_nodes)
                                 : find_olds(checker, pins->namesakes, pins->n_namesakes);
    FOR_EACH_ID (old, ids_of(nodes)) {
        if (!closes_edge(record) && !check_edge(checker, old, old, error))
            return false;
        FOR_EACH_ID (end, ids_of(ends))
            if ((!checker->site->map || has_edge(checker->site->map, old, end)) &&
                !check_edge(checker, old, end, error))
                return false;
    }
    return true;
}

static bool is_waived(const Enad__V1__LoadMapRequest *request, uint64_t id)
{
    for (size_t i = 0; i < request->n_despite_inhibition_ids; i++)
        if (request->despite_inhibition_ids[i] == id)
            return true;
    return false;
}

bool closure_checks_pass(const struct working_copy *working, const struct site_map *draft,
                         const struct matching *matching, const Enad__V1__LoadMapRequest *request,
                         GError **error)
{
    g_autoptr(GHashTable) synonyms = places_index_synonyms(&working->site, working->catalog);
    g_autoptr(GArray) unplaced = id_array_new();
    struct checker checker = {
        &working->site, working->catalog,    draft, matching, request->match_by_name,
        synonyms,       .unplaced = unplaced};
    uint32_t count = (uint32_t)draft->definition->n_nodes;
    for (uint32_t node = 0; node < count; node++)
        if (matching->old_of[node] == UNMATCHED ? !matching->settled[node]
                                                : !has_stayed(&checker, matching->old_of[node]))
            id_array_add(unplaced, node);
    checker.is_adrift = 2 * (count - unplaced->len) < MIN(count, matching->recent_count);
    struct pool scratch = {0};
    bool passes = true;
    for (uint32_t i = 0; i < working->inhibitions->len && passes; i++) {
        const struct inhibition *inhibition = working->inhibitions->pdata[i];
        checker.id = inhibition->record->id;
        passes = is_waived(request, checker.id) ||
                 check_closure(
                     &checker,
                     pins_restate(inhibition->record, &working->site, working->catalog, &scratch),
                     error);
    }
    pool_clear(&scratch);
    return passes;
}
