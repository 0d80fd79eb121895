#include "daemon/writer/documents.h"

#include <string.h>

#include "storage/checksum.h"

void *column_message(struct sql *sql, Rows *rows, int column,
                     const ProtobufCMessageDescriptor *type, struct pool *pool)
{
    const uint8_t *bytes = sqlite3_column_blob(rows, column);
    size_t length = (size_t)sqlite3_column_bytes(rows, column);
    bool intact = checksum(bytes, length, 0) == (uint64_t)sqlite3_column_int64(rows, column + 1);
    void *message = intact ? pool_unpack(pool, type, bytes, length, NULL) : NULL;
    if (!message) {
        g_autofree char *what = g_strdup_printf("a stored %s is invalid", type->short_name);
        sql_damaged(sql, what);
    }
    return message;
}

void *documents_read(struct sql *sql, const ProtobufCMessageDescriptor *type, struct pool *pool)
{
    g_autoptr(Rows) rows = SQL_QUERY(sql, "SELECT message, checksum FROM documents WHERE type = ?",
                                     SQL_TEXT(type->name));
    return sql_next(sql, rows) ? column_message(sql, rows, 0, type, pool) : NULL;
}

void documents_write(struct sql *sql, const ProtobufCMessage *message)
{
    struct pool scratch = {0};
    ProtobufCBinaryData bytes = pool_pack(&scratch, message);
    SQL_RUN(sql, "INSERT OR REPLACE INTO documents VALUES (?, ?, ?)",
            SQL_TEXT(message->descriptor->name), SQL_BLOB(bytes.data, bytes.len),
            SQL_INT(checksum(bytes.data, bytes.len, 0)));
    pool_clear(&scratch);
}

void documents_delete(struct sql *sql, const ProtobufCMessageDescriptor *type)
{
    SQL_RUN(sql, "DELETE FROM documents WHERE type = ?", SQL_TEXT(type->name));
}
