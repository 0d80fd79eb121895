#include "daemon/writer/site/matching.h"

#include "daemon/base/hash.h"
#include "daemon/writer/site/frames.h"
#include "proto/contract.h"

typedef Enad__V1__MapNode MapNode;

enum {
    /* Beyond this, so many nodes share a position that it tells nothing. */
    MAX_PAIRS = 2000000
};

struct pair {
    uint32_t old;
    uint32_t node;
    uint32_t score;
};

struct matcher {
    struct matching *result;
    const struct site *site;
    const struct site_map *draft;
    uint32_t count;
};

static const MapNode *old_node(const struct matcher *matcher, uint32_t old)
{
    return matcher->result->olds->pdata[old];
}

static const char *old_name(const struct matcher *matcher, uint32_t old)
{
    return key_name(matcher->result->old_keys->pdata[old]);
}

static const MapNode *new_node(const struct matcher *matcher, uint32_t node)
{
    return matcher->draft->definition->nodes[node];
}

static void add_old(struct matcher *matcher, MapNode *node, char *key)
{
    g_ptr_array_add(matcher->result->originals, node);
    g_ptr_array_add(matcher->result->olds, node);
    g_ptr_array_add(matcher->result->old_keys, key);
    g_hash_table_insert(matcher->result->by_key, key, GUINT_TO_POINTER(matcher->result->olds->len));
}

static void list_olds(struct matcher *matcher)
{
    const struct site *site = matcher->site;
    for (size_t i = 0; site->map && i < site->map->definition->n_nodes; i++)
        add_old(matcher, site->map->definition->nodes[i], site->map->keys[i]);
    for (size_t i = 0; site->lineage && i < site->lineage->definition->n_absent_nodes; i++) {
        MapNode *node = site->lineage->definition->absent_nodes[i];
        add_old(matcher, node, node->name);
    }
    matcher->result->recent_count =
        site->map ? (uint32_t)site->map->definition->n_nodes : matcher->result->olds->len;
}

static void list_neighbours(struct groups *neighbours, const struct site_map *map, uint32_t nodes)
{
    uint32_t ends = map ? 2 * (uint32_t)map->definition->n_edges : 0;
    g_autofree uint32_t *owners = g_new0(uint32_t, ends + 1);
    for (uint32_t i = 0; i < ends; i++)
        owners[i] = i % 2 ? map->edges[i / 2].to : map->edges[i / 2].from;
    groups_init(neighbours, owners, ends, nodes);
    for (uint32_t i = 0; i < ends; i++)
        neighbours->members[i] = owners[neighbours->members[i] ^ 1];
}

static bool is_open(const struct matcher *matcher, uint32_t node)
{
    return matcher->result->old_of[node] == UNMATCHED && !matcher->result->settled[node];
}

static bool is_free(const struct matcher *matcher, uint32_t old)
{
    return old != UNMATCHED && matcher->result->new_of[old] == UNMATCHED;
}

static void join(struct matcher *matcher, uint32_t old, uint32_t node)
{
    matcher->result->old_of[node] = old;
    matcher->result->new_of[old] = node;
}

/* A name that a renaming gave finds its place, even if the map uses the old name for another. */
static void find_namesakes(struct matcher *matcher, struct catalog *catalog)
{
    g_autoptr(GHashTable) synonyms = places_index_synonyms(matcher->site, catalog);
    g_autofree bool *renamed = g_new0(bool, matcher->result->olds->len + 1);
    g_autofree bool *is_given = g_new0(bool, matcher->count + 1);
    for (uint32_t node = 0; node < matcher->count; node++) {
        const char *key = places_key(matcher->site, new_node(matcher, node)->name);
        const char *present = places_present_key(matcher->site, catalog, key);
        uint32_t old = matching_old_with_key(matcher->result, key);
        const GPtrArray *keys = old == UNMATCHED ? g_hash_table_lookup(synonyms, present) : NULL;
        for (uint32_t i = 0; keys && i < keys->len && old == UNMATCHED; i++)
            old = matching_old_with_key(matcher->result, keys->pdata[i]);
        is_given[node] = keys && old != UNMATCHED && g_str_equal(keys->pdata[0], present);
        if (is_given[node])
            renamed[old] = true;
        matcher->result->namesakes[node] = old;
    }
    for (uint32_t node = 0; node < matcher->count; node++) {
        uint32_t old = matcher->result->namesakes[node];
        if (old != UNMATCHED && renamed[old] && !is_given[node] &&
            !(old_node(matcher, old)->position && new_node(matcher, node)->position))
            matcher->result->namesakes[node] = UNMATCHED;
    }
}

