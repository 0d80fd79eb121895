#include "client/formats/tables/read_ahead.h"
#include "tests/unit/suite.h"

static const size_t ROW_COUNTS[] = {0, 1, 127, 128, 129, 512, 5000};

typedef struct {
    size_t rows;
    size_t row_bytes;
    size_t scanned;
    size_t visited;
    size_t stop_after;
    size_t wrong;
} Trial;

/* Like a CSV file, it counts sections in the record. It fails at its end. */
static bool scan(void *source, RecordVisitor visit, void *data, GError **error)
{
    Trial *trial = source;
    g_auto(Record) record;
    record_init(&record, ';');
    while (trial->scanned < trial->rows) {
        size_t line = ++trial->scanned;
        record_begin(&record, line);
        record.section += line % 10 == 0;
        record.end_offset = line * trial->row_bytes;
        g_autofree char *text = g_strdup_printf("%zu", line);
        record_add_value(&record, &record.fields[line % MAX_ROLES], text, strlen(text));
        if (!visit(&record, data))
            return true;
    }
    g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_IO, "the end");
    return false;
}

static bool visit(Record *record, void *data)
{
    Trial *trial = data;
    size_t line = ++trial->visited;
    g_autofree char *text = g_strdup_printf("%zu", line);
    trial->wrong +=
        record->line != line || record->section != line / 10 || record->separator != ';';
    for (size_t role = 0; role < MAX_ROLES; role++)
        trial->wrong +=
            !g_str_equal(record_text(record, (int)role), role == line % MAX_ROLES ? text : "");
    return line != trial->stop_after;
}

START_TEST(every_record_arrives_in_order_and_then_the_failure)
{
    Trial trial = {.rows = ROW_COUNTS[_i / 2], .row_bytes = _i % 2 ? 10 : 50000};
    g_autoptr(GError) error = NULL;
    ck_assert(!read_ahead(scan, &trial, visit, &trial, &error));
    ck_assert_str_eq(error->message, "the end");
    ck_assert_uint_eq(trial.visited, trial.rows);
    ck_assert_uint_eq(trial.wrong, 0);
}

START_TEST(a_visitor_stops_the_scan)
{
    Trial trial = {.rows = 100000, .row_bytes = 10, .stop_after = ROW_COUNTS[_i]};
    ck_assert(read_ahead(scan, &trial, visit, &trial, NULL));
    ck_assert_uint_eq(trial.visited, trial.stop_after);
    ck_assert_uint_lt(trial.scanned, trial.stop_after + 1000);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_record_arrives_in_order_and_then_the_failure, 0,
                        2 * G_N_ELEMENTS(ROW_COUNTS));
    tcase_add_loop_test(tests, a_visitor_stops_the_scan, 1, G_N_ELEMENTS(ROW_COUNTS));
}
