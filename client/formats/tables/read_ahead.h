/* Splits a text into records on a thread of its own, while the caller's thread visits them. */
#pragma once

#include "client/formats/tables/record.h"

/* Calls `visit` for each record, until that returns false. */
typedef bool (*RecordScan)(void *source, RecordVisitor visit, void *data, GError **error);

/* Does what `scan` does, but that may get some rows further than `visit`. Until this returns,
 * `visit` must leave the list of columns alone. */
bool read_ahead(RecordScan scan, void *source, RecordVisitor visit, void *data, GError **error);
