/* Writes to a path that the user gave. A regular file is replaced only by a complete one. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* It must flush the file, and check for write errors. */
typedef bool (*FileWriter)(FILE *file, void *data, GError **error);

bool write_to_path(const char *path, FileWriter writer, void *data, GError **error);
