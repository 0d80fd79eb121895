#include "daemon/base/pool.h"

#include <string.h>

#include "proto/contract.h"

enum {
    FIRST_BLOCK_BYTES = 2 << 10,
    MAX_BLOCK_BYTES = 64 << 10,
    /* From this size on an allocation is a block of its own, so that the decoder's scratch tables
     * can be given back at once. */
    LARGE_BYTES = 1 << 10,
};

struct pool_block {
    struct pool_block *next;
    struct pool_block **link;
};

/* Every allocation is preceded by its size. */
static size_t size_of(const void *allocation)
{
    return ((const size_t *)allocation)[-1];
}

static char *add_block(struct pool *pool, size_t bytes)
{
    struct pool_block *block = g_malloc(sizeof(*block) + bytes);
    *block = (struct pool_block){pool->blocks, &pool->blocks};
    if (block->next)
        block->next->link = &block->next;
    pool->blocks = block;
    pool->held_bytes += bytes;
    return (char *)(block + 1);
}

static void renew_free_space(struct pool *pool)
{
    pool->free_bytes = CLAMP(3 * pool->held_bytes, FIRST_BLOCK_BYTES, MAX_BLOCK_BYTES);
    pool->free_space = add_block(pool, pool->free_bytes);
}

void *pool_alloc(struct pool *pool, size_t bytes)
{
    size_t padded = sizeof(size_t) + ((bytes + 7) & ~(size_t)7);
    size_t *header;
    if (bytes >= LARGE_BYTES) {
        header = (size_t *)add_block(pool, sizeof(size_t) + bytes);
    } else {
        if (!pool->free_space || padded > pool->free_bytes)
            renew_free_space(pool);
        header = (size_t *)pool->free_space;
        pool->free_space += padded;
        pool->free_bytes -= padded;
    }
    *header = bytes;
    return header + 1;
}

void *pool_zeros(struct pool *pool, size_t bytes)
{
    return memset(pool_alloc(pool, bytes), 0, bytes);
}

void *pool_copy_array(struct pool *pool, const GArray *array)
{
    size_t bytes = (size_t)array->len * g_array_get_element_size((GArray *)array);
    void *copy = pool_alloc(pool, bytes);
    return bytes ? memcpy(copy, array->data, bytes) : copy;
}

char *pool_strdup(struct pool *pool, const char *text)
{
    size_t bytes = strlen(text) + 1;
    return memcpy(pool_alloc(pool, bytes), text, bytes);
}

char *pool_printf(struct pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return pool_strdup(pool, text);
}

void pool_clear(struct pool *pool)
{
    for (struct pool_block *block = pool->blocks, *next; block; block = next) {
        next = block->next;
        g_free(block);
    }
    *pool = (struct pool){0};
}

void *pool_message(struct pool *pool, const ProtobufCMessageDescriptor *type)
{
    void *message = pool_alloc(pool, type->sizeof_message);
    type->message_init(message);
    return message;
}

struct budget {
    struct pool *pool;
    size_t max_held_bytes;
    bool exceeded;
};

static void *alloc_within_budget(void *data, size_t bytes)
{
    struct budget *budget = data;
    budget->exceeded |= budget->pool->held_bytes + bytes > budget->max_held_bytes;
    return budget->exceeded ? NULL : pool_alloc(budget->pool, bytes);
}

static void free_if_large(void *data, void *allocation)
{
    struct budget *budget = data;
    if (size_of(allocation) < LARGE_BYTES)
        return;
    struct pool_block *block = (struct pool_block *)((size_t *)allocation - 1) - 1;
    *block->link = block->next;
    if (block->next)
        block->next->link = block->link;
    budget->pool->held_bytes -= sizeof(size_t) + size_of(allocation);
    g_free(block);
}

ProtobufCAllocator *pool_allocator(struct pool *pool)
{
    struct budget *budget = POOL_ARRAY(pool, struct budget, 1);
    *budget = (struct budget){pool, SIZE_MAX, false};
    ProtobufCAllocator *allocator = POOL_ARRAY(pool, ProtobufCAllocator, 1);
    *allocator = (ProtobufCAllocator){alloc_within_budget, free_if_large, budget};
    return allocator;
}