static bool settle(struct matcher *matcher, const Enad__V1__Renaming *same, GError **error)
{
    uint32_t node = site_map_find_key(matcher->draft, same->new_name);
    uint32_t old = matching_old_with_key(matcher->result, places_key(matcher->site, same->node));
    if (node == NOT_ON_MAP)
        return FAIL(error, INVALID_ARGUMENT, "the new map has no node '%s'", same->new_name);
    if (*same->node && old == UNMATCHED)
        return FAIL(error, INVALID_ARGUMENT, "the old map has no node '%s'", same->node);
    if (matcher->result->settled[node] || (*same->node && !is_free(matcher, old)))
        return FAIL(error, INVALID_ARGUMENT, "same_places has '%s' twice",
                    matcher->result->settled[node] ? same->new_name : same->node);
    matcher->result->settled[node] = true;
    if (*same->node)
        join(matcher, old, node);
    return true;
}

static double distance(const struct matcher *matcher, uint32_t old, uint32_t node)
{
    return node_distance(old_node(matcher, old), new_node(matcher, node));
}

/* Those without a position match at any distance. */
static void match_names(struct matcher *matcher, double within)
{
    for (uint32_t node = 0; node < matcher->count; node++) {
        uint32_t old = matcher->result->namesakes[node];
        if (is_open(matcher, node) && is_free(matcher, old) &&
            !(distance(matcher, old, node) > within))
            join(matcher, old, node);
    }
}

/* How many of the node's neighbours are the old one's too. An unmatched one goes by its name. */
static uint32_t count_common_ends(const struct matcher *matcher, uint32_t old, uint32_t node)
{
    g_autoptr(GArray) ends = id_array_new();
    FOR_EACH_ID (end, groups_get(&matcher->result->new_neighbours, node))
        id_array_add(ends,
                     is_open(matcher, end) && is_free(matcher, matcher->result->namesakes[end])
                         ? matcher->result->namesakes[end]
                         : matcher->result->old_of[end]);
    id_array_make_set(ends);
    uint32_t count = 0;
    FOR_EACH_ID (end, groups_get(&matcher->result->old_neighbours, old))
        count += id_set_has(ids_of(ends), end);
    return count;
}

static bool ends_disagree(const struct matcher *matcher, uint32_t old, uint32_t node)
{
    return groups_get(&matcher->result->old_neighbours, old).count &&
           groups_get(&matcher->result->new_neighbours, node).count &&
           count_common_ends(matcher, old, node) == 0;
}

