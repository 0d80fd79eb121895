#include "client/formats/tables/lists.h"

#include <string.h>

#include "client/formats/tables/json_reader.h"

const char *const LIST_SEPARATORS[] = {"->", "→", ">", "|", ";", ",", " "};

const char *find_list_separator(const char *text)
{
    for (int i = 0; i < LIST_SEPARATOR_COUNT - 1; i++)
        if (strstr(text, LIST_SEPARATORS[i]))
            return LIST_SEPARATORS[i];
    return NULL;
}

static void split_in_place(char *text, const char *separator, GPtrArray *values)
{
    bool is_space = g_str_equal(separator, " ");
    size_t width = strlen(separator);
    for (char *next = NULL; text; text = next) {
        next = strstr(text, separator);
        if (next) {
            *next = '\0';
            next += width;
        }
        if (*g_strstrip(text) || !is_space)
            g_ptr_array_add(values, text);
    }
}

GPtrArray *cell_list(Record *record, int role, const char *separator)
{
    Field *field = &record->fields[role];
    if (field->column)
        field->column->was_read = true;
    if (!field->column || field->is_list)
        return field->values;
    char *text = record_text(record, role);
    field->is_list = true;
    g_ptr_array_set_size(field->values, 0);
    if (*text == '[')
        read_json_list(record, field, text);
    else if (*text && separator)
        split_in_place(text, separator, field->values);
    else if (*text)
        g_ptr_array_add(field->values, text);
    return field->values;
}

char *cell_unwrapped(Record *record, int role)
{
    const char *text = record_text(record, role);
    if (record->separator && g_str_has_prefix(text, "[\"") && g_str_has_suffix(text, "\"]"))
        cell_list(record, role, NULL);
    return cell_text(record, role);
}
