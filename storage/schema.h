/* Opens the database file: creates it, or refuses it untouched if it is not ours to use. */
#pragma once

#include "storage/sql.h"

/* Returns a descriptor that holds the lock on the file, or -1. Close it only after the connection:
 * closing any descriptor of a file drops SQLite's own locks on it. */
int schema_lock_file(const char *path, GError **error);

/* Connects to a locked file. Until schema_accept, closing leaves an existing file as it was. */
bool schema_connect(struct sql *sql, const char *path, GError **error);
void schema_accept(struct sql *sql);
