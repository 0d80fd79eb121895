#include "client/import/step_log/step_merge.h"

#include <inttypes.h>

#include "client/import/step_log/dated_runs.h"
#include "client/import/step_log/forgotten.h"
#include "client/import/step_log/linking.h"
#include "client/import/step_log/mending.h"
#include "client/import/step_log/overlap.h"
#include "client/import/step_log/pieces.h"

enum {
    KEYS_PER_LOOKUP = 20000,
    /* How many rows decide whether this is the log that a slot holds. */
    COMPARED_ROWS = 4096,
    STEPS_PER_RUN = 4,
};

typedef struct {
    Import *import;
    Timeline *timeline;
    Digest root;
    /* Different logs without dates that use the same keys take slots 0, 1, 2... */
    unsigned slot;
    /* OwnedEpisodes that are to replace the stored ones with their IDs. */
    GPtrArray *mended;
} Merge;

static bool is_dated(const Merge *merge)
{
    return merge->timeline->log->time_kind == MOMENT_INSTANT;
}

static void row_key(const Merge *merge, const Row *row, char key[static MAX_NAME_BYTES + 1])
{
    const Track *track = timeline_track(merge->timeline, row->track);
    Digest digest = track_owner(track, merge->root);
    digest = digest_number(digest_number(digest, row->time), row->order);
    digest =
        is_dated(merge) ? digest_text(digest, row->step.from) : digest_number(digest, merge->slot);
    format_key(key, track->label, digest_number(digest, row->pieces));
}

/* Without dates or names for its runs, a log is known by its first step. */
static Digest root_digest(const Merge *merge)
{
    Digest root = import_root_digest(merge->import, is_dated(merge));
    if (is_dated(merge) || merge->timeline->log->label_role != NO_ROLE)
        return root;
    for (size_t i = 0; i < merge->timeline->rows->len; i++) {
        const Row *row = timeline_row(merge->timeline, i);
        if (row->is_step)
            return digest_texts(digest_step(root, &row->step), row->tags, g_strv_length(row->tags));
    }
    return root;
}

/* Looks up the next key of each of these rows, and keeps the rows for which one was found. */
static bool fetch_next_pieces(const Merge *merge, GArray *indexes, Stored *stored, GArray *pieces,
                              GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < indexes->len; i++) {
        char key[MAX_NAME_BYTES + 1];
        row_key(merge, timeline_row(merge->timeline, g_array_index(indexes, size_t, i)), key);
        g_ptr_array_add(keys, g_strdup(key));
    }
    if (!is_dated(merge) && !stored_fetch(stored, merge->import->client, keys, error))
        return false;
    unsigned kept = 0;
    for (unsigned i = 0; i < keys->len; i++) {
        size_t index = g_array_index(indexes, size_t, i);
        Piece piece = {stored_find(stored, keys->pdata[i]), index, index, 0, NULL};
        if (!piece.episode)
            continue;
        g_array_append_val(pieces, piece);
        timeline_row(merge->timeline, index)->pieces++;
        g_array_index(indexes, size_t, kept++) = index;
    }
    g_array_set_size(indexes, kept);
    return true;
}

static bool fetch_pieces(const Merge *merge, size_t row_count, Stored *stored, GArray *pieces,
                         GError **error)
{
    g_autoptr(GArray) indexes = g_array_new(false, false, sizeof(size_t));
    for (size_t first = 0; first < row_count; first += KEYS_PER_LOOKUP) {
        for (size_t i = first; i < MIN(row_count, first + KEYS_PER_LOOKUP); i++)
            if (timeline_row(merge->timeline, i)->step.from)
                g_array_append_val(indexes, i);
        while (indexes->len)
            if (!fetch_next_pieces(merge, indexes, stored, pieces, error))
                return false;
        log_progress(merge->import->log, "comparing", first, merge->timeline->rows->len);
    }
    return true;
}

