/* The renamings that an export carries: an array of old and present names in turn, which owns them.
 */
#pragma once

#include "client/import/episode/episode.h"
#include "client/import/log/log.h"

/* Adds the row's, or fails the record. */
void renamings_read(GPtrArray *renamed, Record *record);

/* Whether the daemon has this exported episode, perhaps under names from before the renamings. */
bool renamings_explain_conflict(const GPtrArray *renamed, EnadClient *client,
                                const Episode *episode);

/* What the daemon refuses becomes a note. */
bool renamings_send(const GPtrArray *renamed, EnadClient *client, Log *log, GError **error);
