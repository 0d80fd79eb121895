#include "daemon/writer/site/frames.h"

#include "daemon/base/hash.h"
#include "proto/contract.h"

typedef Enad__V1__MapNode MapNode;

enum {
    /* Each guess costs a pass over the floor, so few come from each source. */
    MAX_GUESSES = 8,
    DIRECTIONS = 8,
};

struct floor {
    char *name;
    /* The indexes of its nodes that have a position. */
    GArray *nodes;
    /* The outermost of them, which a shift leaves outermost whatever they are called. */
    const MapNode *corners[DIRECTIONS];
};

struct frame {
    char *floor;
    struct point step;
    /* How many old nodes it puts on a new one, and how many on their namesake. */
    uint32_t hits;
    uint32_t names;
};

struct aligner {
    struct matching *matching;
    MapNode **nodes;
    /* From a name to its floor, in either map; and those that only the new one has. */
    GHashTable *old_floors;
    GHashTable *new_floors;
    GPtrArray *added_floors;
    /* The set of the small squares that hold a new node. */
    GHashTable *squares;
    /* Per old node, the new one that has its name. */
    uint32_t *namesakes;
    bool is_wary;
};

static void free_floor(void *data)
{
    g_array_unref(((struct floor *)data)->nodes);
    g_free(data);
}

/* The directions are askew, so that the nodes of a row do not tie. */
static double reach(const MapNode *node, int direction)
{
    static const struct point WAYS[DIRECTIONS] = {{10, 1},   {9, 11},   {-1, 10}, {-11, 9},
                                                  {-10, -1}, {-9, -11}, {1, -10}, {11, -9}};
    return node->position->x * WAYS[direction].x + node->position->y * WAYS[direction].y;
}

static GHashTable *list_floors(MapNode *const *nodes, uint32_t count)
{
    GHashTable *floors = g_hash_table_new_full(hash_text, g_str_equal, NULL, free_floor);
    for (uint32_t i = 0; i < count; i++) {
        if (!nodes[i]->position)
            continue;
        struct floor *floor = g_hash_table_lookup(floors, nodes[i]->floor);
        if (!floor) {
            floor = g_new(struct floor, 1);
            *floor = (struct floor){nodes[i]->floor, .nodes = id_array_new()};
            g_hash_table_insert(floors, floor->name, floor);
        }
        id_array_add(floor->nodes, i);
        for (int way = 0; way < DIRECTIONS; way++)
            if (!floor->corners[way] || reach(nodes[i], way) > reach(floor->corners[way], way))
                floor->corners[way] = nodes[i];
    }
    return floors;
}

/* Wider than the tolerance, so the corners of that meet every square that it touches. */
static void *square(const char *name, double x, double y)
{
    uint64_t hash = hash_wide_bytes(name, strlen(name));
    hash = hash_wide(hash + (uint64_t)llround(x / (3 * SAME_SPOT)));
    return GSIZE_TO_POINTER(hash_wide(hash + (uint64_t)llround(y / (3 * SAME_SPOT))));
}

static bool has_node_at(const struct aligner *aligner, const char *floor, struct point point)
{
    for (int corner = 0; corner < 4; corner++)
        if (g_hash_table_contains(aligner->squares,
                                  square(floor, point.x + (corner & 1 ? SAME_SPOT : -SAME_SPOT),
                                         point.y + (corner & 2 ? SAME_SPOT : -SAME_SPOT))))
            return true;
    return false;
}

static const MapNode *old_node(const struct aligner *aligner, uint32_t old)
{
    return aligner->matching->originals->pdata[old];
}

static struct point carry(const struct frame *frame, const MapNode *node)
{
    return (struct point){CLAMP(node->position->x + frame->step.x, -MAX_METRES, MAX_METRES),
                          CLAMP(node->position->y + frame->step.y, -MAX_METRES, MAX_METRES)};
}

/* `index` is that of a new node, or UNMATCHED. */
static bool joins(const struct aligner *aligner, const struct frame *frame, uint32_t old,
                  uint32_t index)
{
    const MapNode *node = index == UNMATCHED ? NULL : aligner->nodes[index];
    return node && node->position && g_str_equal(node->floor, frame->floor) &&
           point_distance(carry(frame, old_node(aligner, old)), point_of(node->position)) <= NEARBY;
}

