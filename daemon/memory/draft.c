#include "daemon/memory/draft.h"

#include "daemon/base/ids.h"

struct draft {
    GPtrArray *segments;
    /* With room for one more, for where the last one's moves end. */
    int64_t *episodes[EPISODE_COLUMN_COUNT];
    uint32_t episode_count;
    uint32_t episode_room;
    uint32_t *moves;
    uint32_t *durations;
    uint32_t move_count;
    size_t move_room;
};

struct draft *draft_new(void)
{
    struct draft *draft = g_new0(struct draft, 1);
    draft->segments = g_ptr_array_new_with_free_func((GDestroyNotify)segment_unref);
    return draft;
}

static void make_move_room(struct draft *draft, size_t moves)
{
    if (draft->move_count + moves <= draft->move_room)
        return;
    draft->move_room = MAX(draft->move_count + moves, 2 * draft->move_room);
    draft->moves = g_renew(uint32_t, draft->moves, draft->move_room);
    draft->durations = g_renew(uint32_t, draft->durations, draft->move_room);
}

static void make_episode_room(struct draft *draft)
{
    if (draft->episode_count < draft->episode_room)
        return;
    draft->episode_room = MAX(4 * draft->episode_room, 16);
    for (int column = 0; column < EPISODE_COLUMN_COUNT; column++)
        draft->episodes[column] =
            g_renew(int64_t, draft->episodes[column], draft->episode_room + 1);
}

struct posting_list {
    /* First its length, then where its next entry goes. */
    uint32_t cursor;
    /* A mark that keeps an episode from being listed twice. */
    uint32_t last_episode;
};

/* Without `postings` this only counts. */
static void distribute(const struct draft *draft, struct posting_list *lists, uint32_t *postings)
{
    const int64_t *first = draft->episodes[COLUMN_FIRST_MOVE];
    const uint32_t *moves = draft->moves;
    for (uint32_t episode = 0, count = draft->episode_count; episode < count; episode++) {
        for (int64_t i = first[episode], end = first[episode + 1]; i < end; i++) {
            /* A branch on whether the episode has made the move before would be unpredictable. */
            struct posting_list list = lists[moves[i]];
            list.cursor += list.last_episode != episode + 1;
            list.last_episode = episode + 1;
            lists[moves[i]] = list;
            if (postings)
                postings[list.cursor - 1] = episode;
        }
    }
}

static uint32_t find_move_bound(const struct draft *draft)
{
    uint32_t last = 0;
    for (size_t i = 0; i < draft->move_count; i++)
        last = MAX(last, draft->moves[i]);
    return last + 1;
}

/* Transposes W with a counting sort. `postings` has room for every move made. */
static void pack_index(GByteArray *out, const struct draft *draft, uint32_t move_bound,
                       uint32_t *postings)
{
    g_autofree struct posting_list *lists = g_new0(struct posting_list, move_bound);
    distribute(draft, lists, NULL);

    uint32_t distinct = 0;
    for (uint32_t move = 0; move < move_bound; move++)
        distinct += lists[move].cursor > 0;
    /* A few empty lists cost less than having to search for a move. */
    bool lists_every_move = distinct > move_bound / 2;
    size_t most_lists = lists_every_move ? move_bound : distinct;
    g_autofree uint32_t *indexed_moves = g_new(uint32_t, most_lists);
    g_autofree uint32_t *first_postings = g_new(uint32_t, most_lists + 1);
    uint32_t list_count = 0;
    uint32_t total = 0;
    for (uint32_t move = 1; move < move_bound; move++) {
        uint32_t length = lists[move].cursor;
        if (length == 0 && !lists_every_move)
            continue;
        indexed_moves[list_count] = move;
        first_postings[list_count++] = total;
        lists[move] = (struct posting_list){.cursor = total};
        total += length;
    }
    first_postings[list_count] = total;

    distribute(draft, lists, postings);
    packed_append_u32(out, indexed_moves, list_count);
    packed_append_u32(out, first_postings, list_count + 1);
    packed_append_u32(out, postings, total);
}