/* Adds to `pairs` each open node and free old one that lie within the radius of each other. */
static void find_pairs(const struct matcher *matcher, double within, GArray *pairs)
{
    g_autoptr(GPtrArray) poses = g_ptr_array_new();
    g_autoptr(GArray) olds = id_array_new();
    Enad__V1__Region box = {
        .min_x = INFINITY, .min_y = INFINITY, .max_x = -INFINITY, .max_y = -INFINITY};
    for (uint32_t old = 0; old < matcher->result->olds->len; old++) {
        Enad__V1__Pose *pose = old_node(matcher, old)->position;
        if (!pose || !is_free(matcher, old))
            continue;
        g_ptr_array_add(poses, pose);
        id_array_add(olds, old);
        box = (Enad__V1__Region){.min_x = MIN(box.min_x, pose->x),
                                 .min_y = MIN(box.min_y, pose->y),
                                 .max_x = MAX(box.max_x, pose->x + 1),
                                 .max_y = MAX(box.max_y, pose->y + 1)};
    }
    if (olds->len == 0)
        return;
    struct point_grid grid;
    point_grid_init(&grid, &box, (Enad__V1__Pose **)poses->pdata, poses->len);
    g_autoptr(GArray) found = neighbours_new();
    for (uint32_t node = 0; node < matcher->count && pairs->len < MAX_PAIRS; node++) {
        if (!is_open(matcher, node) || !new_node(matcher, node)->position)
            continue;
        point_grid_find(&grid, point_of(new_node(matcher, node)->position), within, found);
        FOR_EACH_ELEMENT (struct neighbour, near, found) {
            struct pair pair = {ids_of(olds).at[near->index], node, 0};
            if (distance(matcher, pair.old, node) <= within)
                g_array_append_val(pairs, pair);
        }
    }
    point_grid_clear(&grid);
}

/* Joins the pairs in which each is the other's only choice, or its best by their ends. */
static void join_clear_pairs(struct matcher *matcher, const GArray *pairs, bool by_ends)
{
    struct best {
        uint32_t score;
        uint32_t ties;
    };
    g_autofree struct best *of_old = g_new0(struct best, matcher->result->olds->len + 1);
    g_autofree struct best *of_new = g_new0(struct best, matcher->count + 1);
    FOR_EACH_ELEMENT (struct pair, pair, pairs) {
        bool is_possible = is_open(matcher, pair->node) && is_free(matcher, pair->old);
        pair->score = is_possible;
        if (is_possible && by_ends)
            pair->score += count_common_ends(matcher, pair->old, pair->node);
        struct best *sides[] = {&of_old[pair->old], &of_new[pair->node]};
        for (size_t i = 0; i < G_N_ELEMENTS(sides); i++)
            if (pair->score > sides[i]->score)
                *sides[i] = (struct best){pair->score, 0};
            else
                sides[i]->ties += pair->score == sides[i]->score;
    }
    FOR_EACH_ELEMENT (struct pair, pair, pairs) {
        struct best old = of_old[pair->old];
        struct best node = of_new[pair->node];
        if (pair->score && pair->score == old.score && pair->score == node.score && !old.ties &&
            !node.ties)
            join(matcher, pair->old, pair->node);
    }
}

static bool match_positions(struct matcher *matcher, double within, GError **error)
{
    match_names(matcher, within);
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(struct pair));
    find_pairs(matcher, within, pairs);
    if (pairs->len < MAX_PAIRS) {
        join_clear_pairs(matcher, pairs, false);
        join_clear_pairs(matcher, pairs, true);
    }
    FOR_EACH_ELEMENT (struct pair, pair, pairs)
        if (is_open(matcher, pair->node) && is_free(matcher, pair->old))
            return FAIL(error, CONFLICT,
                        "'%s' of the new map may be the old '%s', but other nodes lie at that "
                        "place too" HOW_TO_SETTLE,
                        new_node(matcher, pair->node)->name, old_name(matcher, pair->old));
    return true;
}

/* For a node that kept its name but not its position, or its position but not its name. */
static bool check_ends(const struct matcher *matcher, uint32_t node, GError **error)
{
    uint32_t old = matcher->result->old_of[node];
    if (old == UNMATCHED || matcher->result->settled[node])
        return true;
    bool moved = distance(matcher, old, node) > NEARBY;
    if ((!moved && old == matcher->result->namesakes[node]) || !ends_disagree(matcher, old, node))
        return true;
    return FAIL(error, CONFLICT,
                "'%s' of the new map has the %s of the old '%s', but neither its %s nor any of its "
                "neighbours, so it may be that place or another" HOW_TO_SETTLE,
                new_node(matcher, node)->name, moved ? "name" : "position", old_name(matcher, old),
                moved ? "position" : "name");
}