static struct frame rate(const struct aligner *aligner, const struct floor *floor,
                         struct frame frame)
{
    FOR_EACH_ID (old, ids_of(floor->nodes)) {
        if (!has_node_at(aligner, frame.floor, carry(&frame, old_node(aligner, old))))
            continue;
        frame.hits++;
        frame.names += joins(aligner, &frame, old, aligner->namesakes[old]);
    }
    return frame;
}

static bool is_most(uint32_t count, const struct floor *floor)
{
    return 2 * count > floor->nodes->len;
}

/* Adds the frame that puts the old node on the new, unless it is known. */
static void guess(const struct aligner *aligner, const struct floor *floor, const MapNode *old,
                  const MapNode *node, GArray *frames)
{
    if (!node->position)
        return;
    struct frame frame = {node->floor, .step = {node->position->x - old->position->x,
                                                node->position->y - old->position->y}};
    /* Any step fits a lone node. */
    if (floor->nodes->len == 1 && hypot(frame.step.x, frame.step.y) > SAME_SPOT)
        return;
    FOR_EACH_ELEMENT (struct frame, known, frames)
        if (g_str_equal(known->floor, frame.floor) &&
            point_distance(known->step, frame.step) <= SAME_SPOT)
            return;
    frame = rate(aligner, floor, frame);
    g_array_append_val(frames, frame);
}

/* `partners` has a new node, or UNMATCHED, per old one. */
static void guess_by_partners(const struct aligner *aligner, const struct floor *floor,
                              const uint32_t *partners, GArray *frames)
{
    g_autoptr(GArray) olds = id_array_new();
    FOR_EACH_ID (old, ids_of(floor->nodes))
        if (partners[old] != UNMATCHED)
            id_array_add(olds, old);
    for (uint32_t i = 0; i < olds->len; i += olds->len / MAX_GUESSES + 1) {
        uint32_t old = ids_of(olds).at[i];
        guess(aligner, floor, old_node(aligner, old), aligner->nodes[partners[old]], frames);
    }
}

static void guess_by_corners(const struct aligner *aligner, const struct floor *floor,
                             const struct floor *target, GArray *frames)
{
    for (int way = 0; target && way < DIRECTIONS; way++)
        guess(aligner, floor, floor->corners[way], target->corners[way], frames);
}

static int compare_fits(const struct frame *a, const struct frame *b)
{
    return a->hits != b->hits ? (a->hits > b->hits ? 1 : -1)
                              : (a->names > b->names) - (a->names < b->names);
}

/* The first of the frames is the unmoved one, which a shift must beat by more than names: numbers
 * that count along an aisle look shifted as soon as one is put in front. */
static const struct frame *find_best(const GArray *frames, const struct floor *floor)
{
    const struct frame *unmoved = (const struct frame *)frames->data;
    const struct frame *best = unmoved;
    FOR_EACH_ELEMENT (struct frame, frame, frames)
        if (is_most(frame->hits, floor) && compare_fits(frame, best) > 0 &&
            (frame->hits > unmoved->hits || !g_str_equal(frame->floor, unmoved->floor)))
            best = frame;
    return best;
}

static bool has_rival(const GArray *frames, const struct floor *floor, const struct frame *best)
{
    const struct frame *unmoved = (const struct frame *)frames->data;
    FOR_EACH_ELEMENT (struct frame, frame, frames) {
        bool is_elsewhere = !g_str_equal(frame->floor, best->floor) ||
                            (best != unmoved && point_distance(frame->step, best->step) > NEARBY);
        if (is_elsewhere && is_most(frame->hits, floor) &&
            (frame == unmoved || compare_fits(frame, best) == 0))
            return true;
    }
    return false;
}

/* Whether the frame joins two nodes that the request says are one. */
static bool is_requested(const struct aligner *aligner, const struct floor *floor,
                         const struct frame *frame)
{
    FOR_EACH_ID (old, ids_of(floor->nodes))
        if (joins(aligner, frame, old, aligner->matching->new_of[old]))
            return true;
    return false;
}

