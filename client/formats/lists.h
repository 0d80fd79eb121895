/* Lists written in one cell: a JSON array, or values with a separator between them. */
#pragma once

#include "client/formats/record.h"

/* The usual separators, from the least likely to be part of a name. The last is a space. */
enum {
    LIST_SEPARATOR_COUNT = 7,
};
extern const char *const LIST_SEPARATORS[LIST_SEPARATOR_COUNT];

/* The first usual separator in the text, other than a space, or NULL. */
const char *find_list_separator(const char *text);

/* Turns a plain field into a list. Without a separator, only a JSON array has several values. */
void split_field(Record *record, int role, const char *separator);
