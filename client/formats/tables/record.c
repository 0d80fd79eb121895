#include "client/formats/tables/record.h"

#include <string.h>

#include "proto/contract.h"

void record_init(Record *record, char separator)
{
    *record = (Record){.separator = separator, .kept = g_ptr_array_new()};
    record->strings = g_string_chunk_new(1024);
    for (int role = 0; role < MAX_ROLES; role++)
        record->fields[role].values = g_ptr_array_new();
}

void record_clear(Record *record)
{
    for (int role = 0; role < MAX_ROLES; role++)
        g_ptr_array_unref(record->fields[role].values);
    g_ptr_array_unref(record->kept);
    g_string_chunk_free(record->strings);
    g_clear_error(&record->problem);
}

static void empty_field(Field *field, Column *column)
{
    field->column = column;
    field->is_list = false;
    g_ptr_array_set_size(field->values, 0);
}

void record_begin(Record *record, size_t line)
{
    for (int role = 0; role < MAX_ROLES; role++)
        empty_field(&record->fields[role], NULL);
    g_ptr_array_set_size(record->kept, 0);
    g_string_chunk_clear(record->strings);
    g_clear_error(&record->problem);
    record->present = 0;
    record->line = line;
}

bool record_begin_line(Record *record, const Line *line)
{
    record_begin(record, line->number);
    record->end_offset = line->end_offset;
    const char *problem = line_problem(line);
    if (problem)
        record_fail(record, "%s", problem);
    return !problem;
}

void record_fail(Record *record, const char *format, ...)
{
    if (record->problem)
        return;
    va_list arguments;
    va_start(arguments, format);
    record->problem = g_error_new_valist(
        ENAD_ERROR, ENAD__V1__ERROR_CODE__ERROR_CODE_INVALID_ARGUMENT, format, arguments);
    va_end(arguments);
}

Field *record_open_field(Record *record, Column *column)
{
    column->appeared = true;
    if (column->role == NO_ROLE)
        return NULL;
    Field *field = &record->fields[column->role];
    if (field->column && field->column->rank <= column->rank)
        return NULL;
    empty_field(field, column);
    record->present |= ROLE_BIT(column->role);
    return field;
}

void record_keep(Record *record, const Column *column, const char *text, size_t size)
{
    if (!column->kept_as || size == 0)
        return;
    g_autofree char *value = g_strndup(text, size);
    /* Spreadsheets save true as TRUE. */
    const char *spelling = g_ascii_strcasecmp(value, "true") == 0    ? "true"
                           : g_ascii_strcasecmp(value, "false") == 0 ? "false"
                                                                     : value;
    g_autofree char *pair = g_strjoin("=", column->kept_as, spelling, NULL);
    g_ptr_array_add(record->kept, record_copy(record, pair, strlen(pair)));
}

double cell_unit(const Record *record, int role)
{
    const Column *column = record->fields[role].column;
    return column ? column->unit : 0;
}

char *cell_text(Record *record, int role)
{
    if (role == NO_ROLE || !record->fields[role].column)
        return "";
    const Field *field = &record->fields[role];
    field->column->was_read = true;
    if (field->values->len > 1)
        record_fail(record, "%s must be one value, not a list", field->column->name);
    return record_text(record, role);
}
