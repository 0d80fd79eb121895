#include "daemon/writer/working_copy.h"

/* A segment is merged with those after it once they are this many times its size. That keeps both
 * the number of small segments and the times an episode is copied logarithmic. */
enum {
    MERGE_RATIO = 3
};

/* How much of what was forgotten stays at hand, for results to take in as a change. */
enum {
    MAX_FORGETTINGS = 1024,
    MAX_FORGOTTEN_MOVES = 1 << 19,
};

static void clear_forgetting(void *forgetting)
{
    segment_unref(((struct forgetting *)forgetting)->episodes);
}

static GArray *forgettings_new(void)
{
    GArray *forgettings = g_array_new(false, false, sizeof(struct forgetting));
    g_array_set_clear_func(forgettings, clear_forgetting);
    return forgettings;
}

void working_copy_init(struct working_copy *working)
{
    *working = (struct working_copy){
        .catalog = catalog_new(),
        .segments = g_ptr_array_new_with_free_func((GDestroyNotify)segment_unref),
        .forgettings = forgettings_new(),
        .inhibitions = g_ptr_array_new_with_free_func((GDestroyNotify)inhibition_unref),
        .site = {.attributes = attributes_new(),
                 .aliases = g_hash_table_new(NULL, NULL),
                 .given_names = given_names_new()},
        .move_uses = g_array_new(false, true, sizeof(uint32_t)),
    };
}

void working_copy_clear(struct working_copy *working)
{
    g_clear_pointer(&working->topology, topology_unref);
    g_clear_pointer(&working->closures, closures_unref);
    g_array_unref(working->move_uses);
    g_array_unref(working->forgettings);
    site_unref(working->site);
    fingerprints_unref(working->fingerprints);
    g_ptr_array_unref(working->inhibitions);
    g_ptr_array_unref(working->segments);
    catalog_unref(working->catalog);
}

static uint32_t step_label(const struct episode_row *row, uint32_t step)
{
    return row->labels.count ? row->labels.at[step] : 0;
}

static uint32_t step_end(const struct episode_row *row, uint32_t step)
{
    return step + 1 < row->nodes.count ? row->nodes.at[step + 1] : NOWHERE;
}

static bool is_pause(const struct episode_row *row, uint32_t step)
{
    return step_end(row, step) == row->nodes.at[step] && !step_label(row, step);
}

static uint32_t step_duration(const struct episode_row *row, uint32_t step)
{
    if (!row->microseconds || row->microseconds[step] < 0)
        return UNTIMED;
    return (uint32_t)((row->microseconds[step] + 500) / 1000 + 1);
}

static uint32_t count_moves(const struct episode_row *row)
{
    uint32_t count = 1;
    for (uint32_t step = 0, steps = row_step_count(row); step < steps; step++)
        count += !is_pause(row, step);
    return count;
}

void working_copy_draft_episode(struct working_copy *working, struct draft *draft,
                                const struct episode_row *row)
{
    struct draft_moves room = draft_add(draft, row->header, count_moves(row));
    *room.moves++ = catalog_add_move(working->catalog, NOWHERE, 0, row->nodes.at[0]);
    *room.durations++ = UNTIMED;
    for (uint32_t step = 0; step < row_step_count(row); step++) {
        if (is_pause(row, step))
            continue;
        *room.moves++ = catalog_add_move(working->catalog, row->nodes.at[step],
                                         step_label(row, step), step_end(row, step));
        *room.durations++ = step_duration(row, step);
    }
}

static uint32_t *move_uses(struct working_copy *working)
{
    g_array_set_size(working->move_uses, catalog_sizes(working->catalog).of[TABLE_MOVES]);
    return (uint32_t *)working->move_uses->data;
}

static void count_segment(struct working_copy *working, const struct segment *segment)
{
    uint32_t *uses = move_uses(working);
    for (uint32_t i = 0; i < segment->columns[COLUMN_INDEXED_MOVE].count; i++) {
        uint32_t move = (uint32_t)segment_get(segment, COLUMN_INDEXED_MOVE, i);
        uint32_t episodes = (uint32_t)(segment_get(segment, COLUMN_FIRST_POSTING, i + 1) -
                                       segment_get(segment, COLUMN_FIRST_POSTING, i));
        working->topology_is_stale |= uses[move] == 0 && episodes > 0;
        uses[move] += episodes;
    }
    for (uint32_t i = 0; i < segment->episode_count; i++)
        catalog_count_tags(working->catalog, (uint32_t)segment_get(segment, COLUMN_ANNOTATION, i),
                           +1);
}

void working_copy_add_segment(struct working_copy *working, struct segment *segment)
{
    count_segment(working, segment);
    g_ptr_array_add(working->segments, segment_ref(segment));
}

