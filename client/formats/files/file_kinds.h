/* Kinds of file that people give to enactl and that it does not read. */
#pragma once

#include <stddef.h>

#define READ_THE_BAG "enad-bag, in the Python package, turns its poses into a log"
#define RMF_SITE_FILE                                                                              \
    "an Open-RMF site file: export its nav graphs from the site editor, and load one of those"

enum {
    /* How much of a file's start shows its kind. */
    KIND_BYTES = 4096,
};

/* What the file is and what to do with it, or NULL if its start shows no such kind. */
const char *describe_unread_kind(const char *start, size_t size);
