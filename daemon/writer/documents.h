/* Messages stored whole. The documents table holds at most one of each type. */
#pragma once

#include "daemon/base/pool.h"
#include "storage/sql.h"

/* Both return NULL if there is none, or after a failure. The next column holds the checksum. */
void *column_message(struct sql *sql, Rows *rows, int column,
                     const ProtobufCMessageDescriptor *type, struct pool *pool);
void *documents_read(struct sql *sql, const ProtobufCMessageDescriptor *type, struct pool *pool);

void documents_write(struct sql *sql, const ProtobufCMessage *message);
void documents_delete(struct sql *sql, const ProtobufCMessageDescriptor *type);