/* `readers` has, per move, the sequence number of the last episode that was counted for it. */
static void uncount_episode(struct working_copy *working, struct episode episode, uint64_t *readers)
{
    uint32_t *uses = move_uses(working);
    uint64_t sequence = episode_get(episode, COLUMN_SEQUENCE);
    for (struct range range = episode_moves(episode); range.begin < range.end; range.begin++) {
        uint32_t move = episode_move_at(episode, range.begin);
        uses[move] -= readers[move] != sequence;
        readers[move] = sequence;
        working->topology_is_stale |= uses[move] == 0;
    }
    catalog_count_tags(working->catalog, (uint32_t)episode_get(episode, COLUMN_ANNOTATION), -1);
}

/* Takes `copies` over. Without any, no earlier result can be brought up to date. */
static void note_forgetting(struct working_copy *working, struct segment *copies)
{
    g_autoptr(GArray) old = g_steal_pointer(&working->forgettings);
    working->forgettings = forgettings_new();
    if (!copies) {
        working->version.horizon = working->version.number;
        return;
    }
    const struct forgetting *list = (const struct forgetting *)old->data;
    uint32_t first = old->len;
    for (uint64_t moves = segment_move_count(copies);
         first > 0 && old->len - first < MAX_FORGETTINGS; first--)
        if ((moves += segment_move_count(list[first - 1].episodes)) > MAX_FORGOTTEN_MOVES)
            break;
    if (first > 0)
        working->version.horizon = list[first - 1].version;
    for (uint32_t i = first; i < old->len; i++)
        g_array_append_vals(working->forgettings,
                            &(struct forgetting){list[i].version, segment_ref(list[i].episodes)},
                            1);
    g_array_append_vals(working->forgettings, &(struct forgetting){working->version.number, copies},
                        1);
}

void working_copy_forget(struct working_copy *working, const GArray *sequences)
{
    g_autofree uint64_t *readers =
        g_new0(uint64_t, catalog_sizes(working->catalog).of[TABLE_MOVES]);
    struct draft *draft = draft_new();
    uint64_t moves = 0;
    for (uint32_t i = 0; i < working->segments->len; i++) {
        struct segment *segment = working->segments->pdata[i];
        g_autoptr(GArray) indexes = segment_find_all(segment, sequences);
        FOR_EACH_ID (index, ids_of(indexes)) {
            struct episode episode = {segment, index};
            uncount_episode(working, episode, readers);
            moves += episode_moves(episode).end - episode_moves(episode).begin;
            if (moves <= MAX_FORGOTTEN_MOVES)
                draft_copy(draft, episode);
        }
        if (indexes->len == 0)
            continue;
        working->segments->pdata[i] = segment_forget(segment, ids_of(indexes));
        working->forgotten += indexes->len;
        segment_unref(segment);
    }
    g_autoptr(GPtrArray) copies = draft_finish(draft);
    bool has_all = copies->len == 1 && moves <= MAX_FORGOTTEN_MOVES;
    note_forgetting(working, has_all ? segment_ref(copies->pdata[0]) : NULL);
}

void working_copy_shrink_segment(struct working_copy *working, uint32_t index,
                                 struct segment *remainder)
{
    g_ptr_array_remove_index(working->segments, index);
    if (remainder)
        g_ptr_array_insert(working->segments, (gint)index, remainder);
}

void working_copy_replace_catalog(struct working_copy *working, struct catalog *catalog)
{
    catalog_unref(working->catalog);
    working->catalog = catalog;
    working->version.sweeps++;
    working->topology_is_stale = true;
    note_forgetting(working, NULL);
}

/* One that forgetting has left just short of full is not worth copying again. */
static bool is_settled(const struct segment *segment)
{
    bool has_gaps = segment_sequencer(segment).gappy;
    return segment_is_full(segment) ||
           (has_gaps && (2 * segment->episode_count > SEGMENT_MAX_EPISODES ||
                         2 * segment_move_count(segment) > SEGMENT_FULL_MOVES));
}

/* The first of the trailing segments that should become one. */
static uint32_t find_merge_start(const GPtrArray *segments)
{
    uint32_t start = segments->len;
    uint64_t moves = 0;
    uint64_t episodes = 0;
    for (uint32_t i = segments->len; i-- > 0;) {
        const struct segment *segment = segments->pdata[i];
        if (moves > 0 && is_settled(segment))
            break;
        bool outgrown = moves >= (uint64_t)MERGE_RATIO * segment_move_count(segment);
        moves += segment_move_count(segment);
        episodes += segment->episode_count;
        if (outgrown || moves >= SEGMENT_FULL_MOVES || episodes >= SEGMENT_MAX_EPISODES)
            start = i;
    }
    return start;
}

static void merge_tail(struct working_copy *working)
{
    uint32_t start = find_merge_start(working->segments);
    if (start + 1 >= working->segments->len)
        return;
    struct draft *draft = draft_new();
    for (uint32_t i = start; i < working->segments->len; i++)
        FOR_EACH_EPISODE (episode, working->segments->pdata[i])
            draft_copy(draft, episode);
    g_ptr_array_set_size(working->segments, (gint)start);
    g_ptr_array_extend_and_steal(working->segments, draft_finish(draft));
}

