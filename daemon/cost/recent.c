#include "daemon/cost/recent.h"

#include "daemon/memory/shortlist.h"

enum {
    DEPARTURES_TO_FORGIVE = 16
};

/* Replaces `terms` with the newest episodes of a layer that made one of the moves. */
static void find_newest(const struct selection *selection, enum layer layer, struct ids moves,
                        size_t count, GArray *terms)
{
    struct shortlist list = {.terms = g_array_set_size(terms, 0), .limit = count};
    struct scan scan;
    scan_begin(&scan, (struct scan_filter){selection->memory, .moves = moves,
                                           .selection = selection, .layer = layer,
                                           .wanted = (uint32_t)count, .headers_only = true});
    for (struct episode episode; scan_next(&scan, &episode); shortlist_hurry(&list, &scan))
        shortlist_offer(&list, episode, 1);
    shortlist_finish(&list);
}

/* Every episode that can hold one of the tries, once, the newest first. */
static GArray *find_holders(const struct selection *selection, enum layer layer, struct ids actions)
{
    GArray *holders = terms_new();
    g_autoptr(GArray) newest = terms_new();
    struct episode_set seen = episode_set_new(selection->memory);
    FOR_EACH_ID (action, actions) {
        find_newest(selection, layer, moves_of(selection->memory->topology, action), RECENT_TRIES,
                    newest);
        for (uint32_t i = 0; i < newest->len; i++) {
            const struct term *term = &g_array_index(newest, struct term, i);
            uint64_t sequence =
                sequence_at(segment_sequencer(term->episode.segment), term->episode.index);
            if (!episode_set_has(seen, sequence))
                g_array_append_vals(holders, term, 1);
            episode_set_add(seen, sequence);
        }
    }
    g_free(seen.words);
    g_array_sort(holders, compare_terms);
    return holders;
}

void recent_tally(const struct selection *selection, enum layer layer, struct ids actions,
                  struct pages *tallies)
{
    const struct topology *topology = selection->memory->topology;
    g_autoptr(GArray) holders = find_holders(selection, layer, actions);
    g_autofree uint8_t *wanted = g_new0(uint8_t, topology->action_count);
    FOR_EACH_ID (action, actions)
        wanted[action] = RECENT_TRIES;
    uint64_t missing = (uint64_t)actions.count * RECENT_TRIES;
    for (uint32_t i = 0; i < holders->len && missing; i++) {
        struct episode episode = g_array_index(holders, struct term, i).episode;
        for (struct range range = episode_moves(episode); --range.end > range.begin;) {
            uint32_t move = episode_move_at(episode, range.end);
            uint8_t *left = &wanted[topology->moves[move].action];
            if (*left == 0)
                continue;
            (*left)--;
            missing--;
            tally_add(PAGES_EDIT(tallies, struct tally, canonical_move(topology, move)),
                      segment_get(episode.segment, COLUMN_DURATION, range.end), +1);
        }
    }
}

bool recent_outlives(const struct selection *selection, uint32_t failure)
{
    const struct topology *topology = selection->memory->topology;
    g_autoptr(GArray) failures = id_array_new();
    g_autoptr(GArray) departures = id_array_new();
    FOR_EACH_ID (action, actions_at(topology, move_origin(topology, failure))) {
        FOR_EACH_ID (move, moves_of(topology, action)) {
            id_array_add(departures, move);
            if (canonical_move(topology, move) == failure)
                id_array_add(failures, move);
        }
    }
    g_autoptr(GArray) terms = terms_new();
    find_newest(selection, LAYER_ACTIVE, ids_of(failures), 1, terms);
    struct recency failed = g_array_index(terms, struct term, 0).recency;
    uint32_t since = 0;
    struct scan scan;
    scan_begin(&scan, (struct scan_filter){selection->memory, .moves = ids_of(departures),
                                           .selection = selection, .wanted = DEPARTURES_TO_FORGIVE,
                                           .headers_only = true});
    for (struct episode episode; since < DEPARTURES_TO_FORGIVE && scan_next(&scan, &episode);
         scan_skip_older(&scan, failed))
        since += is_newer(episode_recency(episode), failed);
    return since == DEPARTURES_TO_FORGIVE;
}
