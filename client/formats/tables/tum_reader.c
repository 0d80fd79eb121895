#include "client/formats/tables/tum_reader.h"

#include <string.h>

#define BLANKS " \t\r\n"

static const char *const COLUMNS[] = {"timestamp (s)", "tx", "ty", "tz", "qx", "qy", "qz", "qw"};

static bool next_data_line(const Text *text, Line *line)
{
    while (text_next_line(text, line))
        if (line_first_byte(line) && line_first_byte(line) != '#')
            return true;
    return false;
}

bool looks_like_tum(const Text *text)
{
    Line line = {0};
    if (!next_data_line(text, &line) || line_problem(&line))
        return false;
    g_autofree char *copy = g_strndup(line.start, line.size);
    return g_regex_match_simple("^\\s*[-+.\\d][-+.\\deE]*(\\s+[-+.\\deE]+){2,}\\s*$", copy, 0, 0);
}

static void read_words(const Line *line, Columns *columns, Record *record)
{
    g_autofree char *copy = g_strndup(line->start, line->size);
    char *rest = NULL;
    size_t count = 0;
    for (char *word = strtok_r(copy, BLANKS, &rest); word; word = strtok_r(NULL, BLANKS, &rest)) {
        Column *column =
            count < G_N_ELEMENTS(COLUMNS) ? columns_find(columns, COLUMNS[count]) : NULL;
        Field *field = column ? record_open_field(record, column) : NULL;
        if (field)
            record_add_value(record, field, word, strlen(word));
        count++;
    }
    if (count != G_N_ELEMENTS(COLUMNS))
        record_fail(record, "has %zu values, and a TUM line has 8: timestamp tx ty tz qx qy qz qw",
                    count);
}

void read_tum(const Text *text, Columns *columns, RecordVisitor visit, void *data)
{
    g_auto(Record) record;
    record_init(&record, ' ');
    for (Line line = {0}; next_data_line(text, &line);) {
        if (record_begin_line(&record, &line))
            read_words(&line, columns, &record);
        if (!visit(&record, data))
            break;
    }
}
