#include "daemon/evidence/citations.h"

enum {
    /* Shorter episodes are read again for each step. */
    LONG_EPISODE_MOVES = 256,
};

struct step {
    struct route_reader *reader;
    /* The moves that count, which are marked, as are those back to their node. */
    struct ids moves;
};

/* For the route's nodes from index `begin` up to `end`. */
static void mark_route(const struct route_reader *reader, uint32_t begin, uint32_t end,
                       bool is_marked)
{
    for (uint32_t i = begin; i < end; i++)
        (is_marked ? marks_set : marks_unset)(
            reader->marks, moves_into(reader->selection->memory->topology, reader->route.at[i]),
            MARK_ROUTE);
}

struct route_reader route_reader_new(const struct selection *selection, const struct marks *marks,
                                     const struct votes *votes, struct ids route, struct pool *pool)
{
    const struct topology *topology = selection->memory->topology;
    uint32_t *places = POOL_ZEROS(pool, uint32_t, topology->node_count);
    for (uint32_t i = 0; i < route.count; i++)
        places[route.at[i]] = i + 1;
    FOR_EACH_ID (move, marks->goal_moves)
        places[topology->moves[move].to] = route.count;
    struct route_reader reader = {selection, marks, votes, pool, route, places, NULL};
    mark_route(&reader, 0, route.count, true);
    return reader;
}

void route_reader_clear(struct route_reader *reader)
{
    mark_route(reader, 0, reader->route.count, false);
    g_clear_pointer(&reader->long_episodes, g_hash_table_unref);
}

static inline uint32_t place_after(const struct route_reader *reader, uint32_t move)
{
    return reader->places[reader->selection->memory->topology->moves[move].to];
}

/* A move of an episode that reached a farther place than all moves between it and the one being
 * read. */
struct record {
    uint32_t position;
    uint32_t place;
};

/* The records lie ever nearer. Returns the farthest place up to this position. */
static uint32_t farthest_until(const GArray *records, uint32_t position)
{
    const struct record *at = (const struct record *)records->data;
    uint32_t low = 0;
    for (uint32_t high = records->len - 1; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (at[middle].position <= position)
            high = middle;
        else
            low = middle + 1;
    }
    return at[low].place;
}

/* As farthest_place, for all of its moves at once. */
static GHashTable *read_long_episode(const struct route_reader *reader, struct episode episode)
{
    const struct topology *topology = reader->selection->memory->topology;
    GHashTable *table = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) next_arrivals = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) records = g_array_new(false, false, sizeof(struct record));
    for (struct range range = episode_moves(episode); --range.end > range.begin;) {
        uint32_t move = episode_move_at(episode, range.end);
        struct record record = {range.end, place_after(reader, move)};
        bool is_blocked = reader->marks->of[move] & MARK_BLOCKED;
        uint32_t kept = is_blocked ? 0 : records->len;
        while (kept && g_array_index(records, struct record, kept - 1).place <= record.place)
            kept--;
        g_array_set_size(records, kept);
        g_hash_table_insert(next_arrivals, GUINT_TO_POINTER(topology->moves[move].to),
                            GUINT_TO_POINTER(range.end));
        if (is_blocked)
            continue;
        g_array_append_val(records, record);
        void *back =
            g_hash_table_lookup(next_arrivals, GUINT_TO_POINTER(move_origin(topology, move)));
        uint32_t farthest = farthest_until(records, back ? GPOINTER_TO_UINT(back) : UINT32_MAX);
        if (farthest > GPOINTER_TO_UINT(g_hash_table_lookup(table, GUINT_TO_POINTER(move))))
            g_hash_table_insert(table, GUINT_TO_POINTER(move), GUINT_TO_POINTER(farthest));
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
    uint32_t farthest = 0;
    FOR_EACH_ID (move, step.moves)
        farthest =
            MAX(farthest, GPOINTER_TO_UINT(g_hash_table_lookup(table, GUINT_TO_POINTER(move))));
    return farthest;
}

/* The farthest place that the episode reached after one of the moves, before it passed anything
 * blocked or came back. */
