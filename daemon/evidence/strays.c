#include "daemon/evidence/strays.h"

#include "daemon/memory/scan.h"

enum {
    TRIES_TO_OUTGROW = 100
};

/* The episode's tries of an action: those that ended at `end`, and those after the last such. */
struct tries {
    uint32_t strays;
    uint32_t later;
};

static struct tries count_tries(const struct topology *topology, struct episode episode,
                                struct move stray)
{
    struct tries tries = {0};
    struct range range = episode_moves(episode);
    for (uint32_t i = range.begin; i < range.end; i++) {
        struct move move = topology->moves[episode_move_at(episode, i)];
        if (move.action == stray.action)
            tries = move.to == stray.to ? (struct tries){tries.strays + 1, 0}
                                        : (struct tries){tries.strays, tries.later + 1};
    }
    return tries;
}

bool is_outgrown_stray(const struct memory *memory, uint32_t move)
{
    const struct topology *topology = memory->topology;
    struct move stray = topology->moves[move];
    struct ids all = moves_of(topology, stray.action);
    if (!stray.action || all.count < 2 || topology->targets[stray.action] == stray.to)
        return false;
    uint64_t makers = 0;
    FOR_EACH_ID (other, all)
        if (topology->moves[other].to == stray.to)
            makers += scan_count_makers(memory, (struct ids){&other, 1});
    struct scan scan;
    struct episode episode;
    scan_begin(&scan, (struct scan_filter){memory, .moves = {&move, 1}});
    if (makers != 1 || !scan_next(&scan, &episode))
        return false;
    struct tries tries = count_tries(topology, episode, stray);
    struct recency strayed = episode_recency(episode);
    scan_begin(&scan, (struct scan_filter){memory, all, .wanted = TRIES_TO_OUTGROW});
    scan_skip_older(&scan, strayed);
    while (tries.later < TRIES_TO_OUTGROW && scan_next(&scan, &episode))
        if (is_newer(episode_recency(episode), strayed))
            tries.later += count_tries(topology, episode, stray).later;
    return tries.strays == 1 && tries.later >= TRIES_TO_OUTGROW;
}
