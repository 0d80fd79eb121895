/* YAML to a document, from libyaml's events. An alias shares its anchor's value. */
#include <yaml.h>

#include "client/formats/documents/document.h"

typedef struct {
    Document *document;
    /* Only values that have ended, so that none can hold itself. */
    GHashTable *anchors;
    /* The anchor, or NULL, of each open value. */
    GPtrArray *open_anchors;
} Parse;

static FilePlace place_of(yaml_mark_t mark)
{
    return (FilePlace){(uint32_t)mark.line + 1, (uint32_t)mark.column + 1};
}

static void add_scalar(Parse *parse, const yaml_event_t *event)
{
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
    const char *text = (const char *)event->data.scalar.value;
    bool is_null = event->data.scalar.plain_implicit && g_strv_contains(nulls, text);
    Value *value = document_add(parse->document, is_null ? VALUE_NULL : VALUE_TEXT, text,
                                event->data.scalar.length, place_of(event->start_mark));
    if (event->data.scalar.anchor)
        g_hash_table_insert(parse->anchors, g_strdup((char *)event->data.scalar.anchor), value);
}

static void add_alias(Parse *parse, const char *anchor, FilePlace place)
{
    Value *value = g_hash_table_lookup(parse->anchors, anchor);
    if (value)
        document_repeat(parse->document, value, place);
    else
        fail_at(&parse->document->problem, place, "*%s refers to nothing that ended before it",
                anchor);
}

static void open_value(Parse *parse, ValueKind kind, const yaml_char_t *anchor, FilePlace place)
{
    document_open(parse->document, kind, place);
    g_ptr_array_add(parse->open_anchors, g_strdup((const char *)anchor));
}

static void close_value(Parse *parse)
{
    Value *value = document_close(parse->document);
    char *anchor = g_ptr_array_steal_index(parse->open_anchors, parse->open_anchors->len - 1);
    if (anchor)
        g_hash_table_insert(parse->anchors, anchor, value);
}

static void take_event(Parse *parse, const yaml_event_t *event)
{
    FilePlace place = place_of(event->start_mark);
    if (event->type == YAML_SCALAR_EVENT)
        add_scalar(parse, event);
    else if (event->type == YAML_ALIAS_EVENT)
        add_alias(parse, (const char *)event->data.alias.anchor, place);
    else if (event->type == YAML_SEQUENCE_START_EVENT)
        open_value(parse, VALUE_LIST, event->data.sequence_start.anchor, place);
    else if (event->type == YAML_MAPPING_START_EVENT)
        open_value(parse, VALUE_OBJECT, event->data.mapping_start.anchor, place);
    else if (event->type == YAML_SEQUENCE_END_EVENT || event->type == YAML_MAPPING_END_EVENT)
        close_value(parse);
}

/* For a bad character libyaml gives an offset, and no mark. */
static FilePlace place_of_error(const yaml_parser_t *parser, const char *text)
{
    if (parser->error != YAML_READER_ERROR)
        return place_of(parser->problem_mark);
    FilePlace place = {1, 0};
    for (size_t i = 0; i < parser->problem_offset; i++)
        place.line += text[i] == '\n';
    return place;
}

void parse_yaml_document(Document *document, const char *text, size_t size)
{
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) open_anchors = g_ptr_array_new_with_free_func(g_free);
    Parse parse = {document, anchors, open_anchors};
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        g_error("out of memory");
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);
    for (bool ended = false; !ended && !document->problem;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            fail_at(&document->problem, place_of_error(&parser, text), "not YAML (%s)",
                    parser.problem);
            break;
        }
        take_event(&parse, &event);
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
}
