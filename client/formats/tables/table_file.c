#include "client/formats/tables/table_file.h"

#include "client/formats/tables/csv_reader.h"
#include "client/formats/tables/json_reader.h"
#include "proto/contract.h"

bool read_records(const Text *text, Columns *columns, char separator, RecordVisitor visit,
                  void *data, GError **error)
{
    Line line = {0};
    while (text_next_line(text, &line) && !line_first_byte(&line))
        continue;
    char first = line_first_byte(&line);
    if (!first)
        return FAIL(error, INVALID_ARGUMENT, "it is empty");
    if (first == '[')
        return FAIL(error, INVALID_ARGUMENT,
                    "line %zu: a JSON array is not JSON Lines: write one object a line, as "
                    "jq -c '.[]' does",
                    line.number);
    if (first != '{')
        return read_csv(text, columns, separator, visit, data, error);
    read_json_lines(text, columns, visit, data);
    return true;
}