static uint32_t farthest_place(struct step step, struct episode episode)
{
    struct range range = episode_moves(episode);
    if (step.reader->long_episodes && range.end - range.begin > LONG_EPISODE_MOVES)
        return look_up_long_episode(step, episode);
    const struct packed moves = episode.segment->columns[COLUMN_MOVE];
    const uint8_t *marks = step.reader->marks->of;
    /* Most episodes touch nothing that is still of interest, which is seen without a branch. */
    uint8_t touched = 0;
    for (uint32_t i = range.begin; i < range.end; i++)
        touched |= marks[packed_get(&moves, i)];
    if (!(touched & (MARK_ROUTE | MARK_GOAL)))
        return 0;
    uint32_t farthest = 0;
    uint32_t after_action = 0;
    while (--range.end > range.begin) {
        uint32_t move = (uint32_t)packed_get(&moves, range.end);
        if (!marks[move])
            continue;
        uint32_t place = marks[move] & MARK_BLOCKED ? 0 : place_after(step.reader, move);
        farthest = marks[move] & (MARK_BLOCKED | MARK_RETURN) ? place : MAX(farthest, place);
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
    /* The nodes before the farthest so far lose their marks, but not so many that it takes long. */
    uint32_t unmarked = index;
    struct scan scan;
    scan_begin(&scan, filter);
    for (struct episode episode; scan_next(&scan, &episode);) {
        uint32_t place = farthest_place(step, episode);
        if (place < farthest)
            continue;
        if (place > farthest)
            g_array_set_size(reachers, 0);
        farthest = place;
        uint32_t end = MIN(farthest - 1, index + LONG_EPISODE_MOVES);
        mark_route(step.reader, unmarked, end, false);
        unmarked = end;
        g_array_append_val(reachers, episode);
    }
    mark_route(step.reader, index, unmarked, true);
    struct shortlist list = {.terms = terms_new(), .limit = max_terms};
    for (uint32_t i = 0; i < reachers->len; i++)
        shortlist_offer(&list, g_array_index(reachers, struct episode, i), 1);
    bool falls_short = reachers->len && farthest < step.reader->route.count;
    return (struct citation){
        evidence_from_list(&list, reachers->len, reachers->len, step.reader->pool), filter.layer,
        falls_short ? step.reader->route.at[farthest - 1] : NOWHERE, step.moves};
}

/* `action` is 0 if its votes do not speak for these moves. */
static struct citation cite(struct step step, struct scan_filter filter, uint32_t action,
                            uint32_t index, size_t max_terms)
{
    const struct votes *votes = step.reader->votes;
    uint32_t layers = selection_layer_count(filter.selection);
    for (uint32_t layer = layers; layer-- > 0;) {
        struct term_source source = {filter, weigh_voter, &step,
                                     vote_of(&votes->counts, layer, action)};
        source.filter.layer = layer;
        source.filter.set = votes->voters;
        if (source.known_count)
            return (struct citation){evidence_gather(source, max_terms, step.reader->pool), layer,
                                     NOWHERE, step.moves};
    }
    struct citation citation = {0};
    for (uint32_t layer = layers; layer-- > 0 && citation.evidence.count == 0;) {
        filter.layer = layer;
        citation = cite_subgoal(step, filter, index, max_terms);
    }
    return citation;
}

/* A try that failed supports nothing, unless the route relies on just that outcome. */
static struct ids list_like_moves(const struct topology *topology, uint32_t taken,
                                  struct pool *pool)
{
    struct ids all = moves_of(topology, topology->moves[taken].action);
    uint32_t *moves = POOL_ARRAY(pool, uint32_t, all.count);
    uint32_t count = 0;
    FOR_EACH_ID (move, all)
        if (topology->failures[taken] ? topology->moves[move].to == topology->moves[taken].to
                                      : !topology->failures[move])
            moves[count++] = move;
    return (struct ids){moves, count};
}

struct citation cite_step(struct route_reader *reader, uint32_t index, uint32_t move,
                          size_t max_terms)
{
    const struct memory *memory = reader->selection->memory;
    const struct topology *topology = memory->topology;
    struct step step = {reader, list_like_moves(topology, move, reader->pool)};
    struct ids returns = moves_into(topology, move_origin(topology, move));
    /* A plan of one step reads each episode once anyway. */
    if (index > 0 && !reader->long_episodes)
        reader->long_episodes =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    marks_set(reader->marks, step.moves, MARK_ACTION);
    marks_set(reader->marks, returns, MARK_RETURN);
    struct citation citation =
        cite(step, (struct scan_filter){memory, step.moves, .selection = reader->selection},
             topology->failures[move] ? 0 : topology->moves[move].action, index, max_terms);
    marks_unset(reader->marks, step.moves, MARK_ACTION);
    marks_unset(reader->marks, returns, MARK_RETURN);
    return citation;
}
