/* What people know an episode by: its key, its robot and its start. Plans name only IDs. */
#pragma once

#include "client/cli/output/print.h"

/* As phrases. */
typedef struct {
    const char *key;
    const char *robot;
    const char *started;
} EpisodeLabel;

/* One for each ID, in an array that the caller frees. The answer that they adorn must still be
 * shown, so they are blank if the daemon cannot give them. */
EpisodeLabel *fetch_episode_labels(EnadClient *client, const uint64_t *ids, size_t count);

void print_labelled_episodes(EnadClient *client, const uint64_t *ids, size_t count);
