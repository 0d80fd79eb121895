/* Node attributes from CSV or JSON Lines. */
#pragma once

#include "client/formats/files/text.h"
#include "proto/contract.h"

typedef struct {
    /* With names, each is a column of a table that has one row per node. Without, the table has
     * the columns node, attribute and value. */
    char **names;
    /* ROLE=NAME. */
    char **columns;
    /* '.', ',' or 0 to tell from the numbers. */
    char decimal_mark;
} AttributeLayout;

/* Returns NodeAttribute messages, or NULL if any row is bad. Empty values are left out. */
GPtrArray *read_attribute_table(const Text *text, const AttributeLayout *layout, GError **error);
