#include "client/formats/tables/columns.h"

#include <string.h>

#include "client/formats/values/units.h"
#include "proto/contract.h"

/* "Start Time", "start_time" and "startTime" all become "starttime". */
static char *simplify(const char *name)
{
    GString *simple = g_string_new(NULL);
    for (; *name; name++)
        if (g_ascii_isalnum(*name) || (unsigned char)*name >= 0x80)
            g_string_append_c(simple, g_ascii_tolower(*name));
    return g_string_free(simple, false);
}

static bool same_name(const char *one, const char *other)
{
    g_autofree char *simple = simplify(one);
    g_autofree char *other_simple = simplify(other);
    return *simple ? g_str_equal(simple, other_simple) : *one && g_str_equal(one, other);
}

static bool choose(Columns *columns, const char *choice, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(choice, "=", 2);
    g_autoptr(GString) known = g_string_new(NULL);
    for (int role = 0; role < columns->schema->role_count; role++) {
        const char *name = columns->schema->roles[role].name;
        if (parts[0] && parts[1] && same_name(parts[0], name)) {
            g_free(columns->chosen[role]);
            columns->chosen[role] = g_strdup(parts[1]);
            return true;
        }
        g_string_append_printf(known, "%s%s", role ? ", " : "", name);
    }
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "--column '%s' is not ROLE=NAME with one of these roles: %s", choice, known->str);
    return false;
}

static void column_free(void *column)
{
    g_free(((Column *)column)->name);
    g_free(column);
}

Columns *columns_new(const Schema *schema, char **choices, GError **error)
{
    Columns *columns = g_new0(Columns, 1);
    columns->schema = schema;
    columns->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    columns->all = g_ptr_array_new_with_free_func(column_free);
    for (; choices && *choices; choices++) {
        if (!choose(columns, *choices, error)) {
            columns_free(columns);
            return NULL;
        }
    }
    return columns;
}

void columns_free(Columns *columns)
{
    for (int role = 0; role < MAX_ROLES; role++)
        g_free(columns->chosen[role]);
    g_hash_table_unref(columns->by_name);
    g_ptr_array_unref(columns->all);
    g_free(columns);
}

static bool match_spelling(Column *column, const RoleSpec *spec, bool with_unit)
{
    g_autofree char *simple = simplify(column->name);
    g_auto(GStrv) spellings = g_strsplit(spec->spellings, " ", 0);
    for (int i = 0; spellings[i]; i++) {
        if (!g_str_has_prefix(simple, spellings[i]))
            continue;
        const char *rest = simple + strlen(spellings[i]);
        if (with_unit ? spec->has_unit && spellings[i][1] && time_unit(rest) > 0 : !*rest) {
            column->rank = i;
            column->unit = time_unit(rest);
            return true;
        }
    }
    return false;
}

static double unit_of_last_word(const char *name)
{
    g_auto(GStrv) words = g_strsplit_set(name, " _-/()[]", 0);
    double unit = 0;
    for (char **word = words; *word; word++)
        if (**word)
            unit = time_unit(*word);
    return unit;
}

static int find_role(const Columns *columns, Column *column)
{
    const Schema *schema = columns->schema;
    for (int role = 0; role < schema->role_count; role++) {
        if (columns->chosen[role] && same_name(columns->chosen[role], column->name)) {
            column->unit = unit_of_last_word(column->name);
            return role;
        }
    }
    for (int with_unit = 0; with_unit <= 1; with_unit++)
        for (int role = 0; role < schema->role_count; role++)
            if (!columns->chosen[role] && match_spelling(column, &schema->roles[role], with_unit))
                return role;
    return NO_ROLE;
}

Column *columns_find(Columns *columns, const char *name)
{
    Column *column = g_hash_table_lookup(columns->by_name, name);
    if (column)
        return column;
    column = g_new0(Column, 1);
    column->name = g_strdup(name);
    column->role = find_role(columns, column);
    column->is_nested = column->role != NO_ROLE && columns->schema->nested & ROLE_BIT(column->role);
    for (char **kept = columns->kept; kept && *kept; kept++)
        if (same_name(*kept, name))
            column->kept_as = *kept;
    g_hash_table_insert(columns->by_name, column->name, column);
    g_ptr_array_add(columns->all, column);
    return column;
}

bool columns_check_chosen(const Columns *columns, GError **error)
{
    RoleSet found = 0;
    for (unsigned i = 0; i < columns->all->len; i++) {
        const Column *column = columns->all->pdata[i];
        if (column->appeared && column->role != NO_ROLE)
            found |= ROLE_BIT(column->role);
    }
    for (int role = 0; role < columns->schema->role_count; role++)
        if (columns->chosen[role] && *columns->chosen[role] && !(found & ROLE_BIT(role)))
            return FAIL(error, INVALID_ARGUMENT, "there is no column '%s' for --column %s",
                        columns->chosen[role], columns->schema->roles[role].name);
    return true;
}
