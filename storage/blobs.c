#include "storage/blobs.h"

Blob blob_encode(const ProtobufCMessage *message)
{
    /* A null pointer would be stored as NULL. */
    uint8_t *bytes = g_malloc(protobuf_c_message_get_packed_size(message) + 1);
    return (Blob){protobuf_c_message_pack(message, bytes), bytes};
}

Blob blob_in_row(Rows *rows, int column)
{
    uint8_t *data = (uint8_t *)sqlite3_column_blob(rows, column);
    return (Blob){(size_t)sqlite3_column_bytes(rows, column), data};
}

bool blob_is_intact(Rows *rows, int column)
{
    Blob blob = blob_in_row(rows, column);
    return checksum(blob.data, blob.len, 0) == sql_unsigned(rows, column + 1);
}

void *blob_decode(struct sql *sql, Rows *rows, int column, const ProtobufCMessageDescriptor *type,
                  ProtobufCAllocator *allocator)
{
    Blob blob = blob_in_row(rows, column);
    void *message = blob_is_intact(rows, column)
                        ? protobuf_c_message_unpack(type, allocator, blob.len, blob.data)
                        : NULL;
    if (!message) {
        g_autofree char *what = g_strdup_printf("a stored %s is invalid", type->short_name);
        sql_damaged(sql, what);
    }
    return message;
}
