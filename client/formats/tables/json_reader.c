#include "client/formats/tables/json_reader.h"

#include <string.h>
#include <yajl/yajl_parse.h>

typedef struct {
    Columns *columns;
    Record *record;
    GString *key;
    /* The column being read, or NULL. */
    const Column *column;
    /* The values so far of a list within a list, or NULL. */
    GString *inner;
    /* Where values go, or NULL while they are ignored. */
    Field *field;
    /* 1 inside the record's object. */
    int depth;
} Parse;

static const Column *wanted_column(const Parse *parse)
{
    if (parse->field)
        return parse->field->column;
    return parse->column && parse->column->kept_as ? parse->column : NULL;
}

static int add_value(Parse *parse, const char *text, size_t size)
{
    if (parse->column && parse->column->kept_as)
        record_keep(parse->record, parse->column, text, size);
    if (parse->depth == 0)
        record_fail(parse->record, "is not a JSON object");
    else if (parse->inner)
        g_string_append_len(g_string_append(parse->inner, parse->inner->len ? " " : ""), text,
                            (gssize)size);
    else if (parse->field)
        record_add_value(parse->record, parse->field, text, size);
    return true;
}

static int on_null(void *parse)
{
    return add_value(parse, "", 0);
}

static int on_boolean(void *parse, int value)
{
    const char *text = value ? "true" : "false";
    return add_value(parse, text, strlen(text));
}

static int on_number(void *parse, const char *text, size_t size)
{
    return add_value(parse, text, size);
}

static int on_string(void *data, const unsigned char *text, size_t size)
{
    Parse *parse = data;
    if (wanted_column(parse) && memchr(text, '\0', size))
        record_fail(parse->record, "%s holds a NUL", wanted_column(parse)->name);
    return add_value(parse, (const char *)text, size);
}

static int on_key(void *data, const unsigned char *text, size_t size)
{
    Parse *parse = data;
    if (parse->depth != 1 || !parse->columns)
        return true;
    g_string_truncate(parse->key, 0);
    g_string_append_len(parse->key, (const char *)text, (gssize)size);
    Column *column = columns_find(parse->columns, parse->key->str);
    if (column->role != NO_ROLE && parse->record->fields[column->role].column == column)
        record_fail(parse->record, "has the field '%s' twice", column->name);
    parse->column = column;
    parse->field = record_open_field(parse->record, column);
    return true;
}

static int on_start_map(void *data)
{
    Parse *parse = data;
    const Column *column = wanted_column(parse);
    if (column)
        record_fail(parse->record, "%s must be %s", column->name,
                    column->is_nested ? "a list of lists of numbers"
                                      : "a value or a flat list of values");
    parse->column = NULL;
    parse->field = NULL;
    parse->depth++;
    return true;
}

static int on_start_array(void *data)
{
    Parse *parse = data;
    if (parse->depth == 0)
        record_fail(parse->record, "is not a JSON object");
    if (parse->depth == 2 && parse->field && parse->field->column->is_nested)
        parse->inner = g_string_new(NULL);
    else if (parse->depth != 1 || !wanted_column(parse))
        return on_start_map(parse);
    if (parse->field)
        parse->field->is_list = true;
    parse->depth++;
    return true;
}

static int on_end(void *data)
{
    Parse *parse = data;
    g_autoptr(GString) inner = g_steal_pointer(&parse->inner);
    if (inner)
        add_value(parse, inner->str, inner->len);
    parse->depth--;
    return true;
}

bool json_has_half_a_character(const char *json, size_t size)
{
    static GRegex *half;
    if (g_once_init_enter(&half))
        g_once_init_leave(
            &half,
            g_regex_new("(?:\\\\\\\\|\\\\ud[89ab]..\\\\ud[c-f]..)(*SKIP)(*FAIL)|\\\\ud[89a-f]",
                        G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL));
    return g_regex_match_full(half, json, (gssize)size, 0, 0, NULL, NULL);
}

static void parse_json(Parse *parse, const char *json, size_t size, const char *complaint)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_start_map,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_start_array,
        .yajl_end_array = on_end,
    };
    if (json_has_half_a_character(json, size))
        record_fail(parse->record, "has a \\u escape that is half of a surrogate pair");
    yajl_handle parser = yajl_alloc(&callbacks, NULL, parse);
    if (yajl_parse(parser, (const unsigned char *)json, size) != yajl_status_ok ||
        yajl_complete_parse(parser) != yajl_status_ok) {
        unsigned char *cause = yajl_get_error(parser, 0, NULL, 0);
        record_fail(parse->record, "%s (%s)", complaint, g_strchomp((char *)cause));
        yajl_free_error(parser, cause);
    }
    yajl_free(parser);
    if (parse->inner)
        g_string_free(parse->inner, true);
}

void read_json_lines(const Text *text, Columns *columns, RecordVisitor visit, void *data)
{
    g_autoptr(GString) key = g_string_new(NULL);
    g_auto(Record) record;
    record_init(&record, 0);
    for (Line line = {0}; text_next_line(text, &line);) {
        if (!line_first_byte(&line))
            continue;
        if (record_begin_line(&record, &line))
            parse_json(&(Parse){.columns = columns, .record = &record, .key = key}, line.start,
                       line.size, "is not one whole JSON object");
        if (!visit(&record, data))
            break;
    }
}

void read_json_list(Record *record, Field *field, const char *json)
{
    g_ptr_array_set_size(field->values, 0);
    parse_json(&(Parse){.record = record, .field = field, .depth = 1}, json, strlen(json),
               "has a cell that starts with [ but is not a JSON list");
}
