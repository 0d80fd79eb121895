/* Opens the database file: creates it, or refuses it untouched if it is not ours to use. */
#pragma once

#include "storage/sql.h"

/* Returns a descriptor that holds the lock on the file, or -1. Close it only after the connection:
 * closing any descriptor of a file drops SQLite's own locks on it. */
int schema_lock_file(const char *path, GError **error);

/* Connects to a locked file. Until schema_accept, closing leaves an existing file as it was. */
bool schema_connect(struct sql *sql, const char *path, GError **error);
void schema_accept(struct sql *sql);

/* These verify SQLite's own structures: the first in a small file only, the second with the
 * indexes too. */
void schema_check_quickly(struct sql *sql);
void schema_check_fully(struct sql *sql);

/* Commits one page as it is. Call outside a transaction. */
void schema_touch(struct sql *sql);

/* Makes the first page say that the file has no log, so that one found beside it is refused. */
void schema_mark_as_copy(uint8_t *header);
