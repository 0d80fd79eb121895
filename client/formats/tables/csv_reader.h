/* CSV as records. The header is the first row that names enough columns. */
#pragma once

#include "client/formats/tables/record.h"

bool read_csv(const Text *text, Columns *columns, char separator, RecordVisitor visit, void *data,
              GError **error);
