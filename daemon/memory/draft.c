#include "daemon/memory/draft.h"

#include "daemon/memory/ids.h"

struct draft {
    GPtrArray *segments;
    /* Of int64_t. */
    GArray *episodes[EPISODE_COLUMN_COUNT];
    GArray *moves;
    GArray *durations;
};

struct draft *draft_new(void)
{
    struct draft *draft = g_new(struct draft, 1);
    draft->segments = g_ptr_array_new_with_free_func((GDestroyNotify)segment_unref);
    for (int column = 0; column < EPISODE_COLUMN_COUNT; column++)
        draft->episodes[column] = g_array_new(false, false, sizeof(int64_t));
    draft->moves = id_array_new();
    draft->durations = id_array_new();
    return draft;
}

static uint32_t episode_count(const struct draft *draft)
{
    return draft->episodes[COLUMN_SEQUENCE]->len;
}

static const int64_t *episode_column(const struct draft *draft, enum column column)
{
    return (const int64_t *)draft->episodes[column]->data;
}

static void pack_ids(GByteArray *out, const GArray *ids)
{
    packed_append_u32(out, ids_of(ids).at, ids->len);
}

struct posting_list {
    /* First its length, then where its next entry goes. */
    uint32_t cursor;
    /* A mark that keeps an episode from being listed twice. */
    uint32_t last_episode;
};

/* Without `postings` this only counts. */
G_ALWAYS_INLINE static inline void distribute(const struct draft *draft, struct posting_list *lists,
                                              uint32_t *postings)
{
    const int64_t *first = episode_column(draft, COLUMN_FIRST_MOVE);
    const uint32_t *moves = ids_of(draft->moves).at;
    for (uint32_t episode = 0, count = episode_count(draft); episode < count; episode++) {
        for (int64_t i = first[episode]; i < first[episode + 1]; i++) {
            struct posting_list *list = &lists[moves[i]];
            if (list->last_episode == episode + 1)
                continue;
            list->last_episode = episode + 1;
            if (postings)
                postings[list->cursor] = episode;
            list->cursor++;
        }
    }
}

/* Transposes W with a counting sort. */
static void pack_index(GByteArray *out, const struct draft *draft)
{
    uint32_t move_bound = 1;
    FOR_EACH_ID (move, ids_of(draft->moves))
        move_bound = MAX(move_bound, move + 1);
    g_autofree struct posting_list *lists = g_new0(struct posting_list, move_bound);
    distribute(draft, lists, NULL);

    g_autoptr(GArray) indexed_moves = id_array_new();
    g_autoptr(GArray) first_postings = id_array_new();
    uint32_t distinct = 0;
    for (uint32_t move = 0; move < move_bound; move++)
        distinct += lists[move].cursor > 0;
    /* A few empty lists cost less than having to search for a move. */
    bool lists_every_move = distinct > move_bound / 2;
    uint32_t total = 0;
    for (uint32_t move = 1; move < move_bound; move++) {
        uint32_t length = lists[move].cursor;
        if (length == 0 && !lists_every_move)
            continue;
        id_array_add(indexed_moves, move);
        id_array_add(first_postings, total);
        lists[move] = (struct posting_list){.cursor = total};
        total += length;
    }
    id_array_add(first_postings, total);

    g_autofree uint32_t *postings = g_new(uint32_t, total);
    distribute(draft, lists, postings);
    pack_ids(out, indexed_moves);
    pack_ids(out, first_postings);
    packed_append_u32(out, postings, total);
}

static struct recency recency_at(const struct draft *draft, uint32_t episode)
{
    return (struct recency){episode_column(draft, COLUMN_START)[episode],
                            (uint64_t)episode_column(draft, COLUMN_ID)[episode]};
}

static void pack_newest(GByteArray *out, const struct draft *draft)
{
    g_autoptr(GArray) strides = id_array_new();
    uint32_t newest = 0;
    for (uint32_t episode = 0, count = episode_count(draft); episode < count; episode++) {
        if (is_newer(recency_at(draft, episode), recency_at(draft, newest)))
            newest = episode;
        if ((episode + 1) % SEGMENT_NEWEST_STRIDE == 0 || episode + 1 == count)
            id_array_add(strides, newest);
    }
    pack_ids(out, strides);
}

static void mark_move_boundary(struct draft *draft)
{
    int64_t position = draft->moves->len;
    g_array_append_val(draft->episodes[COLUMN_FIRST_MOVE], position);
}

static void cut_segment(struct draft *draft)
{
    mark_move_boundary(draft);
    GByteArray *out = g_byte_array_sized_new(8 * draft->moves->len + 32 * episode_count(draft));
    for (int column = 0; column < EPISODE_COLUMN_COUNT; column++)
        packed_append_i64(out, episode_column(draft, column), draft->episodes[column]->len);
    pack_ids(out, draft->moves);
    pack_ids(out, draft->durations);
    pack_index(out, draft);
    pack_newest(out, draft);
    g_ptr_array_add(draft->segments, segment_open(packed_finish(out)));

    for (int column = 0; column < EPISODE_COLUMN_COUNT; column++)
        g_array_set_size(draft->episodes[column], 0);
    g_array_set_size(draft->moves, 0);
    g_array_set_size(draft->durations, 0);
}

struct draft_moves draft_add(struct draft *draft, struct episode_header header, uint32_t move_count)
{
    if (episode_count(draft) == SEGMENT_MAX_EPISODES || draft->moves->len >= SEGMENT_FULL_MOVES)
        cut_segment(draft);
    for (int column = 0; column < COLUMN_FIRST_MOVE; column++)
        g_array_append_val(draft->episodes[column], header.of[column]);
    mark_move_boundary(draft);
    uint32_t first = draft->moves->len;
    g_array_set_size(draft->moves, first + move_count);
    g_array_set_size(draft->durations, first + move_count);
    return (struct draft_moves){&g_array_index(draft->moves, uint32_t, first),
                                &g_array_index(draft->durations, uint32_t, first)};
}

void draft_copy(struct draft *draft, struct episode episode)
{
    struct episode_header header;
    for (int column = 0; column < COLUMN_FIRST_MOVE; column++)
        header.of[column] = (int64_t)episode_get(episode, column);
    struct range range = episode_moves(episode);
    struct draft_moves room = draft_add(draft, header, range.end - range.begin);
    struct packed moves = episode.segment->columns[COLUMN_MOVE];
    struct packed durations = episode.segment->columns[COLUMN_DURATION];
    for (uint32_t i = range.begin; i < range.end; i++) {
        *room.moves++ = (uint32_t)packed_get(&moves, i);
        *room.durations++ = (uint32_t)packed_get(&durations, i);
    }
}

GPtrArray *draft_finish(struct draft *draft)
{
    if (episode_count(draft) > 0)
        cut_segment(draft);
    GPtrArray *segments = draft->segments;
    for (int column = 0; column < EPISODE_COLUMN_COUNT; column++)
        g_array_unref(draft->episodes[column]);
    g_array_unref(draft->moves);
    g_array_unref(draft->durations);
    g_free(draft);
    return segments;
}
