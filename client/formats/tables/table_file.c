#include "client/formats/tables/table_file.h"

#include "client/formats/files/markup.h"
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
    const char *language = markup_language(text);
    if (language)
        return FAIL(error, INVALID_ARGUMENT,
                    "it is %s, not CSV or JSON Lines: if it is a site map, use enactl map load",
                    language);
    if (first != '{')
        return read_csv(text, columns, separator, visit, data, error);
    g_autofree char *opening = g_strndup(line.start, line.size);
    if (g_regex_match_simple("^\\s*{\\s*$", opening, G_REGEX_RAW, 0))
        return FAIL(error, INVALID_ARGUMENT,
                    "line %zu: JSON over several lines is not JSON Lines: write one object a line, "
                    "as jq -c does, or if it is a site map, use enactl map load",
                    line.number);
    read_json_lines(text, columns, visit, data);
    return true;
}
