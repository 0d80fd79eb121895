#include "client/import/step_log/forgotten.h"

#include "client/import/episode/visit_names.h"
#include "client/import/step_log/dated_runs.h"

typedef struct {
    const Timeline *timeline;
    GHashTable *tracks;
    size_t runs;
} Search;

static uint64_t digest_row(const Row *row)
{
    g_autoptr(GPtrArray) store = g_ptr_array_new_with_free_func(g_free);
    Episode start = ENAD__V1__EPISODE__INIT;
    start.nodes = (char **)&row->step.from;
    start.n_nodes = 1;
    const Episode *place = visits_from_names(&start, store);
    return step_digest(row->step.from, place->n_poses ? place->poses[0] : NULL,
                       step_action(&row->step), MAX(row->step.micros, -1), row->time);
}

static GHashTable *read_digests(ProtobufCBinaryData bytes, uint64_t mask)
{
    GHashTable *digests = g_hash_table_new(NULL, NULL);
    for (uint64_t digest, at = 0; at + sizeof digest <= bytes.len; at += sizeof digest) {
        memcpy(&digest, bytes.data + at, sizeof digest);
        g_hash_table_add(digests, GSIZE_TO_POINTER(GUINT64_FROM_LE(digest) & mask));
    }
    return digests;
}

static void leave_out(const Timeline *timeline, size_t index)
{
    /* A name says that the steps which follow are still that run. */
    bool is_named = *timeline_track(timeline, timeline_row(timeline, index)->track)->label;
    for (Row *row; !(row = timeline_row(timeline, index))->is_stored; index++) {
        row->is_stored = row->is_forgotten = true;
        if (!is_named || !timeline_continues(timeline, index))
            break;
    }
}

/* Time alone would also keep out a corrected log, or that of another unnamed robot. */
static bool mark_run(const Timeline *timeline, uint32_t track, const Enad__V1__ForgottenSteps *run)
{
    /* The waits between moves are not stored, so there all must agree, in place of their times. */
    bool is_moves = timeline->log->shape == SHAPE_MOVES;
    uint64_t mask = is_moves ? STEP_DIGEST_TIMELESS : UINT64_MAX;
    g_autoptr(GHashTable) digests = read_digests(run->digests, mask);
    g_autoptr(GArray) indexes = g_array_new(false, false, sizeof(size_t));
    bool any = false;
    for (size_t i = timeline_seek(timeline, track, run->first_us); i < timeline->rows->len; i++) {
        const Row *row = timeline_row(timeline, i);
        if (row->track != track || row->time > run->last_us)
            break;
        if (!row->is_step || row->is_stored)
            continue;
        bool agrees = g_hash_table_contains(digests, GSIZE_TO_POINTER(digest_row(row) & mask));
        if (is_moves && !agrees && row->time > run->first_us && row->time < run->last_us)
            return false;
        any |= agrees;
        /* Snapping depends on where the log began, so there one step vouches for all. */
        if (agrees || timeline_is_snapped(timeline))
            g_array_append_val(indexes, i);
    }
    for (unsigned i = 0; any && i < indexes->len; i++)
        leave_out(timeline, g_array_index(indexes, size_t, i));
    return any;
}

static bool search_page(const Enad__V1__ListEpisodesResponse *page, void *data,
                        G_GNUC_UNUSED GError **error)
{
    Search *search = data;
    for (size_t i = 0; i < page->n_forgotten_steps; i++) {
        const Enad__V1__ForgottenSteps *run = page->forgotten_steps[i];
        uint32_t track =
            GPOINTER_TO_UINT(g_hash_table_lookup(search->tracks, GSIZE_TO_POINTER(run->owner)));
        search->runs += track && mark_run(search->timeline, track - 1, run);
    }
    return true;
}

bool mark_forgotten_rows(const Timeline *timeline, Digest root, EnadClient *client, size_t *runs,
                         GError **error)
{
    Enad__V1__Context context = ENAD__V1__CONTEXT__INIT;
    if (!timeline_span(timeline, &context.since_us, &context.before_us))
        return true;
    context.before_us++;
    Enad__V1__ListEpisodesRequest query = ENAD__V1__LIST_EPISODES_REQUEST__INIT;
    query.context = &context;
    query.forgotten_steps = true;
    g_autoptr(GHashTable) tracks = tracks_by_owner(timeline, root);
    Search search = {timeline, tracks, 0};
    bool listed = list_episodes(client, query, 0, search_page, &search, error);
    *runs += search.runs;
    return listed;
}
