/* JSON to a document and back, on yajl. */
#include <string.h>
#include <yajl/yajl_parse.h>

#include "client/formats/documents/document.h"
#include "client/formats/files/json_writer.h"
#include "client/formats/tables/json_reader.h"

typedef struct {
    Document *document;
    yajl_handle parser;
    const char *text;
    size_t size;
    /* The place of the byte at `counted`. */
    size_t counted;
    FilePlace place;
} Parse;

static FilePlace place_at(Parse *parse, size_t offset)
{
    for (; parse->counted < MIN(offset, parse->size); parse->counted++) {
        bool ends_line = parse->text[parse->counted] == '\n';
        parse->place.line += ends_line;
        parse->place.column = ends_line ? 1 : parse->place.column + 1;
    }
    return parse->place;
}

/* The last byte that was read. */
static FilePlace here(Parse *parse)
{
    return place_at(parse, MAX(yajl_get_bytes_consumed(parse->parser), 1) - 1);
}

static int add(Parse *parse, ValueKind kind, const char *text, size_t size)
{
    document_add(parse->document, kind, text, size, here(parse));
    return !parse->document->problem;
}

static int on_null(void *parse)
{
    return add(parse, VALUE_NULL, "", 0);
}

static int on_number(void *parse, const char *text, size_t size)
{
    return add(parse, VALUE_LITERAL, text, size);
}

static int on_boolean(void *parse, int value)
{
    return value ? on_number(parse, "true", 4) : on_number(parse, "false", 5);
}

static int on_string(void *parse, const unsigned char *text, size_t size)
{
    return add(parse, VALUE_TEXT, (const char *)text, size);
}

static int start(Parse *parse, ValueKind kind)
{
    document_open(parse->document, kind, here(parse));
    return !parse->document->problem;
}

static int on_start_map(void *parse)
{
    return start(parse, VALUE_OBJECT);
}

static int on_start_array(void *parse)
{
    return start(parse, VALUE_LIST);
}

static int on_end(void *parse)
{
    return document_close(((Parse *)parse)->document) != NULL;
}

static void report_syntax(Parse *parse, FilePlace place)
{
    unsigned char *cause = yajl_get_error(parse->parser, 0, NULL, 0);
    fail_at(&parse->document->problem, place, "not JSON (%s)", g_strchomp((char *)cause));
    yajl_free_error(parse->parser, cause);
}

void parse_json_document(Document *document, const char *text, size_t size)
{
    static const yajl_callbacks callbacks = {
        on_null,      on_boolean, NULL,   NULL,           on_number, on_string,
        on_start_map, on_string,  on_end, on_start_array, on_end,
    };
    Parse parse = {.document = document, .text = text, .size = size, .place = {1, 1}};
    Text lines = {.converted = (char *)text, .start = text, .size = size};
    for (Line line = {0}; text_next_line(&lines, &line);)
        if (json_has_half_a_character(line.start, line.size))
            fail_at(&document->problem, (FilePlace){(uint32_t)line.number, 0},
                    "a \\u escape is half of a surrogate pair");
    parse.parser = yajl_alloc(&callbacks, NULL, &parse);
    if (yajl_parse(parse.parser, (const unsigned char *)text, size) != yajl_status_ok)
        report_syntax(&parse, here(&parse));
    else if (yajl_complete_parse(parse.parser) != yajl_status_ok)
        report_syntax(&parse, place_at(&parse, size));
    yajl_free(parse.parser);
}

void write_json_value(yajl_gen json, const Value *value)
{
    if (value->kind == VALUE_NULL) {
        yajl_gen_null(json);
    } else if (value->kind == VALUE_TEXT) {
        json_string(json, value->text);
    } else if (value->kind == VALUE_LITERAL) {
        yajl_gen_number(json, value->text, strlen(value->text));
    } else {
        (value->kind == VALUE_LIST ? yajl_gen_array_open : yajl_gen_map_open)(json);
        for (unsigned i = 0; i < value->items->len; i++)
            write_json_value(json, value->items->pdata[i]);
        (value->kind == VALUE_LIST ? yajl_gen_array_close : yajl_gen_map_close)(json);
    }
}
