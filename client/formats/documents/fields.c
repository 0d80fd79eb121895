#include "client/formats/documents/fields.h"

#include <math.h>

#include "client/formats/values/numbers.h"

static Value *look_up(GError **problem, const Value *object, const char *key);

/* YAML's << lends the members of one object, or of several, of which the first comes first. */
static Value *look_up_merged(GError **problem, const Value *merged, const char *key)
{
    if (merged->kind != VALUE_LIST)
        return look_up(problem, merged, key);
    Value *found = NULL;
    for (unsigned i = 0; !found && i < item_count(merged); i++)
        found = look_up(problem, item_at(merged, i), key);
    return found;
}

static Value *look_up(GError **problem, const Value *object, const char *key)
{
    if (object->kind != VALUE_OBJECT) {
        fail_at(problem, object->place, "expected an object that has '%s'", key);
        return NULL;
    }
    Value *found = NULL;
    Value *lent = NULL;
    for (unsigned i = 0; i < object->items->len; i += 2) {
        const Value *name = object->items->pdata[i];
        Value *value = object->items->pdata[i + 1];
        if (!lent && g_str_equal(name->text, "<<"))
            lent = look_up_merged(problem, value, key);
        if (!g_str_equal(name->text, key))
            continue;
        if (found)
            fail_at(problem, name->place, "'%s' is given twice", key);
        found = value;
    }
    return found ? found : lent;
}

Value *find_member(GError **problem, const Value *object, const char *key)
{
    Value *value = object ? look_up(problem, object, key) : NULL;
    return value && value->kind != VALUE_NULL ? value : NULL;
}

Value *need_member(GError **problem, const Value *object, const char *key)
{
    Value *value = find_member(problem, object, key);
    if (object && !value)
        fail_at(problem, object->place, "'%s' is missing", key);
    return value;
}

static Value *as_kind(GError **problem, Value *value, ValueKind kind, const char *what)
{
    if (!value || value->kind == kind)
        return value;
    fail_at(problem, value->place, "%s must be %s", what,
            kind == VALUE_LIST ? "a list" : "an object");
    return NULL;
}

Value *as_list(GError **problem, Value *value, const char *what)
{
    return as_kind(problem, value, VALUE_LIST, what);
}

Value *as_object(GError **problem, Value *value, const char *what)
{
    return as_kind(problem, value, VALUE_OBJECT, what);
}

const char *as_text(GError **problem, const Value *value, const char *what)
{
    if (value && value->items)
        fail_at(problem, value->place, "%s must be a single value", what);
    return value ? value->text : "";
}

double as_number(GError **problem, const Value *value, const char *what)
{
    const char *text = as_text(problem, value, what);
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    if (!value || (*text && !*end && isfinite(number)))
        return number;
    fail_at(problem, value->place, "%s is '%s', which is not a number", what, text);
    return 0;
}

bool as_flag(GError **problem, const Value *value, const char *what)
{
    bool flag = false;
    if (value && !parse_flag(as_text(problem, value, what), &flag))
        fail_at(problem, value->place, "%s is '%s', not true or false", what, value->text);
    return flag;
}

Value *find_list(GError **problem, const Value *object, const char *key)
{
    return as_list(problem, find_member(problem, object, key), key);
}

Value *need_list(GError **problem, const Value *object, const char *key)
{
    return as_list(problem, need_member(problem, object, key), key);
}

const char *find_text(GError **problem, const Value *object, const char *key)
{
    return as_text(problem, find_member(problem, object, key), key);
}

const char *need_text(GError **problem, const Value *object, const char *key)
{
    return as_text(problem, need_member(problem, object, key), key);
}

double find_number(GError **problem, const Value *object, const char *key)
{
    return as_number(problem, find_member(problem, object, key), key);
}

double need_number(GError **problem, const Value *object, const char *key)
{
    return as_number(problem, need_member(problem, object, key), key);
}

bool find_flag(GError **problem, const Value *object, const char *key)
{
    return as_flag(problem, find_member(problem, object, key), key);
}

bool need_flag(GError **problem, const Value *object, const char *key)
{
    return as_flag(problem, need_member(problem, object, key), key);
}

Value *next_element(const Value *parent, const char *name, unsigned *cursor)
{
    while (*cursor < item_count(parent)) {
        const Value *key = parent->items->pdata[(*cursor)++];
        Value *child = parent->items->pdata[(*cursor)++];
        if (child->kind == VALUE_OBJECT && g_str_equal(key->text, name))
            return child;
    }
    return NULL;
}
