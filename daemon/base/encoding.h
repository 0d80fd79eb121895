/* For putting bytes that are encoded already into a message, which protobuf-c cannot do. */
#pragma once

#include <protobuf-c/protobuf-c.h>

enum {
    /* A tag and a length. */
    MAX_FIELD_HEADER_BYTES = 2 + 5
};

/* Each returns the end of what it wrote. */
static inline uint8_t *put_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static inline uint8_t *put_field_header(uint8_t *at, uint32_t field, size_t length)
{
    return put_varint(put_varint(at, field << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED), length);
}
