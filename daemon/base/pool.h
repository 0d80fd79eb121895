/* Memory for one request and its reply, released whole. */
#pragma once

#include <glib.h>
#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>

#include "enad.pb-c.h"

/* All zeros is an empty pool. */
struct pool {
    struct pool_block *blocks;
    char *free_space;
    size_t free_bytes;
    size_t held_bytes;
};

void *pool_alloc(struct pool *pool, size_t bytes) G_GNUC_MALLOC __attribute__((returns_nonnull));
char *pool_strdup(struct pool *pool, const char *text);
char *pool_printf(struct pool *pool, const char *format, ...) G_GNUC_PRINTF(2, 3);
void pool_clear(struct pool *pool);

/* Takes from the pool, and lasts until that is cleared. */
ProtobufCAllocator *pool_allocator(struct pool *pool);

#define POOL_ARRAY(pool, type, count) ((type *)pool_alloc(pool, sizeof(type) * (count)))
#define POOL_ZEROS(pool, type, count) ((type *)pool_zeros(pool, sizeof(type) * (count)))
void *pool_zeros(struct pool *pool, size_t bytes);
void *pool_copy_array(struct pool *pool, const GArray *array);

/* A deep copy, and the encoding, of a message. */
void *pool_copy(struct pool *pool, const ProtobufCMessage *message);
ProtobufCBinaryData pool_pack(struct pool *pool, const ProtobufCMessage *message);

bool same_message(const ProtobufCMessage *a, const ProtobufCMessage *b);

/* A new message with default values, such as NEW_MESSAGE(pool, Veto, veto). */
#define NEW_MESSAGE(pool, Type, name)                                                              \
    ((Enad__V1__##Type *)pool_message(pool, &enad__v1__##name##__descriptor))
void *pool_message(struct pool *pool, const ProtobufCMessageDescriptor *type);

enum {
    /* Enough for a frame of one-letter names. */
    UNPACKED_PER_BYTE = 12,
    /* A frame of empty messages. */
    MOST_UNPACKED_PER_BYTE = 5 * UNPACKED_PER_BYTE,
};

/* Decodes a message into at most `room` bytes. Returns NULL and an error if that fails. */
void *pool_unpack_within(struct pool *pool, size_t room, const ProtobufCMessageDescriptor *type,
                         const uint8_t *bytes, size_t length, GError **error);
/* With the room that the largest frame gets. */
void *pool_unpack(struct pool *pool, const ProtobufCMessageDescriptor *type, const uint8_t *bytes,
                  size_t length, GError **error);

/* Refuses what protobuf-c lets through in a message from pool_unpack: a string with a NUL in it,
 * which would read as a shorter name, and an enum value that this version does not know. */
bool pool_check_unpacked(const ProtobufCMessage *message, GError **error);
