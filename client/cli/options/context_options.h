/* The options that make a context. */
#pragma once

#include "client/cli/arguments/command.h"

/* --all, --any, --none and the limits on rating and age, for a table of options. */
typedef struct {
    Enad__V1__Context context;
    char *min_rating;
    char *since;
    char *before;
    char *max_age;
    GOptionEntry entries[9];
} ContextOptions;

/* Only for the commands that plan. */
#define PREFER_OPTION(options)                                                                     \
    LIST_OPTION("prefer", &(options)->context.prefer, "TAG", "Hear episodes with these tags first")

void context_options_init(ContextOptions *options);
bool context_options_are_set(const ContextOptions *options);

/* Returns NULL for wrong usage. */
Enad__V1__Context *context_options_finish(ContextOptions *options, GError **error);
