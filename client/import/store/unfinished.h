/* A log whose last line has no line end may be finished, or half written. It is imported whole, and
 * the daemon is told which episodes rest on that line. An import that finds the line longer
 * withdraws them. */
#pragma once

#include "client/import/log/log.h"

/* Its `log_bytes` are 0 if the last line has its end. */
Enad__V1__UnfinishedLine unfinished_line_of(const Text *text);

/* Adds the IDs of the stored episodes whose line has gone on in this text, and to the set
 * `elsewhere` those whose line is not at its place here. */
bool find_outgrown_episodes(EnadClient *client, const Text *text, GArray *ids,
                            GHashTable *elsewhere, GError **error);
bool may_withdraw(const EnadClient *client, const Episode *episode);
bool withdraw_episodes(EnadClient *client, const GArray *ids, GError **error);
bool is_withdrawn(const GArray *ids, uint64_t id);
