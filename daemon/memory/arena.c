#include "daemon/memory/arena.h"

#include <string.h>

#include "daemon/memory/block_pool.h"
#include "proto/contract.h"

enum {
    FIRST_BLOCK_BYTES = 2 << 10,
    MAX_BLOCK_BYTES = 64 << 10,
    /* An arena that holds this much takes further blocks from the pool. */
    POOLED_FROM_BYTES = 128 << 10,
    /* From this size on an allocation is a block of its own, so that the decoder's scratch tables
     * can be given back at once. */
    LARGE_BYTES = 1 << 10,
};

struct arena_block {
    struct arena_block *next;
    struct arena_block **link;
    bool is_pooled;
};

/* Every allocation is preceded by its size. */
static size_t size_of(const void *allocation)
{
    return ((const size_t *)allocation)[-1];
}

static char *add_block(struct arena *arena, size_t bytes, bool is_pooled)
{
    struct arena_block *block = is_pooled ? block_pool_take() : g_malloc(sizeof(*block) + bytes);
    *block = (struct arena_block){arena->blocks, &arena->blocks, is_pooled};
    if (block->next)
        block->next->link = &block->next;
    arena->blocks = block;
    arena->held_bytes += bytes;
    return (char *)(block + 1);
}

static void renew_free_space(struct arena *arena)
{
    bool is_pooled = arena->held_bytes >= POOLED_FROM_BYTES;
    arena->free_bytes = is_pooled
                            ? POOL_BLOCK_BYTES - sizeof(struct arena_block)
                            : CLAMP(3 * arena->held_bytes, FIRST_BLOCK_BYTES, MAX_BLOCK_BYTES);
    arena->free_space = add_block(arena, arena->free_bytes, is_pooled);
}

void *arena_alloc(struct arena *arena, size_t bytes)
{
    size_t padded = sizeof(size_t) + ((bytes + 7) & ~(size_t)7);
    size_t *header;
    if (bytes >= LARGE_BYTES) {
        header = (size_t *)add_block(arena, sizeof(size_t) + bytes, false);
    } else {
        if (!arena->free_space || padded > arena->free_bytes)
            renew_free_space(arena);
        header = (size_t *)arena->free_space;
        arena->free_space += padded;
        arena->free_bytes -= padded;
    }
    *header = bytes;
    return header + 1;
}

void *arena_zeros(struct arena *arena, size_t bytes)
{
    return memset(arena_alloc(arena, bytes), 0, bytes);
}

void *arena_copy_array(struct arena *arena, const GArray *array)
{
    size_t bytes = (size_t)array->len * g_array_get_element_size((GArray *)array);
    void *copy = arena_alloc(arena, bytes);
    return bytes ? memcpy(copy, array->data, bytes) : copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    size_t bytes = strlen(text) + 1;
    return memcpy(arena_alloc(arena, bytes), text, bytes);
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_strdup(arena, text);
}

char *arena_join(struct arena *arena, const char *const *parts)
{
    size_t length = 0;
    for (const char *const *part = parts; *part; part++)
        length += strlen(*part);
    char *text = arena_alloc(arena, length + 1);
    for (char *end = text; *parts; parts++)
        end = stpcpy(end, *parts);
    return text;
}

void arena_clear(struct arena *arena)
{
    for (struct arena_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        (block->is_pooled ? block_pool_put : g_free)(block);
    }
    *arena = (struct arena){0};
}

void *arena_message(struct arena *arena, const ProtobufCMessageDescriptor *type)
{
    void *message = arena_alloc(arena, type->sizeof_message);
    type->message_init(message);
    return message;
}

struct budget {
    struct arena *arena;
    size_t max_held_bytes;
    bool exceeded;
};

static void *alloc_within_budget(void *data, size_t bytes)
{
    struct budget *budget = data;
    budget->exceeded |= budget->arena->held_bytes + bytes > budget->max_held_bytes;
    return budget->exceeded ? NULL : arena_alloc(budget->arena, bytes);
}

static void free_if_large(void *data, void *allocation)
{
    struct budget *budget = data;
    if (size_of(allocation) < LARGE_BYTES)
        return;
    struct arena_block *block = (struct arena_block *)((size_t *)allocation - 1) - 1;
    *block->link = block->next;
    if (block->next)
        block->next->link = block->link;
    budget->arena->held_bytes -= sizeof(size_t) + size_of(allocation);
    g_free(block);
}

void *arena_unpack_within(struct arena *arena, size_t room, const ProtobufCMessageDescriptor *type,
                          const uint8_t *bytes, size_t length, GError **error)
{
    struct budget budget = {arena, arena->held_bytes + room, false};
    ProtobufCAllocator allocator = {alloc_within_budget, free_if_large, &budget};
    ProtobufCMessage *message = protobuf_c_message_unpack(type, &allocator, length, bytes);
    if (!message && budget.exceeded)
        (void)FAIL(error, LIMIT_EXCEEDED,
                   "the message has too many parts for the memory there is: send smaller ones");
    else if (!message)
        (void)FAIL(error, INVALID_ARGUMENT, "the bytes are not a valid %s", type->name);
    return message;
}

void *arena_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type,
                   const uint8_t *bytes, size_t length, GError **error)
{
    return arena_unpack_within(arena, (size_t)UNPACKED_PER_BYTE * MAX_FRAME_BYTES, type, bytes,
                               length, error);
}

ProtobufCBinaryData arena_pack(struct arena *arena, const ProtobufCMessage *message)
{
    uint8_t *bytes = arena_alloc(arena, protobuf_c_message_get_packed_size(message));
    return (ProtobufCBinaryData){protobuf_c_message_pack(message, bytes), bytes};
}

void *arena_copy(struct arena *arena, const ProtobufCMessage *message)
{
    struct arena scratch = {0};
    ProtobufCBinaryData bytes = arena_pack(&scratch, message);
    void *copy = arena_unpack(arena, message->descriptor, bytes.data, bytes.len, NULL);
    g_assert(copy);
    arena_clear(&scratch);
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
        return !part || arena_check_unpacked(part, error);
    }
    return true;
}

bool arena_check_unpacked(const ProtobufCMessage *message, GError **error)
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
    struct arena scratch = {0};
    ProtobufCBinaryData left = arena_pack(&scratch, a);
    ProtobufCBinaryData right = arena_pack(&scratch, b);
    bool same = left.len == right.len && memcmp(left.data, right.data, left.len) == 0;
    arena_clear(&scratch);
    return same;
}
