/* Lists written in one cell: a JSON array, or values with a separator between them. */
#pragma once

#include "client/formats/tables/record.h"

/* The usual separators, from the least likely to be part of a name. The last is a space. */
enum {
    LIST_SEPARATOR_COUNT = 7,
};
extern const char *const LIST_SEPARATORS[LIST_SEPARATOR_COUNT];

/* The first usual separator in the text, other than a space, or NULL. */
const char *find_list_separator(const char *text);

/* The role's values, with a plain cell split. Without a separator, only a JSON array is split. */
GPtrArray *cell_list(Record *record, int role, const char *separator);

/* One text, which an export may have wrapped in a JSON array to keep spreadsheets off it. */
char *cell_unwrapped(Record *record, int role);
