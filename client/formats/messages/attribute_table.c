#include "client/formats/messages/attribute_table.h"

#include <string.h>

#include "client/formats/tables/record.h"
#include "client/formats/tables/table_file.h"
#include "client/formats/values/numbers.h"

typedef Enad__V1__NodeAttribute Attribute;

enum {
    NODE,
    ATTRIBUTE,
    VALUE,
    ROLE_COUNT,
};

static const RoleSpec ROLES[ROLE_COUNT] = {
    [NODE] = {"node", "node nodename nodeid waypoint location name id", .quantity = QUANTITY_NONE},
    [ATTRIBUTE] = {"attribute", "attribute attributename", .quantity = QUANTITY_NONE},
    [VALUE] = {"value", "value", .quantity = QUANTITY_NONE},
};

static bool has_node_and_value(RoleSet present)
{
    return (present & ROLE_BIT(NODE)) && (present & ROLE_BIT(VALUE));
}

static bool has_every_role(RoleSet present)
{
    return has_node_and_value(present) && (present & ROLE_BIT(ATTRIBUTE));
}

typedef struct {
    GPtrArray *attributes;
    /* The same, by node and name. */
    GHashTable *seen;
    NumberStyle numbers;
    /* The attribute whose column is being read, or NULL. */
    const char *name;
    GError *problem;
} Reading;

static void attribute_free(void *attribute)
{
    enad__v1__node_attribute__free_unpacked(attribute, NULL);
}

static unsigned attribute_hash(const void *key)
{
    const Attribute *attribute = key;
    return 31 * g_str_hash(attribute->node) + g_str_hash(attribute->name);
}

static gboolean same_attribute(const void *one_key, const void *other_key)
{
    const Attribute *one = one_key;
    const Attribute *other = other_key;
    return g_str_equal(one->node, other->node) && g_str_equal(one->name, other->name);
}

/* Spreadsheets show a probability as a percentage. */
static bool parse_value(NumberStyle *style, const char *text, double *value, GError **error)
{
    bool is_percentage = g_str_has_suffix(text, "%");
    g_autofree char *number = g_strchomp(g_strndup(text, strlen(text) - is_percentage));
    if (!parse_signed_number(style, number, value, error))
        return false;
    *value /= is_percentage ? 100 : 1;
    return true;
}

static bool add_attribute(Reading *reading, Attribute attribute, GError **error)
{
    if (!check_name("the node", attribute.node, error) ||
        !check_name("the attribute", attribute.name, error))
        return false;
    const Attribute *earlier = g_hash_table_lookup(reading->seen, &attribute);
    if (earlier)
        return earlier->value == attribute.value ||
               FAIL(error, INVALID_ARGUMENT, "%s of '%s' is %g here, but %g above", attribute.name,
                    attribute.node, attribute.value, earlier->value);
    attribute.node = g_strdup(attribute.node);
    attribute.name = g_strdup(attribute.name);
    Attribute *kept = g_memdup2(&attribute, sizeof attribute);
    g_ptr_array_add(reading->attributes, kept);
    g_hash_table_add(reading->seen, kept);
    return true;
}

static bool read_row(Reading *reading, Record *record, GError **error)
{
    if (record->problem)
        return FAIL(error, INVALID_ARGUMENT, "%s", record->problem->message);
    for (int role = 0; role < ROLE_COUNT; role++)
        if (record->fields[role].is_list)
            return FAIL(error, INVALID_ARGUMENT, "the %s is a list", ROLES[role].name);
    const char *value = record_text(record, VALUE);
    if (is_missing_value(value))
        return true;
    Attribute attribute = ENAD__V1__NODE_ATTRIBUTE__INIT;
    attribute.node = record_text(record, NODE);
    attribute.name = reading->name ? (char *)reading->name : record_text(record, ATTRIBUTE);
    reading->numbers.likely_mark = likely_decimal_mark(record->separator);
    return parse_value(&reading->numbers, value, &attribute.value, error) &&
           add_attribute(reading, attribute, error);
}

static bool visit_row(Record *record, void *data)
{
    Reading *reading = data;
    if (!read_row(reading, record, &reading->problem))
        g_prefix_error(&reading->problem, "line %zu: ", record->line);
    return !reading->problem;
}

static bool read_column(const Text *text, char **choices, Reading *reading, GError **error)
{
    const char *name = reading->name;
    g_autofree char *needs =
        name ? g_strdup_printf("it needs the columns node and '%s'", name)
             : g_strdup("it needs the columns node, attribute and value; if each attribute has a "
                        "column, name those after the file");
    Schema schema = {.roles = ROLES,
                     .role_count = ROLE_COUNT,
                     .is_enough = name ? has_node_and_value : has_every_role,
                     .needs = needs};
    Columns *columns = columns_new(&schema, choices, error);
    if (!columns)
        return false;
    if (name) {
        g_free(columns->chosen[VALUE]);
        columns->chosen[VALUE] = g_strdup(name);
    }
    unsigned count_before = reading->attributes->len;
    bool was_read = read_records(text, columns, 0, visit_row, reading, error);
    columns_free(columns);
    if (reading->problem) {
        g_propagate_error(error, reading->problem);
        return false;
    }
    return was_read && (reading->attributes->len > count_before ||
                        FAIL(error, INVALID_ARGUMENT, "it holds no values: %s", needs));
}

GPtrArray *read_attribute_table(const Text *text, const AttributeLayout *layout, GError **error)
{
    g_autoptr(GPtrArray) attributes = g_ptr_array_new_with_free_func(attribute_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(attribute_hash, same_attribute);
    Reading reading = {attributes, seen, .numbers.decimal_mark = layout->decimal_mark};
    char **name = layout->names;
    do {
        reading.name = *name;
        if (!read_column(text, layout->columns, &reading, error))
            return NULL;
    } while (*name && *++name);
    return g_steal_pointer(&attributes);
}