/* Amid a renumbering, a place that was also moved looks like one removed and one added. */
static bool check_leftover(const struct matcher *matcher, uint32_t node, const bool *name_is_taken,
                           GError **error)
{
    bool took_name = matcher->result->namesakes[node] != UNMATCHED;
    FOR_EACH_ID (end, groups_get(&matcher->result->new_neighbours, node)) {
        uint32_t old_end = matcher->result->old_of[end];
        if (old_end == UNMATCHED)
            continue;
        FOR_EACH_ID (old, groups_get(&matcher->result->old_neighbours, old_end))
            if (is_free(matcher, old) && (took_name || name_is_taken[old]) &&
                !isnan(distance(matcher, old, node)))
                return FAIL(error, CONFLICT,
                            "'%s' of the new map may be the old '%s', moved and renumbered, or a "
                            "new place" HOW_TO_SETTLE,
                            new_node(matcher, node)->name, old_name(matcher, old));
    }
    return true;
}

static bool match_all(struct matcher *matcher, const Enad__V1__LoadMapRequest *request,
                      bool is_wary, GError **error)
{
    for (size_t i = 0; i < request->n_same_places; i++)
        if (!settle(matcher, request->same_places[i], error))
            return false;
    bool by_name = request->match_by_name;
    if (!by_name &&
        !(frames_align(matcher->result, matcher->draft, is_wary, error) &&
          match_positions(matcher, SAME_SPOT, error) && match_positions(matcher, NEARBY, error)))
        return false;
    match_names(matcher, INFINITY);
    g_autofree bool *name_is_taken = g_new0(bool, matcher->result->olds->len + 1);
    for (uint32_t node = 0; node < matcher->count; node++)
        if (matcher->result->namesakes[node] != UNMATCHED)
            name_is_taken[matcher->result->namesakes[node]] = true;
    for (uint32_t node = 0; node < matcher->count && !by_name; node++)
        if (!check_ends(matcher, node, error) ||
            (is_open(matcher, node) && !check_leftover(matcher, node, name_is_taken, error)))
            return false;
    return true;
}

bool matching_find(struct matching *matching, const struct site *site, struct catalog *catalog,
                   const struct site_map *draft, const Enad__V1__LoadMapRequest *request,
                   bool is_wary, GError **error)
{
    uint32_t count = (uint32_t)draft->definition->n_nodes;
    *matching = (struct matching){
        .originals = g_ptr_array_new(),
        .olds = g_ptr_array_new(),
        .old_keys = g_ptr_array_new(),
        .by_key = g_hash_table_new(hash_text, g_str_equal),
        .old_of = all_unmatched(count),
        .namesakes = all_unmatched(count),
        .settled = g_new0(bool, count + 1),
    };
    struct matcher matcher = {matching, site, draft, count};
    list_olds(&matcher);
    matching->new_of = all_unmatched(matching->olds->len);
    list_neighbours(&matching->old_neighbours, site->map, matching->olds->len);
    list_neighbours(&matching->new_neighbours, draft, count);
    find_namesakes(&matcher, catalog);
    return match_all(&matcher, request, is_wary, error);
}

void matching_clear(struct matching *matching)
{
    g_ptr_array_unref(matching->originals);
    g_ptr_array_unref(matching->olds);
    g_ptr_array_unref(matching->old_keys);
    g_free(matching->old_of);
    g_free(matching->new_of);
    g_free(matching->namesakes);
    g_free(matching->settled);
    g_hash_table_unref(matching->by_key);
    groups_clear(&matching->old_neighbours);
    groups_clear(&matching->new_neighbours);
    pool_clear(&matching->storage);
}
