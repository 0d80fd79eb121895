#include "client/formats/documents/document.h"

#include <string.h>

enum {
    MAX_DEPTH = 64,
    MAX_VALUES = 20000000,
};

static void value_free(void *data)
{
    Value *value = data;
    g_clear_pointer(&value->items, g_ptr_array_unref);
    g_free(value);
}

Document *document_new(void)
{
    Document *document = g_new0(Document, 1);
    document->open = g_ptr_array_new();
    document->values = g_ptr_array_new_with_free_func(value_free);
    document->strings = g_string_chunk_new(1 << 16);
    return document;
}

void document_free(Document *document)
{
    g_clear_error(&document->problem);
    g_ptr_array_unref(document->open);
    g_ptr_array_unref(document->values);
    g_string_chunk_free(document->strings);
    g_free(document);
}

static Value *value_new(Document *document, ValueKind kind, const char *text, size_t size)
{
    bool holds_items = kind == VALUE_LIST || kind == VALUE_OBJECT;
    Value *value = g_new(Value, 1);
    *value = (Value){
        .kind = kind,
        .text = size ? g_string_chunk_insert_len(document->strings, text, (gssize)size) : "",
        .items = holds_items ? g_ptr_array_new() : NULL,
        .size = 1,
        .height = holds_items,
    };
    g_ptr_array_add(document->values, value);
    return value;
}

static void check_limits(Document *document, const Value *added, FilePlace place)
{
    document->size += added->size;
    if (document->size > MAX_VALUES)
        fail_at(&document->problem, place, "it holds over %d values, with its aliases expanded",
                MAX_VALUES);
    if (document->open->len + added->height > MAX_DEPTH)
        fail_at(&document->problem, place, "it is nested over %d levels deep", MAX_DEPTH);
}

static void attach(Document *document, Value *value)
{
    if (document->open->len == 0) {
        if (document->root)
            fail_at(&document->problem, value->place, "a second document starts here");
        document->root = value;
        return;
    }
    Value *parent = document->open->pdata[document->open->len - 1];
    g_ptr_array_add(parent->items, value);
    parent->size += value->size;
    parent->height = MAX(parent->height, value->height + 1);
}

void document_repeat(Document *document, Value *value, FilePlace place)
{
    check_limits(document, value, place);
    attach(document, value);
}

Value *document_add(Document *document, ValueKind kind, const char *text, size_t size,
                    FilePlace place)
{
    if (!g_utf8_validate_len(text, size, NULL))
        fail_at(&document->problem, place, "a string holds a NUL, or is not UTF-8");
    Value *value = value_new(document, kind, text, size);
    value->place = place;
    document_repeat(document, value, place);
    return value;
}

Value *document_open(Document *document, ValueKind kind, FilePlace place)
{
    Value *value = value_new(document, kind, "", 0);
    value->place = place;
    check_limits(document, value, place);
    g_ptr_array_add(document->open, value);
    return value;
}

Value *document_close(Document *document)
{
    Value *value = g_ptr_array_remove_index(document->open, document->open->len - 1);
    attach(document, value);
    return value;
}

Value *document_set(Document *document, Value *object, const char *key, ValueKind kind,
                    const char *text)
{
    Value *value = value_new(document, kind, text, strlen(text));
    GPtrArray *items = object->items;
    for (unsigned i = 0; i < items->len; i += 2)
        if (g_str_equal(((Value *)items->pdata[i])->text, key))
            return items->pdata[i + 1] = value;
    g_ptr_array_add(items, value_new(document, VALUE_TEXT, key, strlen(key)));
    g_ptr_array_add(items, value);
    return value;
}
