/* The options by which episodes and export choose episodes. */
#pragma once

#include "client/cli/arguments/command.h"
#include "client/cli/options/context_options.h"

typedef struct {
    ContextOptions tags;
    char *node;
    char **keys;
    bool present_names;
    GOptionEntry entries[3];
} Filters;

void filters_init(Filters *filters);

bool filters_are_set(const Filters *filters);

/* Visits the pages of chosen episodes, and warns of tags that no episode has. */
bool filters_list(Filters *filters, EnadClient *client, char *page_token, size_t limit,
                  PageVisitor visit, void *data, GError **error);
