/* Memory for one request and its reply, released whole. */
#pragma once

#include <glib.h>
#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>

#include "enad.pb-c.h"

/* All zeros is an empty arena. */
struct arena {
    struct arena_block *blocks;
    char *free_space;
    size_t free_bytes;
    size_t held_bytes;
};

void *arena_alloc(struct arena *arena, size_t bytes) G_GNUC_MALLOC __attribute__((returns_nonnull));
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Joins one or more strings, several times faster than arena_printf. */
#define ARENA_JOIN(arena, ...) arena_join(arena, (const char *const[]){__VA_ARGS__, NULL})
char *arena_join(struct arena *arena, const char *const *parts);
void arena_clear(struct arena *arena);

#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))
#define ARENA_ZEROS(arena, type, count) ((type *)arena_zeros(arena, sizeof(type) * (count)))
void *arena_zeros(struct arena *arena, size_t bytes);
void *arena_copy_array(struct arena *arena, const GArray *array);

/* A deep copy, and the encoding, of a message. */
void *arena_copy(struct arena *arena, const ProtobufCMessage *message);
ProtobufCBinaryData arena_pack(struct arena *arena, const ProtobufCMessage *message);

bool same_message(const ProtobufCMessage *a, const ProtobufCMessage *b);

/* A new message with default values, such as NEW_MESSAGE(arena, Veto, veto). */
#define NEW_MESSAGE(arena, Type, name)                                                             \
    ((Enad__V1__##Type *)arena_message(arena, &enad__v1__##name##__descriptor))
void *arena_message(struct arena *arena, const ProtobufCMessageDescriptor *type);

enum {
    /* Enough for a frame of one-letter names. */
    UNPACKED_PER_BYTE = 12,
    /* A frame of empty messages. */
    MOST_UNPACKED_PER_BYTE = 5 * UNPACKED_PER_BYTE,
};

/* Decodes a message into at most `room` bytes. Returns NULL and an error if that fails. */
void *arena_unpack_within(struct arena *arena, size_t room, const ProtobufCMessageDescriptor *type,
                          const uint8_t *bytes, size_t length, GError **error);
/* With the room that the largest frame gets. */
void *arena_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type,
                   const uint8_t *bytes, size_t length, GError **error);

/* Refuses what protobuf-c lets through in a message from arena_unpack: a string with a NUL in it,
 * which would read as a shorter name, and an enum value that this version does not know. */
bool arena_check_unpacked(const ProtobufCMessage *message, GError **error);
