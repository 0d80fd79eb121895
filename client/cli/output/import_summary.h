/* What the commands that take in logs say about what they stored. */
#pragma once

#include "client/import/store/additions.h"

typedef struct {
    const char *name;
    size_t value;
} NamedCount;

void print_counts(const char *verb, const ImportCounts *counts);

/* `others` ends with a NULL name. */
void print_counts_as_json(const char *shape, const ImportCounts *counts, const NamedCount *others);
