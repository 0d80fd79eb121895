#include "client/formats/tables/tum_reader.h"

#include <math.h>
#include <string.h>

#include "proto/contract.h"

#define BLANKS " \t\r\n"

/* Leaves room for files with two decimals. */
#define NORM_TOLERANCE 0.02

enum {
    FIRST_QUATERNION_COLUMN = 4,
    ROWS_CHECKED = 100,
};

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
    double norm = 0;
    for (char *word = strtok_r(copy, BLANKS, &rest); word; word = strtok_r(NULL, BLANKS, &rest)) {
        Column *column =
            count < G_N_ELEMENTS(COLUMNS) ? columns_find(columns, COLUMNS[count]) : NULL;
        Field *field = column ? record_open_field(record, column) : NULL;
        if (field)
            record_add_value(record, field, word, strlen(word));
        if (count++ >= FIRST_QUATERNION_COLUMN)
            norm = hypot(norm, g_ascii_strtod(word, NULL));
    }
    if (count != G_N_ELEMENTS(COLUMNS))
        record_fail(record, "has %zu values, and a TUM line has 8: timestamp tx ty tz qx qy qz qw",
                    count);
    if (!(fabs(norm - 1) <= NORM_TOLERANCE))
        record_fail(record, "has no unit quaternion in its last four values, as a TUM line has");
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

typedef struct {
    size_t rows;
    size_t bad_rows;
    char *first_problem;
} Check;

static bool check_row(Record *record, void *data)
{
    Check *check = data;
    if (record->problem && check->bad_rows++ == 0)
        check->first_problem =
            g_strdup_printf("line %zu: %s", record->line, record->problem->message);
    return ++check->rows < ROWS_CHECKED;
}

bool check_is_tum(const Text *text, Columns *columns, GError **error)
{
    Check check = {0};
    read_tum(text, columns, check_row, &check);
    g_autofree char *problem = check.first_problem;
    return 2 * check.bad_rows <= check.rows ||
           FAIL(error, INVALID_ARGUMENT,
                "%s. For another table of numbers, add a first line that names its columns, and "
                "give --separator ' '",
                problem);
}
