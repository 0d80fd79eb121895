#include "daemon/evidence/citations.h"

enum {
    /* Shorter episodes are read again for each step. */
    LONG_EPISODE_MOVES = 256
};

struct step {
    struct route_reader *reader;
    uint32_t action;
};

struct route_reader route_reader_new(const struct selection *selection, const struct marks *marks,
                                     const struct votes *votes, struct ids route, struct pool *pool)
{
    const struct topology *topology = selection->memory->topology;
    uint32_t *places = POOL_ZEROS(pool, uint32_t, topology->node_count);
    for (uint32_t i = 0; i < route.count; i++) {
        places[route.at[i]] = i + 1;
        marks_set(marks, moves_into(topology, route.at[i]), MARK_ROUTE);
    }
    FOR_EACH_ID (move, marks->goal_moves)
        places[topology->moves[move].to] = route.count;
    return (struct route_reader){selection, marks, votes, pool, route, places, NULL};
}

void route_reader_clear(struct route_reader *reader)
{
    FOR_EACH_ID (node, reader->route)
        marks_unset(reader->marks, moves_into(reader->selection->memory->topology, node),
                    MARK_ROUTE);
    g_clear_pointer(&reader->long_episodes, g_hash_table_unref);
}

/* The farthest place ahead of a move, given that of the next. */
static inline uint32_t farthest_from(const struct route_reader *reader, uint32_t move,
                                     uint32_t later)
{
    if (reader->marks->of[move] & MARK_BLOCKED)
        return 0;
    return MAX(later, reader->places[reader->selection->memory->topology->moves[move].to]);
}

static GHashTable *read_long_episode(const struct route_reader *reader, struct episode episode)
{
    const struct topology *topology = reader->selection->memory->topology;
    GHashTable *table = g_hash_table_new(NULL, NULL);
    uint32_t farthest = 0;
    for (struct range range = episode_moves(episode); --range.end > range.begin;) {
        uint32_t move = episode_move_at(episode, range.end);
        void *action = GUINT_TO_POINTER(topology->moves[move].action);
        farthest = farthest_from(reader, move, farthest);
        if (farthest > GPOINTER_TO_UINT(g_hash_table_lookup(table, action)))
            g_hash_table_insert(table, action, GUINT_TO_POINTER(farthest));
    }
    return table;
}

static uint32_t look_up_long_episode(struct step step, struct episode episode)
{
    struct route_reader *reader = step.reader;
    void *sequence = GSIZE_TO_POINTER(episode_get(episode, COLUMN_SEQUENCE));
    GHashTable *table = g_hash_table_lookup(reader->long_episodes, sequence);
    if (!table)
        g_hash_table_insert(reader->long_episodes, sequence,
                            table = read_long_episode(reader, episode));
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, GUINT_TO_POINTER(step.action)));
}

/* The farthest place that the episode reached after the action, with nothing blocked between. */
static uint32_t farthest_place(struct step step, struct episode episode)
{
    struct range range = episode_moves(episode);
    if (step.reader->long_episodes && range.end - range.begin > LONG_EPISODE_MOVES)
        return look_up_long_episode(step, episode);
    const struct packed moves = episode.segment->columns[COLUMN_MOVE];
    const uint8_t *marks = step.reader->marks->of;
    uint32_t farthest = 0;
    uint32_t after_action = 0;
    while (--range.end > range.begin) {
        uint32_t move = (uint32_t)packed_get(&moves, range.end);
        if (!marks[move])
            continue;
        farthest = farthest_from(step.reader, move, farthest);
        after_action = marks[move] & MARK_ACTION ? MAX(after_action, farthest) : after_action;
    }
    return after_action;
}

static double weigh_voter(void *data, struct episode episode)
{
    const struct step *step = data;
    return farthest_place(*step, episode) == step->reader->route.count;
}

static struct citation cite_subgoal(struct step step, struct scan_filter filter, uint32_t index,
                                    size_t max_terms)
{
    g_autoptr(GArray) reachers = g_array_new(false, false, sizeof(struct episode));
    uint32_t farthest = index + 1;
    struct scan scan;
    scan_begin(&scan, filter);
    for (struct episode episode; scan_next(&scan, &episode);) {
        uint32_t place = farthest_place(step, episode);
        if (place < farthest)
            continue;
        if (place > farthest)
            g_array_set_size(reachers, 0);
        farthest = place;
        g_array_append_val(reachers, episode);
    }
    struct shortlist list = {.terms = terms_new(), .limit = max_terms};
    for (uint32_t i = 0; i < reachers->len; i++)
        shortlist_offer(&list, g_array_index(reachers, struct episode, i), 1);
    return (struct citation){
        evidence_from_list(&list, reachers->len, reachers->len, step.reader->pool), filter.layer,
        reachers->len ? step.reader->route.at[farthest - 1] : NOWHERE};
}

static struct citation cite(struct step step, struct scan_filter filter, uint32_t index,
                            size_t max_terms)
{
    const struct votes *votes = step.reader->votes;
    uint32_t layers = selection_layer_count(filter.selection);
    for (uint32_t layer = layers; layer-- > 0;) {
        struct term_source source = {filter, weigh_voter, &step,
                                     vote_of(&votes->counts, layer, step.action)};
        source.filter.layer = layer;
        source.filter.set = votes->voters;
        if (source.known_count)
            return (struct citation){evidence_gather(source, max_terms, step.reader->pool), layer,
                                     NOWHERE};
    }
    struct citation citation = {0};
    for (uint32_t layer = layers; layer-- > 0 && citation.subgoal == NOWHERE;) {
        filter.layer = layer;
        citation = cite_subgoal(step, filter, index, max_terms);
    }
    return citation;
}

struct citation cite_step(struct route_reader *reader, uint32_t index, uint32_t action,
                          size_t max_terms)
{
    const struct memory *memory = reader->selection->memory;
    struct scan_filter filter = {memory, moves_of(memory->topology, action),
                                 .selection = reader->selection};
    /* A plan of one step reads each episode once anyway. */
    if (index > 0 && !reader->long_episodes)
        reader->long_episodes =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    marks_set(reader->marks, filter.moves, MARK_ACTION);
    struct citation citation = cite((struct step){reader, action}, filter, index, max_terms);
    marks_unset(reader->marks, filter.moves, MARK_ACTION);
    return citation;
}