static struct recency recency_at(const struct draft *draft, uint32_t episode)
{
    return (struct recency){draft->episodes[COLUMN_START][episode],
                            (uint64_t)draft->episodes[COLUMN_ID][episode]};
}

static void pack_newest(GByteArray *out, const struct draft *draft)
{
    g_autoptr(GArray) strides = id_array_new();
    uint32_t newest = 0;
    for (uint32_t episode = 0, count = draft->episode_count; episode < count; episode++) {
        if (is_newer(recency_at(draft, episode), recency_at(draft, newest)))
            newest = episode;
        if ((episode + 1) % SEGMENT_NEWEST_STRIDE == 0 || episode + 1 == count)
            id_array_add(strides, newest);
    }
    packed_append_u32(out, ids_of(strides).at, strides->len);
}

static void cut_segment(struct draft *draft)
{
    draft->episodes[COLUMN_FIRST_MOVE][draft->episode_count] = draft->move_count;
    uint32_t move_bound = find_move_bound(draft);
    GByteArray *out = g_byte_array_new();
    for (int column = 0; column < EPISODE_COLUMN_COUNT; column++)
        packed_append_i64(out, draft->episodes[column],
                          draft->episode_count + (column == COLUMN_FIRST_MOVE));
    packed_append_u32(out, draft->moves, draft->move_count);
    packed_append_u32(out, draft->durations, draft->move_count);
    pack_index(out, draft, move_bound, draft->durations);
    pack_newest(out, draft);
    g_ptr_array_add(draft->segments, segment_open(packed_finish(out)));

    draft->episode_count = 0;
    draft->move_count = 0;
}

struct draft_moves draft_add(struct draft *draft, struct episode_header header, uint32_t move_count)
{
    if (draft->episode_count == SEGMENT_MAX_EPISODES || draft->move_count >= SEGMENT_FULL_MOVES)
        cut_segment(draft);
    make_episode_room(draft);
    make_move_room(draft, move_count);
    uint32_t first = draft->move_count;
    for (int column = 0; column < COLUMN_FIRST_MOVE; column++)
        draft->episodes[column][draft->episode_count] = header.of[column];
    draft->episodes[COLUMN_FIRST_MOVE][draft->episode_count++] = first;
    draft->move_count += move_count;
    return (struct draft_moves){draft->moves + first, draft->durations + first};
}

void draft_copy(struct draft *draft, struct episode episode)
{
    struct episode_header header;
    for (int column = 0; column < COLUMN_FIRST_MOVE; column++)
        header.of[column] = (int64_t)episode_get(episode, column);
    struct range range = episode_moves(episode);
    uint32_t count = range.end - range.begin;
    struct draft_moves room = draft_add(draft, header, count);
    packed_copy(&episode.segment->columns[COLUMN_MOVE], range.begin, count, room.moves);
    packed_copy(&episode.segment->columns[COLUMN_DURATION], range.begin, count, room.durations);
}

GPtrArray *draft_finish(struct draft *draft)
{
    if (draft->episode_count > 0)
        cut_segment(draft);
    GPtrArray *segments = draft->segments;
    for (int column = 0; column < EPISODE_COLUMN_COUNT; column++)
        g_free(draft->episodes[column]);
    g_free(draft->moves);
    g_free(draft->durations);
    g_free(draft);
    return segments;
}

struct segment *draft_remainder(const struct segment *segment)
{
    struct draft *draft = draft_new();
    make_move_room(draft, segment_move_count(segment) - segment->forgotten_moves);
    FOR_EACH_EPISODE (episode, segment)
        draft_copy(draft, episode);
    g_autoptr(GPtrArray) remainder = draft_finish(draft);
    return remainder->len ? segment_ref(remainder->pdata[0]) : NULL;
}
