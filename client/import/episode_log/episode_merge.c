#include "client/import/episode_log/episode_merge.h"

#include "client/import/episode/visit_names.h"
#include "client/import/episode_log/episode_keys.h"

enum {
    /* How many runs, or bytes of them, decide whether this is the log that a slot holds. */
    COMPARED_RUNS = 256,
    COMPARED_BYTES = 1 << 20,
};

typedef struct {
    Import *import;
    RunNamer namer;
    Draft draft;
    GArray *runs;
    size_t bytes;
    /* Different logs that use the same labels or row numbers take slots 0, 1, 2... */
    unsigned slot;
    bool has_slot;
    GError *failure;
} Merge;

typedef enum {
    OVERLAP_DIFFERS,
    OVERLAP_EQUAL,
    OVERLAP_STORED_IS_LONGER,
    OVERLAP_RUN_IS_LONGER,
} Overlap;

static Overlap compare_with_stored(const Run *run, const Episode *stored)
{
    const Episode *episode = &run->rest->episode;
    bool starts_differ = run->pieces == 0 && episode->start_time_us &&
                         episode->start_time_us != stored->start_time_us;
    bool ratings_differ =
        episode->rated_case && (!stored->rated_case || episode->rating != stored->rating);
    if (starts_differ || ratings_differ || !g_str_equal(episode->nodes[0], stored->nodes[0]) ||
        !same_tags(episode->tags, episode->n_tags, stored))
        return OVERLAP_DIFFERS;
    size_t steps = episode_step_count(episode);
    size_t stored_steps = episode_step_count(stored);
    for (size_t i = 0; i < MIN(steps, stored_steps); i++) {
        Step step = episode_step(episode, i);
        Step stored_step = episode_step(stored, i);
        if (!same_step(&step, &stored_step))
            return OVERLAP_DIFFERS;
    }
    if (steps == stored_steps)
        return OVERLAP_EQUAL;
    return steps > stored_steps ? OVERLAP_RUN_IS_LONGER : OVERLAP_STORED_IS_LONGER;
}

static Run *run_at(const Merge *merge, unsigned index)
{
    return &g_array_index(merge->runs, Run, index);
}

/* Looks up the next piece of each unsettled run among the first `count`. */
static bool fetch_pieces(const Merge *merge, unsigned count, Stored *stored, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (unsigned i = 0; i < count; i++) {
        const Run *run = run_at(merge, i);
        if (run->rest) {
            run_set_key(run, merge->slot);
            g_ptr_array_add(keys, run->rest->key);
        }
    }
    return merge->import->daemon_is_empty ||
           stored_fetch(stored, merge->import->client, keys, error);
}

static bool choose_slot(Merge *merge, GError **error)
{
    unsigned count = MIN(merge->runs->len, COMPARED_RUNS);
    for (;; merge->slot++) {
        g_auto(Stored) stored;
        stored_init(&stored, merge->import->withdrawn);
        if (!fetch_pieces(merge, count, &stored, error))
            return false;
        Agreement agreement = {0};
        bool has_labels = true;
        for (unsigned i = 0; i < count; i++) {
            const Run *run = run_at(merge, i);
            const Episode *piece = run->rest && run->known_by >= KNOWN_BY_LABEL
                                       ? stored_find(&stored, run->rest->key)
                                       : NULL;
            Overlap overlap = piece ? compare_with_stored(run, piece) : OVERLAP_RUN_IS_LONGER;
            if (overlap == OVERLAP_EQUAL || overlap == OVERLAP_DIFFERS)
                agreement_add(&agreement, overlap == OVERLAP_EQUAL);
            has_labels &= run->known_by != KNOWN_BY_ROW_NUMBER;
        }
        merge->has_slot = import_weigh_agreement(merge->import, &agreement, has_labels);
        if (merge->has_slot)
            return true;
    }
}

/* The episode without its first `skipped` steps. */
static OwnedEpisode *copy_rest(Draft *draft, const Episode *episode, size_t skipped)
{
    Episode rest = *episode;
    draft_begin(draft, episode->nodes[skipped]);
    for (size_t i = 0; i < episode_step_count(episode); i++) {
        Step step = episode_step(episode, i);
        if (i >= skipped)
            draft_add_step(draft, &step);
        else if (episode->start_time_us && step.micros != UNTIMED)
            rest.start_time_us += step.micros;
    }
    draft_lend(draft, &rest);
    return episode_copy(&rest);
}

/* Takes a stored piece off the front of the run. */
static void subtract_piece(Merge *merge, Run *run, const Episode *piece)
{
    Overlap overlap = compare_with_stored(run, piece);
    g_autofree OwnedEpisode *whole = g_steal_pointer(&run->rest);
    if (overlap == OVERLAP_DIFFERS) {
        log_reject_conflict(merge->import->log, run->line, piece->id);
        return;
    }
    size_t known = MIN(episode_step_count(&whole->episode), episode_step_count(piece));
    merge->import->counts.known_steps += known;
    if (overlap == OVERLAP_RUN_IS_LONGER)
        run->rest = copy_rest(&merge->draft, &whole->episode, known);
    run->pieces++;
}

static bool add_run(Import *import, Run *run, GError **error)
{
    return import_add(import, g_steal_pointer(&run->rest), run->line == import->log->last_line,
                      error);
}