void working_copy_add_draft(struct working_copy *working, struct draft *draft)
{
    g_autoptr(GPtrArray) segments = draft_finish(draft);
    for (uint32_t i = 0; i < segments->len; i++) {
        working_copy_add_segment(working, segments->pdata[i]);
        merge_tail(working);
    }
}

void working_copy_apply_revisions(struct working_copy *working, uint32_t first)
{
    uint32_t end = catalog_sizes(working->catalog).of[TABLE_REVISIONS];
    for (uint32_t i = 0; i < working->segments->len && first < end; i++) {
        struct segment *segment = working->segments->pdata[i];
        g_autofree uint32_t *annotations = NULL;
        for (uint32_t id = first; id < end; id++) {
            const struct revision *revision = catalog_entry(working->catalog, TABLE_REVISIONS, id);
            if (revision->sequence < segment_first_sequence(segment) ||
                revision->sequence > segment_last_sequence(segment))
                continue;
            if (!annotations)
                annotations =
                    packed_expand(&segment->columns[COLUMN_ANNOTATION], segment->episode_count);
            uint32_t index =
                packed_lower_bound(&segment->columns[COLUMN_SEQUENCE], revision->sequence);
            catalog_count_tags(working->catalog, revision->after, +1);
            catalog_count_tags(working->catalog, annotations[index], -1);
            annotations[index] = revision->after;
        }
        if (annotations) {
            working->segments->pdata[i] = segment_with_annotations(segment, annotations);
            segment_unref(segment);
        }
    }
}

void working_copy_note_new_layout(struct working_copy *working)
{
    working->version.epoch++;
    working->topology_is_stale = true;
}

struct topology *working_copy_try_site(struct working_copy *working, const struct site *site)
{
    return topology_new(working->catalog, move_uses(working), site);
}

static void renew_topology(struct working_copy *working)
{
    struct topology *old = working->topology;
    working->topology = working_copy_try_site(working, &working->site);
    working->topology_is_stale = false;
    working->topology_nodes = catalog_count(working->catalog, TABLE_NODES);
    working->version.epoch += old && !topology_extends(working->topology, old);
    g_clear_pointer(&old, topology_unref);
    /* An inhibited node may have just become known. */
    g_clear_pointer(&working->closures, closures_unref);
}

static bool is_remembered(const void *memory, uint64_t sequence)
{
    return memory_has(memory, sequence);
}

/* That copies them all, so it waits until a good share may go. */
static void thin_out_fingerprints(struct working_copy *working, const struct memory *memory)
{
    if (working->forgotten <= working->fingerprints.count / 8)
        return;
    struct fingerprints all = working->fingerprints;
    working->fingerprints = fingerprints_select(all, is_remembered, memory);
    working->forgotten = 0;
    fingerprints_unref(all);
}

struct memory *working_copy_publish(struct working_copy *working)
{
    struct catalog_sizes sizes = catalog_sizes(working->catalog);
    if (!working->topology || working->topology_is_stale ||
        working->topology_nodes != catalog_count(working->catalog, TABLE_NODES))
        renew_topology(working);
    if (!working->closures)
        working->closures = closures_new(working->inhibitions, &working->site, working->catalog);

    struct memory *memory = g_atomic_rc_box_new(struct memory);
    *memory = (struct memory){
        .version = working->version,
        .catalog = catalog_ref(working->catalog),
        .forgettings = g_array_ref(working->forgettings),
        .sizes = sizes,
        .topology = topology_ref(working->topology),
        .closures = closures_ref(working->closures),
        .site = site_ref(working->site),
        .segments = g_ptr_array_new_full(working->segments->len, (GDestroyNotify)segment_unref),
    };
    int64_t newest_us = INT64_MIN;
    for (uint32_t i = 0; i < working->segments->len; i++) {
        struct segment *segment = working->segments->pdata[i];
        g_ptr_array_add(memory->segments, segment_ref(segment));
        uint32_t episodes = segment->episode_count - segment->forgotten_count;
        newest_us = MAX(newest_us, segment_newest(segment).start_us);
        memory->episode_count += episodes;
        memory->step_count += segment_move_count(segment) - segment->forgotten_moves - episodes;
    }
    working->version.newest_us = memory->version.newest_us = memory->episode_count ? newest_us : 0;
    thin_out_fingerprints(working, memory);
    memory->fingerprints = fingerprints_ref(working->fingerprints);
    return memory;
}

void working_copy_revert(struct working_copy *working, const struct memory *memory)
{
    working->version = memory->version;
    catalog_truncate(working->catalog, memory->sizes);
    working->fingerprints.count = memory->fingerprints.count;
    site_unref(working->site);
    working->site = site_ref(memory->site);
    g_ptr_array_set_size(working->inhibitions, 0);
    for (uint32_t i = 0; i < memory->closures->count; i++)
        g_ptr_array_add(working->inhibitions,
                        g_atomic_rc_box_acquire(memory->closures->at[i].inhibition));
    g_clear_pointer(&working->closures, closures_unref);
}
