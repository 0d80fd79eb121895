#include "client/formats/tables/columns.h"

#include <string.h>

#include "proto/contract.h"

/* Full-width letters and brackets become the usual ones. */
static char *normalised(const char *name)
{
    bool is_short_text = strlen(name) <= MAX_NAME_BYTES && g_utf8_validate(name, -1, NULL);
    return is_short_text ? g_utf8_normalize(name, -1, G_NORMALIZE_NFKC) : g_strdup(name);
}

/* "Start Time", "start_time" and "startTime" all become "starttime". */
static char *simplify(const char *name)
{
    GString *simple = g_string_new(NULL);
    g_autofree char *normal = normalised(name);
    for (const char *at = normal; *at; at++)
        if (g_ascii_isalnum(*at) || (unsigned char)*at >= 0x80)
            g_string_append_c(simple, g_ascii_tolower(*at));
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

/* "Length (mm)" and "Length in mm" have the stem "Length" and the remark "mm". */
typedef struct {
    char *stem;
    char *remark;
} NameParts;

static void name_parts_clear(NameParts *parts)
{
    g_free(parts->stem);
    g_free(parts->remark);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NameParts, name_parts_clear)

static NameParts split_name(const char *written)
{
    g_autofree char *name = normalised(written);
    static GRegex *remark;
    if (!remark)
        remark = g_regex_new("(?|[(\\[] *+(?:in +)?([^()\\[\\]]++)[)\\]]| in (\\S{1,20})) *$",
                             G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    if (!g_regex_match(remark, name, 0, &match) || !g_match_info_fetch_pos(match, 0, &start, NULL))
        return (NameParts){g_strdup(name), NULL};
    return (NameParts){g_strndup(name, (size_t)start), g_strchomp(g_match_info_fetch(match, 1))};
}

/* The longest ending that is a unit and starts a word, as in "drive_hr" or "driveHours". */
static double unit_at_end(const char *text, Quantity quantity)
{
    enum {
        LONGEST_UNIT = 24
    };
    g_autofree char *words = g_strchomp(g_strdelimit(g_strdup(text), ".", ' '));
    size_t size = strlen(words);
    double unit = 0;
    for (size_t i = size - MIN(size, LONGEST_UNIT); unit == 0 && i < size; i++)
        if (i == 0 || strchr(" _-/,", words[i - 1]) ||
            (g_ascii_islower(words[i - 1]) && g_ascii_isupper(words[i])))
            unit = find_unit(quantity, words + i);
    return unit;
}

static double stated_unit(const NameParts *name, Quantity quantity)
{
    if (!name->remark)
        return unit_at_end(name->stem, quantity);
    /* The end of "(1/100 s)" or "(0.1 mm)" is not their unit. */
    if (strpbrk(name->remark, "0123456789"))
        return quantity ? UNKNOWN_UNIT : 0;
    double unit = unit_at_end(name->remark, quantity);
    if (unit == 0)
        unit = unit_at_end(name->stem, quantity);
    return unit == 0 && quantity ? UNKNOWN_UNIT : unit;
}

/* The place of the text among the role's spellings, or -1. With `unit`, one must follow. */
static int find_spelling(const char *text, const RoleSpec *spec, double *unit)
{
    g_autofree char *simple = simplify(text);
    g_auto(GStrv) spellings = g_strsplit(spec->spellings, " ", 0);
    for (int i = 0; spellings[i]; i++) {
        if (!g_str_has_prefix(simple, spellings[i]))
            continue;
        const char *rest = simple + strlen(spellings[i]);
        /* "t_ms" is t in milliseconds, but "th" is not t in hours. */
        bool may_have_unit = spellings[i][1] || !g_ascii_isalnum(text[1]);
        if (unit && (*unit = find_unit(spec->quantity, rest)) == 0 && g_str_has_prefix(rest, "in"))
            *unit = find_unit(spec->quantity, rest + strlen("in"));
        if (unit ? may_have_unit && *unit > 0 : !*rest)
            return i;
    }
    return -1;
}

static bool match_with_unit(Column *column, const NameParts *name, const RoleSpec *spec)
{
    enum {
        AFTER_ALL_SPELLINGS = 1000
    };
    if (!spec->quantity)
        return false;
    column->rank = find_spelling(column->name, spec, &column->unit);
    if (column->rank >= 0 || !name->remark)
        return column->rank >= 0;
    column->rank = find_spelling(name->stem, spec, NULL);
    column->unit = stated_unit(name, spec->quantity);
    if (column->rank < 0 || column->unit != UNKNOWN_UNIT)
        return column->rank >= 0;
    column->rank += AFTER_ALL_SPELLINGS;
    return !spec->is_moment;
}

static int find_role(const Columns *columns, Column *column)
{
    const Schema *schema = columns->schema;
    g_auto(NameParts) name = split_name(column->name);
    for (int role = 0; role < schema->role_count; role++) {
        if (columns->chosen[role] && same_name(columns->chosen[role], column->name)) {
            column->unit = stated_unit(&name, schema->roles[role].quantity);
            return role;
        }
    }
    for (int role = 0; role < schema->role_count; role++) {
        column->rank = find_spelling(column->name, &schema->roles[role], NULL);
        if (!columns->chosen[role] && column->rank >= 0) {
            /* Spellings pass over punctuation, as in "speed (%)". */
            column->unit = name.remark ? stated_unit(&name, schema->roles[role].quantity) : 0;
            return role;
        }
    }
    for (int role = 0; role < schema->role_count; role++)
        if (!columns->chosen[role] && match_with_unit(column, &name, &schema->roles[role]))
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
