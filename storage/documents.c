#include "storage/documents.h"

#include <string.h>

#include "storage/checksum.h"

void *column_message(struct sql *sql, Rows *rows, int column,
                     const ProtobufCMessageDescriptor *type, struct arena *arena)
{
    if (sqlite3_column_type(rows, column) == SQLITE_NULL)
        return NULL;
    const uint8_t *bytes = sqlite3_column_blob(rows, column);
    void *message =
        arena_unpack(arena, type, bytes, (size_t)sqlite3_column_bytes(rows, column), NULL);
    if (!message)
        sql_damaged(sql, "a stored message is malformed");
    return message;
}

void *column_checked_message(struct sql *sql, Rows *rows, int column,
                             const ProtobufCMessageDescriptor *type, struct arena *arena)
{
    const void *bytes = sqlite3_column_blob(rows, column);
    if (checksum(bytes, (size_t)sqlite3_column_bytes(rows, column), 0) ==
        (uint64_t)sqlite3_column_int64(rows, column + 1))
        return column_message(sql, rows, column, type, arena);
    sql_damaged(sql, "the map, the arena or an inhibition fails its checksum");
    return NULL;
}

void *documents_read(struct sql *sql, const ProtobufCMessageDescriptor *type, struct arena *arena)
{
    g_autoptr(Rows) rows = SQL_QUERY(sql, "SELECT message, checksum FROM documents WHERE type = ?",
                                     SQL_TEXT(type->name));
    return sql_next(sql, rows) ? column_checked_message(sql, rows, 0, type, arena) : NULL;
}

void documents_write(struct sql *sql, const ProtobufCMessage *message)
{
    struct arena scratch = {0};
    ProtobufCBinaryData bytes = arena_pack(&scratch, message);
    SQL_RUN(sql, "INSERT OR REPLACE INTO documents VALUES (?, ?, ?)",
            SQL_TEXT(message->descriptor->name), SQL_BLOB(bytes.data, bytes.len),
            SQL_INT(checksum(bytes.data, bytes.len, 0)));
    arena_clear(&scratch);
}

void documents_delete(struct sql *sql, const ProtobufCMessageDescriptor *type)
{
    SQL_RUN(sql, "DELETE FROM documents WHERE type = ?", SQL_TEXT(type->name));
}
