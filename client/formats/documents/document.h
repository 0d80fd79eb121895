/* JSON, YAML or XML as one kind of tree, of bounded depth and size. Scalars keep their spelling. */
#pragma once

#include <yajl/yajl_gen.h>

#include "client/formats/documents/problem.h"
#include "client/formats/files/text.h"

typedef enum {
    VALUE_NULL,
    VALUE_TEXT,
    /* A JSON number, true or false. */
    VALUE_LITERAL,
    VALUE_LIST,
    /* Its items alternate: key, value. An XML element has its attributes, then its children. */
    VALUE_OBJECT,
} ValueKind;

typedef struct {
    ValueKind kind;
    FilePlace place;
    const char *text;
    GPtrArray *items;
    /* How many values and levels it holds once YAML aliases are expanded. */
    uint32_t size;
    uint32_t height;
    /* For an XML element: the offsets in the text of its start, of its end tag, and of its end.
     * Without an end tag the last two are equal. */
    uint32_t start;
    uint32_t end_tag;
    uint32_t end;
} Value;

typedef struct {
    Value *root;
    GError *problem;
    /* The lists and objects that have not ended yet, outermost first. */
    GPtrArray *open;
    GPtrArray *values;
    GStringChunk *strings;
    size_t size;
} Document;

Document *document_new(void);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* These build the tree in reading order. A parser stops once there is a problem. */
Value *document_add(Document *document, ValueKind kind, const char *text, size_t size,
                    FilePlace place);
Value *document_open(Document *document, ValueKind kind, FilePlace place);
Value *document_close(Document *document);
void document_repeat(Document *document, Value *value, FilePlace place);

void parse_json_document(Document *document, const char *text, size_t size);
void parse_yaml_document(Document *document, const char *text, size_t size);
/* The encoding NULL is the one that the file declares. */
void parse_xml_document(Document *document, const char *text, size_t size, const char *encoding);

/* Gives an object's member a new, empty value of this kind, and returns it. */
Value *document_set(Document *document, Value *object, const char *key, ValueKind kind,
                    const char *text);

void write_json_value(yajl_gen json, const Value *value);
