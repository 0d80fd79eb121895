/* Opens a file that the user gave. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* Returns the descriptor of a regular file with its content, or -1. The path "-" is standard input.
 * A gzip file is unpacked, and a kind that enactl does not read is refused by name. */
int open_input_file(const char *path, size_t max_bytes, GError **error);

/* A nameless file in $TMPDIR, gone once closed. */
FILE *open_scratch_file(GError **error);

/* Sets *error from errno, as "WHAT: cause", and returns false. */
bool fail_with_errno(const char *what, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)
