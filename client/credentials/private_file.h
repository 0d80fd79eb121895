/* Files that nobody else can read at any moment, and that are on disk on return. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>

/* Fails if the path exists, even as a link. `owner` may be NULL: the caller then owns it. */
bool create_private_file(const char *path, const char *text, const struct stat *owner,
                         GError **error);

/* Replaces the file in one step. It keeps its owner, group, mode and access list. */
bool rewrite_private_file(const char *path, const char *text, GError **error);
