/* Bytes and messages in a column, with their checksum in the next. */
#pragma once

#include "storage/checksum.h"
#include "storage/sql.h"

/* Two values. */
#define SQL_CHECKED(blob)                                                                          \
    SQL_BLOB((blob).data, (blob).len), SQL_INT(checksum((blob).data, (blob).len, 0))

typedef ProtobufCBinaryData Blob;

static inline void blob_clear(Blob *blob)
{
    g_free(blob->data);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Blob, blob_clear)

/* Clear it. */
Blob blob_encode(const ProtobufCMessage *message);

Blob blob_in_row(Rows *rows, int column);
bool blob_is_intact(Rows *rows, int column);
/* NULL after a failure. */
void *blob_decode(struct sql *sql, Rows *rows, int column, const ProtobufCMessageDescriptor *type,
                  ProtobufCAllocator *allocator);
