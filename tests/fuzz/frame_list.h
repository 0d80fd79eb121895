/* An input of the frames target is what a client sends on TCP. */
#pragma once

#include <string.h>

#include "proto/contract.h"

/* A request names an ID that it cannot know as a varint of these bytes and one more, which counts
 * back from the latest ID of a kind. Real IDs are as long. */
#define ID_PLACEHOLDER "\xee\xee\xee\xee\xee\xee\xee\xee"

/* GBytes, one for each frame. The last may be cut short. */
static inline GPtrArray *split_frames(const uint8_t *data, size_t size)
{
    GPtrArray *frames = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    while (size >= FRAME_HEADER_BYTES) {
        uint32_t header;
        memcpy(&header, data, sizeof header);
        size_t length = MIN(GUINT32_FROM_BE(header), size - sizeof header);
        g_ptr_array_add(frames, g_bytes_new(data + sizeof header, length));
        data += sizeof header + length;
        size -= sizeof header + length;
    }
    return frames;
}
