#include "daemon/cost/sample.h"

#include "daemon/cost/turn.h"
#include "daemon/memory/scan.h"

enum {
    /* More are gathered in several rounds, unless that would take over so many. */
    PASSAGES_AT_ONCE = 1 << 20,
    MAX_ROUNDS = 16,
    /* So many episodes ahead, their first bytes are asked for. */
    AHEAD = 8,
    LINE_BYTES = 64,
    MAX_PREFETCHED_BYTES = 4 * LINE_BYTES,
};

struct holder {
    int64_t start_us;
    struct episode episode;
};

struct found {
    struct passage passage;
    uint32_t holder;
    /* The index of its action's tray, from 1. */
    uint32_t tray;
};

/* One action's sample so far, newest first. */
struct tray {
    struct found *at;
    uint32_t count;
    /* The start of the episode that gave the last. */
    int64_t last_start_us;
};

struct round {
    const struct memory *memory;
    const GArray *holders;
    /* Per move, the index of its action's tray from 1, or 0. */
    uint32_t *tray_of_move;
    struct tray *trays;
    /* Of struct found: those of the episode that is being read. */
    GArray *scratch;
};

/* The IDs lie elsewhere in memory, and are read only to break a tie. */
static int compare_holders(const void *left, const void *right)
{
    const struct holder *a = left;
    const struct holder *b = right;
    if (a->start_us != b->start_us)
        return a->start_us > b->start_us ? -1 : 1;
    struct recency first = episode_recency(a->episode);
    struct recency second = episode_recency(b->episode);
    return is_newer(second, first) - is_newer(first, second);
}

/* Newest first. */
static GArray *list_holders(const struct sampling *sampling)
{
    GArray *holders = g_array_new(false, false, sizeof(struct holder));
    struct scan scan;
    scan_begin(&scan, (struct scan_filter){sampling->memory, .every_episode = true,
                                           .set = sampling->holders, .headers_only = true});
    bool is_sorted = true;
    for (struct episode episode; scan_next(&scan, &episode);) {
        if (!episode_set_has(sampling->members,
                             sequence_at(segment_sequencer(episode.segment), episode.index)))
            continue;
        struct holder holder = {(int64_t)episode_get(episode, COLUMN_START), episode};
        is_sorted &=
            holders->len == 0 ||
            compare_holders(&g_array_index(holders, struct holder, holders->len - 1), &holder) < 0;
        g_array_append_val(holders, holder);
    }
    if (!is_sorted)
        g_array_sort(holders, compare_holders);
    return holders;
}

static enum ending ending_of(const struct topology *topology, uint32_t move)
{
    struct move parts = topology->moves[move];
    if (parts.to == NOWHERE)
        return ENDING_LOST;
    return leads_on(topology, move) ? ENDING_MOVED_ON : ENDING_GAVE_UP;
}

/* Lists the episode's wanted passages in the scratch array, and returns their number. */
static uint32_t read_passages(const struct round *round, uint32_t index)
{
    const struct holder *holder = &g_array_index(round->holders, struct holder, index);
    const struct packed moves = holder->episode.segment->columns[COLUMN_MOVE];
    const struct packed durations = holder->episode.segment->columns[COLUMN_DURATION];
    struct range range = episode_moves(holder->episode);
    if (round->scratch->len < range.end - range.begin)
        g_array_set_size(round->scratch, range.end - range.begin);
    struct found *found = (struct found *)round->scratch->data;
    uint32_t count = 0;
    uint64_t elapsed_ms = 0;
    for (uint32_t i = range.begin + 1; i < range.end;) {
        uint32_t move = (uint32_t)packed_get(&moves, i);
        uint32_t tray = round->tray_of_move[move];
        if (!tray) {
            elapsed_ms += milliseconds_of(packed_get(&durations, i++));
            continue;
        }
        uint64_t began_ms = elapsed_ms;
        uint32_t first = i;
        bool is_timed = true;
        for (; i < range.end && round->tray_of_move[packed_get(&moves, i)] == tray; i++) {
            move = (uint32_t)packed_get(&moves, i);
            is_timed &= packed_get(&durations, i) != UNTIMED;
            elapsed_ms += milliseconds_of(packed_get(&durations, i));
        }
        found[count++] = (struct found){
            {holder->start_us + (int64_t)began_ms * G_TIME_SPAN_MILLISECOND,
             is_timed ? (double)(elapsed_ms - began_ms) / 1000 : 0, i - first,
             .ending = ending_of(round->memory->topology, move),
             .seconds_in = MIN(began_ms / 1000, UINT16_MAX),
             .turn = turn_of(round->memory->topology, (uint32_t)packed_get(&moves, first - 1), move,
                             i < range.end ? (uint32_t)packed_get(&moves, i) : 0)},
            index,
            tray};
    }
    return count;
}

