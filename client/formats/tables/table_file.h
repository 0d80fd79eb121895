/* A table in either of its formats. */
#pragma once

#include "client/formats/tables/record.h"

/* Reads JSON Lines or CSV, whichever the text is. Fails only if it holds no such table.
 * `separator` is for CSV; 0 finds it from the header. */
bool read_records(const Text *text, Columns *columns, char separator, RecordVisitor visit,
                  void *data, GError **error);