static bool choose_frame(const struct aligner *aligner, const struct floor *floor,
                         struct frame *result, GError **error)
{
    *result = rate(aligner, floor, (struct frame){.floor = floor->name});
    if (is_most(result->names, floor))
        return true;
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct frame));
    g_array_append_val(frames, *result);
    /* So far only the request has matched any. */
    guess_by_partners(aligner, floor, aligner->matching->new_of, frames);
    const struct frame *best = find_best(frames, floor);
    if (is_most(best->hits, floor) && is_requested(aligner, floor, best)) {
        *result = *best;
        return true;
    }
    guess_by_partners(aligner, floor, aligner->namesakes, frames);
    guess_by_corners(aligner, floor, g_hash_table_lookup(aligner->new_floors, floor->name), frames);
    for (uint32_t i = 0; i < aligner->added_floors->len; i++)
        guess_by_corners(aligner, floor, aligner->added_floors->pdata[i], frames);
    best = find_best(frames, floor);
    *result = *best;
    if (!has_rival(frames, floor, best) || (best->names == floor->nodes->len && !aligner->is_wary))
        return true;
    return FAIL(error, CONFLICT,
                "the old '%s' and the nodes around it fit the new map in several ways, so it may "
                "have another origin or other floors" HOW_TO_SETTLE,
                key_name(old_node(aligner, ids_of(floor->nodes).at[0])->name));
}

static void index_new_map(struct aligner *aligner, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const MapNode *node = aligner->nodes[i];
        if (aligner->matching->namesakes[i] != UNMATCHED)
            aligner->namesakes[aligner->matching->namesakes[i]] = i;
        if (!node->position)
            continue;
        g_hash_table_add(aligner->squares,
                         square(node->floor, node->position->x, node->position->y));
        struct floor *floor = g_hash_table_lookup(aligner->new_floors, node->floor);
        if (ids_of(floor->nodes).at[0] == i && aligner->added_floors->len < MAX_GUESSES &&
            !g_hash_table_contains(aligner->old_floors, floor->name))
            g_ptr_array_add(aligner->added_floors, floor);
    }
}

bool frames_align(struct matching *matching, const struct site_map *draft, bool is_wary,
                  GError **error)
{
    uint32_t count = (uint32_t)draft->definition->n_nodes;
    /* Absent nodes go along with their floor, but have no say. */
    g_autoptr(GHashTable) old_floors =
        list_floors((MapNode **)matching->originals->pdata, matching->recent_count);
    g_autoptr(GHashTable) new_floors = list_floors(draft->definition->nodes, count);
    g_autoptr(GPtrArray) added_floors = g_ptr_array_new();
    g_autoptr(GHashTable) squares = g_hash_table_new(hash_number, NULL);
    g_autofree uint32_t *namesakes = all_unmatched(matching->olds->len);
    struct aligner aligner = {matching,     draft->definition->nodes,
                              old_floors,   new_floors,
                              added_floors, squares,
                              namesakes,    is_wary};
    index_new_map(&aligner, count);
    g_autoptr(GHashTable) frames = g_hash_table_new_full(hash_text, g_str_equal, NULL, g_free);
    for (uint32_t old = 0; old < matching->olds->len; old++) {
        const MapNode *was = old_node(&aligner, old);
        const struct floor *floor = g_hash_table_lookup(old_floors, was->floor);
        if (!floor || !was->position)
            continue;
        struct frame *frame = g_hash_table_lookup(frames, floor->name);
        if (!frame) {
            g_hash_table_insert(frames, floor->name, frame = g_new(struct frame, 1));
            if (!choose_frame(&aligner, floor, frame, error))
                return false;
        }
        MapNode *node = matching->olds->pdata[old] = POOL_ARRAY(&matching->storage, MapNode, 1);
        *node = *was;
        node->floor = frame->floor;
        node->position = pose_new(&matching->storage, carry(frame, was));
    }
    return true;
}
