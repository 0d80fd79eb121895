/* Finds what each column of a table, or field of a JSON object, is for. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "client/formats/values/units.h"

enum {
    MAX_ROLES = 32,
    NO_ROLE = -1,
};

typedef uint32_t RoleSet;
#define ROLE_BIT(role) ((RoleSet)1 << (role))

typedef struct {
    const char *name;
    /* The usual column names, best first, in lower case without punctuation. */
    const char *spellings;
    /* What a unit at the end of the column's name would measure. */
    Quantity quantity;
    /* It holds points in time, so brackets after its name more often hold a zone than a unit. */
    bool is_moment;
} RoleSpec;

/* One kind of table. A role is an index into `roles`. */
typedef struct {
    const RoleSpec *roles;
    int role_count;
    bool (*is_enough)(RoleSet present);
    /* Tells a person which columns are enough. */
    const char *needs;
    /* The roles whose lists hold lists. Each inner list becomes one value, joined by spaces. */
    RoleSet nested;
} Schema;

typedef struct {
    char *name;
    int role;
    /* Of two columns with one role, the lower rank is read. */
    int rank;
    /* What its name states, as units.h describes. */
    double unit;
    /* If set, records also keep this column's values, as NAME=VALUE. */
    const char *kept_as;
    bool is_nested;
    bool appeared;
    bool was_read;
} Column;

typedef struct {
    const Schema *schema;
    /* Per role: the column that the user chose, "" for none, or NULL. */
    char *chosen[MAX_ROLES];
    /* The names of columns to keep, whatever their role. Borrowed, and may be NULL. */
    char **kept;
    GHashTable *by_name;
    GPtrArray *all;
} Columns;

/* Each choice is ROLE=NAME. `choices` may be NULL. */
Columns *columns_new(const Schema *schema, char **choices, GError **error);
void columns_free(Columns *columns);

Column *columns_find(Columns *columns, const char *name);

/* Fails if a column that the user chose has not appeared. */
bool columns_check_chosen(const Columns *columns, GError **error);