static bool settle_by_keys(Merge *merge, GError **error)
{
    for (bool any_left = true; any_left;) {
        g_auto(Stored) stored;
        stored_init(&stored, merge->import->withdrawn);
        if (!fetch_pieces(merge, merge->runs->len, &stored, error))
            return false;
        any_left = false;
        for (unsigned i = 0; i < merge->runs->len; i++) {
            Run *run = run_at(merge, i);
            const Episode *piece = run->rest ? stored_find(&stored, run->rest->key) : NULL;
            if (piece)
                subtract_piece(merge, run, piece);
            else if (run->rest && !add_run(merge->import, run, error))
                return false;
            any_left |= run->rest != NULL;
        }
    }
    return true;
}

static Response *try_imprint(EnadClient *client, Run **runs, size_t count, GError **error)
{
    g_autoptr(GPtrArray) episodes = g_ptr_array_new();
    g_autoptr(GPtrArray) store = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(episodes, visits_from_names(&runs[i]->rest->episode, store));
    Enad__V1__ImprintRequest imprint = ENAD__V1__IMPRINT_REQUEST__INIT;
    imprint.episodes = (Episode **)episodes->pdata;
    imprint.n_episodes = count;
    imprint.dry_run = true;
    return call_daemon(client, REQUEST(IMPRINT, imprint, &imprint), error);
}

/* Exported episodes must match as a whole, which only the daemon can tell. A dry run refuses a
 * batch for one conflict, so halving finds the rows to blame. */
static bool settle_by_dry_run(Import *import, Run **runs, size_t count, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(Response) response = try_imprint(import->client, runs, count, &failure);
    if (g_error_matches(failure, ENAD_ERROR, ENAD__V1__ERROR_CODE__ERROR_CODE_CONFLICT)) {
        if (count > 1)
            return settle_by_dry_run(import, runs, count / 2, error) &&
                   settle_by_dry_run(import, runs + count / 2, count - count / 2, error);
        const Episode *episode = &runs[0]->rest->episode;
        if (renamings_explain_conflict(import->renamed, import->client, episode))
            import->counts.known_steps += episode_step_count(episode);
        else
            log_reject(import->log, runs[0]->line,
                       "its enad_id or key belongs to a stored episode with other content");
        g_clear_pointer(&runs[0]->rest, g_free);
        return true;
    }
    if (!response) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (i < response->imprint->n_episode_ids && response->imprint->episode_ids[i]) {
            import->counts.known_steps += episode_step_count(&runs[i]->rest->episode);
            g_clear_pointer(&runs[i]->rest, g_free);
        } else if (!add_run(import, runs[i], error)) {
            return false;
        }
    }
    return true;
}

static bool settle_batch(Merge *merge, GError **error)
{
    g_autoptr(GPtrArray) exported = g_ptr_array_new();
    for (unsigned i = 0; i < merge->runs->len; i++)
        if (run_at(merge, i)->rest->episode.id && !merge->import->daemon_is_empty &&
            !is_withdrawn(merge->import->withdrawn, run_at(merge, i)->rest->episode.id))
            g_ptr_array_add(exported, run_at(merge, i));
    bool settled = (exported->len == 0 || settle_by_dry_run(merge->import, (Run **)exported->pdata,
                                                            exported->len, error)) &&
                   (merge->has_slot || choose_slot(merge, error)) && settle_by_keys(merge, error);
    g_array_set_size(merge->runs, 0);
    merge->bytes = 0;
    return settled;
}

static void run_clear(void *data)
{
    Run *run = data;
    g_free(run->rest);
    g_free(run->label);
}

static bool add_row(Record *record, void *data)
{
    Merge *merge = data;
    Log *log = merge->import->log;
    EpisodeRow row;
    renamings_read(merge->import->renamed, record);
    if (!read_episode_row(log, record, &merge->draft, &row)) {
        log_reject(log, record->line, record->problem->message);
        return true;
    }
    Run run = {.rest = episode_copy(&row.episode), .line = record->line};
    RunNovelty novelty = name_run(&merge->namer, &row, log->rows, &run);
    if (novelty == RUN_CONTRADICTED)
        log_reject(log, record->line,
                   "an earlier row has the same key or enad_id and other content");
    if (novelty == RUN_REPEATED)
        merge->import->counts.known_steps += episode_step_count(&row.episode);
    if (novelty != RUN_NEW) {
        run_clear(&run);
        return true;
    }
    g_array_append_val(merge->runs, run);
    merge->bytes += run.rest->bytes;
    bool can_tell = merge->has_slot || merge->runs->len >= COMPARED_RUNS;
    return merge->bytes < (can_tell ? BATCH_BYTES : COMPARED_BYTES) ||
           settle_batch(merge, &merge->failure);
}

bool merge_episode_rows(Import *import, GError **error)
{
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(Run));
    g_array_set_clear_func(runs, run_clear);
    Merge merge = {.import = import, .runs = runs};
    run_namer_init(&merge.namer, import);
    draft_init(&merge.draft);
    bool merged = log_read(import->log, add_row, &merge, error) && !merge.failure &&
                  settle_batch(&merge, error);
    if (merge.failure)
        g_propagate_error(error, merge.failure);
    draft_clear(&merge.draft);
    run_namer_clear(&merge.namer);
    return merged;
}
