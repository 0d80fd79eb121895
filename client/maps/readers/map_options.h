/* The options that say how to read a map file. */
#pragma once

#include <glib.h>

enum {
    DEFAULT_LIFT_SECONDS = 30,
};

typedef struct {
    char *encoding;
    /* For an edge list. */
    char **columns;
    char **ignored_columns;
    char separator;
    char decimal_mark;
    /* For an edge between floors. 0 is the default. */
    double lift_seconds;
    /* For openTCS. */
    gboolean ignore_sizes;
} MapOptions;
