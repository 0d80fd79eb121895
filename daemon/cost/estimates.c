#include "daemon/cost/estimates.h"

#include "daemon/cost/recent.h"
#include "daemon/memory/scan.h"

struct update {
    struct selection selection;
    const struct estimates *old;
    /* NULL until something changes. */
    struct estimates *new;
    bool *touched_moves;
};

void estimates_free(struct estimates *estimates)
{
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        pages_clear(&estimates->tallies[layer]);
        g_free(estimates->members[layer].words);
    }
    pages_clear(&estimates->chances);
    pages_clear(&estimates->true_chances);
    pages_clear(&estimates->actions);
    g_free(estimates);
}

static struct pages copy_pages(struct estimates *new, const struct pages *old, size_t bytes)
{
    new->bytes += bytes;
    return pages_copy(old, bytes);
}

static void open_update(struct update *update)
{
    const struct memory *memory = update->selection.memory;
    const struct topology *topology = memory->topology;
    const struct estimates *old = update->old;
    struct estimates *new = update->new = g_new0(struct estimates, 1);
    new->topology_serial = topology->serial;
    for (uint32_t layer = 0; layer < selection_layer_count(&update->selection); layer++) {
        new->tallies[layer] =
            copy_pages(new, &old->tallies[layer], topology->move_count * sizeof(struct tally));
        new->members[layer] = episode_set_grown(memory, old->members[layer]);
        new->bytes += episode_set_bytes(new->members[layer]);
    }
    new->chances = copy_pages(new, &old->chances, topology->move_count * sizeof(double));
    new->true_chances = pages_copy(&old->true_chances, topology->move_count * sizeof(double));
    new->actions = copy_pages(new, &old->actions, topology->action_count * sizeof(struct estimate));
    update->touched_moves = g_new0(bool, topology->move_count);
}

static void tally_episode(const struct topology *topology, struct pages *tallies,
                          struct episode episode, int sign, bool *touched_moves)
{
    struct range range = episode_moves(episode);
    struct packed moves = episode.segment->columns[COLUMN_MOVE];
    struct packed durations = episode.segment->columns[COLUMN_DURATION];
    struct pages pages = *tallies;
    const uint32_t *canonical = topology->canonical_moves;
    for (uint32_t i = range.begin + 1; i < range.end; i++) {
        uint32_t move = (uint32_t)packed_get(&moves, i);
        move = canonical ? canonical[move] : move;
        touched_moves[move] = true;
        tally_add(PAGES_EDIT(&pages, struct tally, move), packed_get(&durations, i), sign);
    }
}

static void move_episode(struct episode episode, uint32_t old_depth, uint32_t depth, void *data)
{
    struct update *update = data;
    for (uint32_t layer = MIN(old_depth, depth); layer < MAX(old_depth, depth); layer++) {
        if (!update->new)
            open_update(update);
        (depth > old_depth ? episode_set_add : episode_set_remove)(
            update->new->members[layer], episode_get(episode, COLUMN_SEQUENCE));
        tally_episode(update->selection.memory->topology, &update->new->tallies[layer], episode,
                      depth > old_depth ? +1 : -1, update->touched_moves);
    }
}

/* The actions of the touched moves, and those beside them whose failure may now be forgiven. */
static GArray *list_touched_actions(const struct sample *sample, const bool *touched_moves)
{
    const struct topology *topology = sample->topology;
    GArray *actions = id_array_new();
    g_autofree bool *listed = g_new0(bool, (size_t)topology->action_count + topology->node_count);
    bool *seen_nodes = listed + topology->action_count;
    const bool *end = touched_moves + topology->move_count;
    for (const bool *at = touched_moves; (at = memchr(at, true, (size_t)(end - at))); at++) {
        uint32_t action = topology->moves[at - touched_moves].action;
        uint32_t node = topology->actions[action].node;
        if (!listed[action])
            id_array_add(actions, action);
        listed[action] = true;
        FOR_EACH_ID (sibling, actions_at(topology, seen_nodes[node] ? NOWHERE : node)) {
            if (listed[sibling] || !estimate_lone_failure(sample, sibling))
                continue;
            id_array_add(actions, sibling);
            listed[sibling] = true;
        }
        seen_nodes[node] = true;
    }
    return actions;
}

static struct estimate estimate_and_forgive(struct update *update, struct sample sample,
                                            uint32_t action)
{
    struct estimates *new = update->new;
    uint32_t failure = estimate_lone_failure(&sample, action);
    if (!failure || !recent_outlives(&update->selection, failure))
        return estimate_action(&sample, action, &new->chances);
    double true_seconds = estimate_action(&sample, action, &new->true_chances).seconds;
    sample.forgiven = failure;
    struct estimate estimate = estimate_action(&sample, action, &new->chances);
    estimate.true_seconds = true_seconds;
    estimate.has_forgiven = true;
    return estimate;
}

static void estimate_touched(struct update *update)
{
    const struct selection *selection = &update->selection;
    const struct topology *topology = selection->memory->topology;
    g_auto(Pages) recent =
        pages_copy(&(struct pages){0}, topology->move_count * sizeof(struct tally));
    struct sample sample = {topology, !selection_is_hard(selection), update->new->tallies, &recent,
                            0};
    g_autoptr(GArray) actions = list_touched_actions(&sample, update->touched_moves);
    for (uint32_t layer = 0; layer < selection_layer_count(selection); layer++) {
        g_autoptr(GArray) busy = id_array_new();
        FOR_EACH_ID (action, ids_of(actions))
            if (estimate_recent_layer(&sample, action) == layer)
                id_array_add(busy, action);
        if (busy->len)
            recent_tally(selection, layer, ids_of(busy), &recent);
    }
    FOR_EACH_ID (action, ids_of(actions))
        *PAGES_EDIT(&update->new->actions, struct estimate, action) =
            estimate_and_forgive(update, sample, action);
}

struct estimates *estimates_update(const struct estimates *old, struct version then,
                                   const struct selection *selection)
{
    static const struct estimates EMPTY;
    const struct memory *memory = selection->memory;
    struct update update = {*selection, .old = old ? old : &EMPTY};
    if (update.old->topology_serial != memory->topology->serial)
        open_update(&update);
    const struct site_map *map = memory->site.map;
    for (size_t i = 0; !old && update.new &&map &&i < map->definition->n_edges; i++)
        update.touched_moves[map->edges[i].move] = true;
    selection_for_each_change(selection, then, move_episode, &update);
    struct scan scan;
    scan_begin(&scan, (struct scan_filter){memory, .every_episode = true, .selection = selection,
                                           .after = then.imprints});
    for (struct episode episode; scan_next(&scan, &episode);)
        move_episode(episode, 0, selection_depth(selection, episode), &update);
    if (!update.new)
        return NULL;
    update.selection.layers = update.new->members;
    estimate_touched(&update);
    g_free(update.touched_moves);
    return update.new;
}
