/* Arrays of integers as the JSON text that the schema stores. */
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>

struct id_list {
    const uint32_t *at;
    uint32_t count;
};

struct number_list {
    const int64_t *at;
    uint32_t count;
};

/* `width` is the size of a value: that of uint32_t or of int64_t. Free the text with g_free. */
char *number_list_format(const void *values, size_t count, size_t width);

/* Both return false if the text is not such an array. An empty text has no values. */
bool number_list_parse(const char *text, ProtobufCAllocator *allocator, struct number_list *list);
bool number_list_parse_ids(const char *text, ProtobufCAllocator *allocator, struct id_list *list);