/* The rest of a run that contradicts a stored one must not be stored beside it. */
static void reject_run(const Merge *merge, const Piece *piece)
{
    size_t index = piece->next_row;
    log_reject_conflict(merge->import->log, timeline_row(merge->timeline, index)->line,
                        piece->episode->id);
    do
        timeline_row(merge->timeline, index)->is_stored = true;
    while (timeline_continues(merge->timeline, index++));
}

/* Marks the rows of runs that began before the log did, or in a hole of it. */
static void mark_overlaps(const Merge *merge, const GArray *dated_runs, const GArray *pieces)
{
    g_autoptr(GHashTable) matched = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < pieces->len; i++)
        g_hash_table_add(matched, (void *)g_array_index(pieces, Piece, i).episode);
    for (unsigned i = 0; i < dated_runs->len; i++) {
        const DatedRun *run = &g_array_index(dated_runs, DatedRun, i);
        if (!g_hash_table_contains(matched, run->episode))
            mark_overlap(merge->timeline, run->track, run->episode, run->last_step_time);
    }
}

/* The direct step must go, or it would lead past whatever closes the place between. */
static void withdraw_if_split(const Merge *merge, const Piece *piece, Match match)
{
    if (!piece->split_row)
        return;
    if (match == MATCH_SAME && may_withdraw(merge->import->client, piece->episode)) {
        g_array_append_val(merge->import->withdrawn, piece->episode->id);
        merge->import->split_episodes++;
    } else {
        log_note(merge->import->log,
                 "line %u: this visit falls inside a step of episode %" PRIu64
                 ", which stays; to replace it, import the whole log with its author's token or an "
                 "admin's",
                 piece->split_row[1].line, piece->episode->id);
    }
}

/* From here on the log is compared with the runs as they will be. */
static void mend_runs(const Merge *merge, Stored *stored, GArray *runs)
{
    const Import *import = merge->import;
    g_ptr_array_set_size(merge->mended, 0);
    for (unsigned i = 0; i < runs->len; i++) {
        DatedRun *run = &g_array_index(runs, DatedRun, i);
        if (!g_hash_table_contains(import->unfinished, GSIZE_TO_POINTER(run->episode->id)) ||
            !may_withdraw(import->client, run->episode))
            continue;
        OwnedEpisode *mended = mend_last_step(merge->timeline, run);
        if (!mended)
            continue;
        run->episode = stored_add(stored, &mended->episode);
        stamp_key(mended->key,
                  track_owner(timeline_track(merge->timeline, run->track), merge->root),
                  run->last_step_time - mended->episode.start_time_us);
        g_ptr_array_add(merge->mended, mended);
    }
}

static bool mark_stored_rows(const Merge *merge, size_t row_count, Agreement *trial, GError **error)
{
    g_auto(Stored) stored;
    stored_init(&stored, merge->import->withdrawn);
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(Piece));
    g_autoptr(GArray) dated_runs = g_array_new(false, false, sizeof(DatedRun));
    if (is_dated(merge) && !fetch_dated_runs(merge->timeline, merge->root, merge->import->client,
                                             &stored, dated_runs, error))
        return false;
    mend_runs(merge, &stored, dated_runs);
    if (!fetch_pieces(merge, row_count, &stored, pieces, error))
        return false;
    bool has_labels = merge->timeline->log->label_role != NO_ROLE;
    /* First steps go first, so that no piece takes the row that another starts on. */
    for (unsigned i = 0; i < pieces->len; i++)
        match_piece(merge->timeline, &g_array_index(pieces, Piece, i), 1);
    for (unsigned i = 0; i < pieces->len; i++) {
        Piece *piece = &g_array_index(pieces, Piece, i);
        Match match = match_piece(merge->timeline, piece, SIZE_MAX);
        /* A whole log may be one episode, so a long common start counts as several runs. */
        for (size_t run = 0; trial && !has_labels && run < piece->next_step / STEPS_PER_RUN; run++)
            agreement_add(trial, true);
        if (trial && match != MATCH_CUT_SHORT)
            agreement_add(trial, match == MATCH_SAME);
        else if (match == MATCH_DIFFERS)
            reject_run(merge, piece);
        if (!trial)
            withdraw_if_split(merge, piece, match);
    }
    mark_overlaps(merge, dated_runs, pieces);
    return true;
}

