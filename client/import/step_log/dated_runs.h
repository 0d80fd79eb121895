/* The stored episodes of a dated log of steps. An episode records neither its source nor the waits
 * between its moves, so its key ends in a stamp: whose it is, and when its last step began. */
#pragma once

#include "client/import/step_log/timeline.h"
#include "client/import/store/stored.h"
#include "proto/dated_steps.h"

typedef struct {
    const Episode *episode;
    uint32_t track;
    int64_t last_step_time;
} DatedRun;

void stamp_key(char key[static MAX_NAME_BYTES + 1], Digest owner, int64_t micros_to_last_step);

/* From the owner in a stamp to the index of its track plus one. */
GHashTable *tracks_by_owner(const Timeline *timeline, Digest root);

/* Fetches the episodes of the timeline's tracks that may share time with it. `stored` holds them
 * under their keys without the stamp, and `runs` gets a DatedRun for each. */
bool fetch_dated_runs(const Timeline *timeline, Digest root, EnadClient *client, Stored *stored,
                      GArray *runs, GError **error);

static inline Digest track_owner(const Track *track, Digest root)
{
    return (Digest){root.high ^ track->digest.high, root.low ^ track->digest.low};
}
