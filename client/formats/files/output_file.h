/* Writes to a path that the user gave. A regular file is replaced only by a complete one. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* It must flush the file, and check for write errors. */
typedef bool (*FileWriter)(FILE *file, void *data, GError **error);

/* Also takes a link, a pipe or a device. */
bool write_to_path(const char *path, FileWriter writer, void *data, GError **error);

/* For a file of another user's, which only root can give back. */
typedef enum {
    OWNER_MAY_CHANGE,
    OWNER_MUST_STAY,
} Ownership;

/* Replaces or makes the file in one step. It keeps its group, mode and access list. */
bool replace_file(const char *path, Ownership ownership, FileWriter writer, void *data,
                  GError **error);