static void unmark_rows(const Timeline *timeline)
{
    for (size_t i = 0; i < timeline->rows->len; i++) {
        timeline_row(timeline, i)->is_stored = false;
        timeline_row(timeline, i)->pieces = 0;
    }
}

/* The rows of episodes that are withdrawn on the way are new again. */
static bool mark_all_rows(const Merge *merge, GError **error)
{
    for (;;) {
        size_t split_before = merge->import->split_episodes;
        if (!mark_stored_rows(merge, merge->timeline->rows->len, NULL, error))
            return false;
        if (merge->import->split_episodes == split_before)
            return true;
        unmark_rows(merge->timeline);
    }
}

static bool choose_slot(Merge *merge, GError **error)
{
    const Timeline *timeline = merge->timeline;
    for (;; merge->slot++) {
        Agreement agreement = {0};
        if (!mark_stored_rows(merge, MIN(timeline->rows->len, COMPARED_ROWS), &agreement, error))
            return false;
        unmark_rows(timeline);
        if (import_weigh_agreement(merge->import, &agreement, timeline->log->label_role != NO_ROLE))
            return true;
    }
}

/* The index of the row that comes last in the file. */
static size_t find_last_row(const Timeline *timeline)
{
    size_t last = 0;
    for (size_t i = 0; i < timeline->rows->len; i++)
        last = timeline_row(timeline, i)->line >= timeline_row(timeline, last)->line ? i : last;
    return last;
}

static bool add_new_episodes(const Merge *merge, GError **error)
{
    const Timeline *timeline = merge->timeline;
    g_auto(Draft) draft;
    draft_init(&draft);
    size_t last_row = find_last_row(timeline);
    for (size_t first = 0, next = 0; first < timeline->rows->len; first = next) {
        const Row *row = timeline_row(timeline, first);
        merge->import->counts.known_steps += row->is_stored && row->is_step && !row->is_forgotten;
        Episode episode;
        next = timeline_draft(timeline, first, &draft, &episode);
        if (episode.n_nodes == 0)
            continue;
        OwnedEpisode *owned = episode_copy(&episode);
        row_key(merge, row, owned->key);
        if (is_dated(merge))
            stamp_key(owned->key, track_owner(timeline_track(timeline, row->track), merge->root),
                      timeline_row(timeline, next - 1)->time - row->time);
        /* The row after an episode may say where its last step ended. */
        bool has_last_row = last_row >= first && last_row <= next &&
                            timeline_row(timeline, last_row)->track == row->track;
        if (!import_add(merge->import, owned, has_last_row, error))
            return false;
    }
    return true;
}

static bool add_mended_episodes(const Merge *merge, GError **error)
{
    while (merge->mended->len) {
        OwnedEpisode *mended = g_ptr_array_steal_index_fast(merge->mended, 0);
        g_array_append_val(merge->import->withdrawn, mended->episode.id);
        mended->episode.id = 0;
        if (!import_add(merge->import, mended, false, error))
            return false;
    }
    return true;
}

bool merge_step_rows(Import *import, GError **error)
{
    g_autoptr(Timeline) timeline = timeline_read(import->log, error);
    if (!timeline)
        return false;
    g_autoptr(GPtrArray) mended = g_ptr_array_new_with_free_func(g_free);
    Merge merge = {.import = import, .timeline = timeline, .mended = mended};
    merge.root = root_digest(&merge);
    if (!import->daemon_is_empty &&
        !((is_dated(&merge) || choose_slot(&merge, error)) && mark_all_rows(&merge, error)))
        return false;
    if (is_dated(&merge) && !import->log->options->restore_forgotten &&
        !mark_forgotten_rows(timeline, merge.root, import->client, &import->spool->skipped, error))
        return false;
    return add_mended_episodes(&merge, error) && add_new_episodes(&merge, error);
}
