#include "client/import/step_log/dated_runs.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    /* Owner to the track's index plus one. */
    GHashTable *tracks;
    Stored *stored;
    GArray *runs;
} Fetch;

void stamp_key(char key[static MAX_NAME_BYTES + 1], Digest owner, int64_t micros_to_last_step)
{
    size_t length = strlen(key);
    g_snprintf(key + length, MAX_NAME_BYTES + 1 - length, "~%016" PRIx64 "+%" PRId64, owner.high,
               micros_to_last_step);
}

static void keep_if_owned(const Fetch *fetch, Episode *episode)
{
    uint64_t owner = 0;
    int64_t span = 0;
    if (!read_stamp(episode->key, &owner, &span))
        return;
    uint32_t track = GPOINTER_TO_UINT(g_hash_table_lookup(fetch->tracks, GSIZE_TO_POINTER(owner)));
    if (!track)
        return;
    *strrchr(episode->key, '~') = '\0';
    DatedRun run = {stored_add(fetch->stored, episode), track - 1, episode->start_time_us + span};
    if (run.episode)
        g_array_append_val(fetch->runs, run);
}

static bool keep_page(const Enad__V1__ListEpisodesResponse *page, void *data,
                      G_GNUC_UNUSED GError **error)
{
    for (size_t i = 0; i < page->n_episodes; i++)
        keep_if_owned(data, page->episodes[i]);
    return true;
}

GHashTable *tracks_by_owner(const Timeline *timeline, Digest root)
{
    GHashTable *tracks = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < timeline->tracks->len; i++)
        g_hash_table_insert(tracks,
                            GSIZE_TO_POINTER(track_owner(timeline_track(timeline, i), root).high),
                            GUINT_TO_POINTER(i + 1));
    return tracks;
}

bool fetch_dated_runs(const Timeline *timeline, Digest root, EnadClient *client, Stored *stored,
                      GArray *runs, GError **error)
{
    int64_t first = 0;
    int64_t last = 0;
    if (!timeline_span(timeline, &first, &last))
        return true;
    g_autoptr(GHashTable) tracks = tracks_by_owner(timeline, root);
    return list_started_between(client, first - MAX_DRAFT_MICROS - timeline->gap_micros, last,
                                keep_page, &(Fetch){tracks, stored, runs}, error);
}
