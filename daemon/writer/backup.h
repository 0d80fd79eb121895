/* The copies of the database that are under way. Each is a snapshot, given out in parts. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "daemon/base/pool.h"
#include "enad.pb-c.h"

/* The path is borrowed. */
struct backups *backups_new(const char *path);
void backups_free(struct backups *backups);

/* For any thread. An ID of 0 begins a copy. */
bool backups_continue(struct backups *backups, uint64_t id, struct pool *pool,
                      Enad__V1__BackupResponse *response, GError **error);

/* Call now and then: a snapshot makes the log grow for as long as it lives. */
void backups_drop_idle(struct backups *backups);