static void prefetch_entries(struct episode episode, enum column column)
{
    struct range range = episode_moves(episode);
    const struct packed *packed = &episode.segment->columns[column];
    const uint8_t *first = packed_address(packed, range.begin);
    const uint8_t *end =
        MIN(packed_address(packed, range.end) + sizeof(uint64_t), first + MAX_PREFETCHED_BYTES);
    for (const uint8_t *line = first - (uintptr_t)first % LINE_BYTES; line < end;
         line += LINE_BYTES)
        prefetch(line);
}

/* The episodes lie far apart, and waiting for each in turn would take most of the time. Where one's
 * steps are has to be fetched before they can be. */
static void prefetch_holders(const struct holder *holders, uint32_t count)
{
    if (2 * AHEAD < count) {
        struct episode episode = holders[2 * AHEAD].episode;
        prefetch(packed_address(&episode.segment->columns[COLUMN_FIRST_MOVE], episode.index));
    }
    if (AHEAD < count) {
        prefetch_entries(holders[AHEAD].episode, COLUMN_MOVE);
        prefetch_entries(holders[AHEAD].episode, COLUMN_DURATION);
    }
}

/* The episodes' starts decide what is kept, so a newer episode never brings back an older one. */
static void fill_trays(const struct round *round)
{
    const struct holder *holders = (const struct holder *)round->holders->data;
    for (uint32_t index = 0; index < round->holders->len; index++) {
        prefetch_holders(holders + index, round->holders->len - index);
        int64_t start_us = holders[index].start_us;
        for (uint32_t i = read_passages(round, index); i-- > 0;) {
            const struct found *found = &g_array_index(round->scratch, struct found, i);
            struct tray *tray = &round->trays[found->tray - 1];
            if (!sample_keeps(tray->count, tray->last_start_us, start_us))
                continue;
            tray->at[tray->count++] = *found;
            tray->last_start_us = start_us;
        }
    }
}

/* Episodes overlap in time, but seldom by much, which suits an insertion sort. */
static void empty_tray(const struct round *round, const struct tray *tray, struct sample *sample)
{
    for (sample->count = 0; sample->count < tray->count; sample->count++) {
        struct found found = tray->at[tray->count - 1 - sample->count];
        uint32_t place = sample->count;
        for (; place > 0 && sample->passages[place - 1].time_us > found.passage.time_us; place--) {
            sample->passages[place] = sample->passages[place - 1];
            sample->episodes[place] = sample->episodes[place - 1];
        }
        found.passage.hour_of_week = site_hour_of_week(&round->memory->site, found.passage.time_us);
        sample->passages[place] = found.passage;
        sample->episodes[place] =
            &g_array_index(round->holders, struct holder, found.holder).episode;
    }
}

static void run_round(const struct sampling *sampling, const GArray *holders,
                      const struct sample_order *orders, uint32_t count, size_t room)
{
    const struct topology *topology = sampling->memory->topology;
    g_autofree uint32_t *tray_of_move = g_new0(uint32_t, topology->move_count);
    g_autofree struct tray *trays = g_new0(struct tray, count);
    g_autofree struct found *space = g_new(struct found, room + 1);
    g_autoptr(GArray) scratch = g_array_new(false, false, sizeof(struct found));
    for (size_t i = 0, used = 0; i < count; used += MIN(orders[i].most, SAMPLE_MAX), i++) {
        trays[i].at = space + used;
        FOR_EACH_ID (move, moves_of(topology, orders[i].action))
            tray_of_move[move] = (uint32_t)i + 1;
    }
    struct round round = {sampling->memory, holders, tray_of_move, trays, scratch};
    fill_trays(&round);
    struct sample sample;
    for (uint32_t i = 0; i < count; i++) {
        sample.action = orders[i].action;
        empty_tray(&round, &trays[i], &sample);
        sampling->take(&sample, sampling->data);
    }
}

void sample_actions(const struct sampling *sampling, const struct sample_order *orders,
                    uint32_t count)
{
    g_autoptr(GArray) holders = list_holders(sampling);
    size_t total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += MIN(orders[i].most, SAMPLE_MAX);
    size_t enough = MAX(PASSAGES_AT_ONCE, total / MAX_ROUNDS);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        size_t room = 0;
        for (; end < count && room < enough; end++)
            room += MIN(orders[end].most, SAMPLE_MAX);
        run_round(sampling, holders, orders + first, end - first, room);
    }
}

size_t sample_most_bytes(const struct memory *memory)
{
    return memory->episode_count * sizeof(struct holder) +
           MIN(memory->step_count, PASSAGES_AT_ONCE) * sizeof(struct found);
}