void *pool_unpack_within(struct pool *pool, size_t room, const ProtobufCMessageDescriptor *type,
                         const uint8_t *bytes, size_t length, GError **error)
{
    struct budget budget = {pool, pool->held_bytes + room, false};
    ProtobufCAllocator allocator = {alloc_within_budget, free_if_large, &budget};
    ProtobufCMessage *message = protobuf_c_message_unpack(type, &allocator, length, bytes);
    if (!message && budget.exceeded)
        (void)FAIL(error, LIMIT_EXCEEDED,
                   "the message has too many parts for the memory there is: send smaller ones");
    else if (!message)
        (void)FAIL(error, INVALID_ARGUMENT, "the bytes are not a valid %s", type->name);
    return message;
}

void *pool_unpack(struct pool *pool, const ProtobufCMessageDescriptor *type, const uint8_t *bytes,
                  size_t length, GError **error)
{
    return pool_unpack_within(pool, (size_t)UNPACKED_PER_BYTE * MAX_FRAME_BYTES, type, bytes,
                              length, error);
}

ProtobufCBinaryData pool_pack(struct pool *pool, const ProtobufCMessage *message)
{
    uint8_t *bytes = pool_alloc(pool, protobuf_c_message_get_packed_size(message));
    return (ProtobufCBinaryData){protobuf_c_message_pack(message, bytes), bytes};
}

void *pool_copy(struct pool *pool, const ProtobufCMessage *message)
{
    struct pool scratch = {0};
    ProtobufCBinaryData bytes = pool_pack(&scratch, message);
    void *copy = pool_unpack(pool, message->descriptor, bytes.data, bytes.len, NULL);
    g_assert(copy);
    pool_clear(&scratch);
    return copy;
}

static bool check_value(const ProtobufCFieldDescriptor *field, const void *values, size_t index,
                        GError **error)
{
    if (field->type == PROTOBUF_C_TYPE_STRING) {
        const char *text = ((char *const *)values)[index];
        if (text && text != field->default_value && strlen(text) + 1 != size_of(text))
            return FAIL(error, INVALID_ARGUMENT, "%s contains a NUL byte", field->name);
    } else if (field->type == PROTOBUF_C_TYPE_ENUM) {
        int value = ((const int *)values)[index];
        if (!protobuf_c_enum_descriptor_get_value(field->descriptor, value))
            return FAIL(error, INVALID_ARGUMENT, "%s has the unknown value %d", field->name, value);
    } else {
        const ProtobufCMessage *part = ((ProtobufCMessage *const *)values)[index];
        return !part || pool_check_unpacked(part, error);
    }
    return true;
}

bool pool_check_unpacked(const ProtobufCMessage *message, GError **error)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;
    for (const ProtobufCFieldDescriptor *field = type->fields;
         field < type->fields + type->n_fields; field++) {
        if (field->type != PROTOBUF_C_TYPE_STRING && field->type != PROTOBUF_C_TYPE_ENUM &&
            field->type != PROTOBUF_C_TYPE_MESSAGE)
            continue;
        const void *values = (const char *)message + field->offset;
        size_t count = 1;
        if (field->label == PROTOBUF_C_LABEL_REPEATED) {
            count = G_STRUCT_MEMBER(size_t, message, field->quantifier_offset);
            values = *(void *const *)values;
        } else if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) {
            count = G_STRUCT_MEMBER(uint32_t, message, field->quantifier_offset) == field->id;
        }
        for (size_t i = 0; i < count; i++)
            if (!check_value(field, values, i, error))
                return false;
    }
    return true;
}

bool same_message(const ProtobufCMessage *a, const ProtobufCMessage *b)
{
    struct pool scratch = {0};
    ProtobufCBinaryData left = pool_pack(&scratch, a);
    ProtobufCBinaryData right = pool_pack(&scratch, b);
    bool same = left.len == right.len && memcmp(left.data, right.data, left.len) == 0;
    pool_clear(&scratch);
    return same;
}
