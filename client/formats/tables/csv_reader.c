#include "client/formats/tables/csv_reader.h"

#include <csv.h>
#include <string.h>

#include "proto/contract.h"

enum {
    MAX_TITLE_LINES = 100,
    /* libcsv grows its cell buffer by this much at a time. */
    CELL_GROWTH_BYTES = 1 << 16,
};

typedef struct {
    Columns *columns;
    char separator;
    /* A Column per cell. */
    GPtrArray *cells;
    RoleSet roles;
    /* What tells a header from a row of data: the roles of cells that are words, and the cells
     * that are numbers or dates. */
    RoleSet roles_of_words;
    unsigned numbers;
    unsigned filled_cells;
    /* Data frames without names number their columns from 0. */
    bool counts_up;
} Header;

typedef struct {
    const Header *header;
    Record record;
    size_t cells;
    size_t filled_cells;
    size_t cells_like_header;
    bool complete;
} Row;

static void start_parser(struct csv_parser *parser, char separator)
{
    csv_init(parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL);
    csv_set_delim(parser, (unsigned char)separator);
    csv_set_blk_size(parser, CELL_GROWTH_BYTES);
}

static void add_header_cell(void *text, size_t size, void *data)
{
    Header *header = data;
    Column *column = columns_find(header->columns, size ? text : "");
    g_ptr_array_add(header->cells, column);
    const char *name = column->name;
    bool is_number = strpbrk(name, "0123456789") && !name[strspn(name, "0123456789+-.,:/ TZ")];
    RoleSet role = column->role == NO_ROLE ? 0 : ROLE_BIT(column->role);
    header->roles |= role;
    header->roles_of_words |= is_number ? 0 : role;
    g_autofree char *count = g_strdup_printf("%u", header->filled_cells);
    header->counts_up &= !size || g_str_equal(name, count);
    header->numbers += is_number;
    header->filled_cells += size > 0;
}

static bool try_header(Header *header, const Line *line, char separator)
{
    g_ptr_array_set_size(header->cells, 0);
    *header = (Header){header->columns, separator, header->cells, .counts_up = true};
    struct csv_parser parser;
    start_parser(&parser, separator);
    bool parsed =
        csv_parse(&parser, line->start, line->size, add_header_cell, NULL, header) == line->size &&
        csv_fini(&parser, add_header_cell, NULL, header) == 0;
    csv_free(&parser);
    return parsed && header->columns->schema->is_enough(header->roles);
}

/* How many roles the line names, with the separator that gives the most, or 0 if too few. */
static int score_header(Header *header, const Line *line, const char *separators)
{
    int best_score = 0;
    unsigned best_cells = 0;
    char best = 0;
    for (; *separators; separators++) {
        int score = try_header(header, line, *separators) ? __builtin_popcount(header->roles) : 0;
        if (score > best_score ||
            (score && score == best_score && header->cells->len > best_cells)) {
            best_score = score;
            best_cells = header->cells->len;
            best = *separators;
        }
    }
    return best && try_header(header, line, best) ? best_score : 0;
}

/* In a file without a header, a node named "station" or "2" may pass for the name of a column. */
static bool is_row_of_data(Header *header, const Line *above)
{
    if (header->counts_up)
        return above->number > 0;
    if (header->roles_of_words && __builtin_popcount(header->roles) > 1)
        return false;
    if (header->numbers > 0)
        return true;
    unsigned width = header->filled_cells;
    if (width < 2 || !above->number || line_problem(above))
        return false;
    try_header(header, above, header->separator);
    return header->filled_cells == width;
}

/* Leaves `line` at the header. A title such as "Route" looks like a header of one column, so such
 * a line gives way to a later one that names more, or that follows an empty line. */
static bool find_header(const Text *text, Header *header, const char *separators, Line *line,
                        GError **error)
{
    Line next = {0};
    int best_score = 0;
    Line above = {0};
    bool after_empty = false;
    while (best_score < 2 && next.number < MAX_TITLE_LINES && text_next_line(text, &next)) {
        const char *problem = line_problem(&next);
        if (problem && !best_score)
            return FAIL(error, INVALID_ARGUMENT, "line %zu: %s", next.number, problem);
        if (line_first_byte(&next) == '{' && !best_score)
            return FAIL(error, INVALID_ARGUMENT,
                        "line 1: JSON starts on line %zu: remove the text above", next.number);
        int score = problem ? 0 : score_header(header, &next, separators);
        if (score && !best_score && is_row_of_data(header, &above))
            score = 0;
        if (score > best_score || (score && after_empty && next.number == line->number + 2)) {
            best_score = score;
            *line = next;
        }
        after_empty = !line_first_byte(&next);
        above = after_empty ? above : next;
    }
    if (!best_score)
        return FAIL(
            error, INVALID_ARGUMENT,
            "no header row found: %s. If the file has none, add a first line that names its "
            "columns",
            header->columns->schema->needs);
    score_header(header, line, separators);
    for (unsigned i = 0; i < header->cells->len; i++)
        ((Column *)header->cells->pdata[i])->appeared = true;
    return true;
}

static void add_cell(void *bytes, size_t size, void *data)
{
    Row *row = data;
    Record *record = &row->record;
    const char *text = size ? bytes : "";
    const GPtrArray *header = row->header->cells;
    size_t index = row->cells++;
    row->filled_cells += size > 0;
    if (index >= header->len) {
        if (size)
            record_fail(record,
                        "has more cells than the header's %u: quote a value that holds '%c'",
                        header->len, record->separator);
        return;
    }
    Column *column = header->pdata[index];
    row->cells_like_header += size && g_str_equal(text, column->name);
    record_keep(record, column, text, size);
    Field *field = record_open_field(record, column);
    if (field)
        record_add_value(record, field, text, size);
    else if (column->role != NO_ROLE && record->fields[column->role].column->rank == column->rank &&
             cell_unit(record, column->role) == column->unit &&
             !g_str_equal(text, record_text(record, column->role)))
        record_fail(record, "the two columns named '%s' disagree", column->name);
}

static void end_row(G_GNUC_UNUSED int terminator, void *data)
{
    ((Row *)data)->complete = true;
}

/* Spreadsheets leave out empty cells at a row's end. Returns false for a row without data. */
static bool finish_row(Row *row)
{
    if (row->record.problem)
        return true;
    /* With one column, a row like the header may be a name. */
    bool repeats_header = row->cells_like_header == row->filled_cells && row->filled_cells > 1 &&
                          row->cells == row->header->cells->len;
    row->record.section += repeats_header;
    if (row->filled_cells == 0 || repeats_header)
        return false;
    while (row->cells < row->header->cells->len)
        add_cell("", 0, row);
    return true;
}

/* Reads the row that starts at `line`, and leaves `line` at its last line. */
static void parse_row(const Text *text, struct csv_parser *parser, Line *line, Row *row)
{
    Line first = *line;
    bool parsed = true;
    do {
        const char *problem = line_problem(line);
        if (problem)
            record_fail(&row->record, "%s", problem);
        parsed = csv_parse(parser, line->start, line->size, add_cell, end_row, row) == line->size;
    } while (parsed && !row->complete && text_next_line(text, line));
    if (parsed && (row->complete || csv_fini(parser, add_cell, end_row, row) == 0))
        return;
    record_fail(&row->record, "has a stray or unclosed quote");
    /* An unclosed quote must not swallow the rows after it. */
    *line = first;
    csv_free(parser);
    start_parser(parser, row->header->separator);
}

bool read_csv(const Text *text, Columns *columns, char separator, RecordVisitor visit, void *data,
              GError **error)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    Header header = {.columns = columns, .cells = cells};
    Line line = {0};
    const char given[] = {separator, '\0'};
    if (!find_header(text, &header, separator ? given : ",;\t|", &line, error))
        return false;
    /* With one column, a separator in a row can only be part of the value. */
    if (cells->len == 1)
        header.separator = '\x1f';

    Row row = {.header = &header};
    record_init(&row.record, header.separator);
    struct csv_parser parser;
    start_parser(&parser, header.separator);
    while (text_next_line(text, &line)) {
        if (!line_first_byte(&line))
            continue;
        record_begin(&row.record, line.number);
        row.cells = row.filled_cells = row.cells_like_header = 0;
        row.complete = false;
        parse_row(text, &parser, &line, &row);
        row.record.end_offset = line.end_offset;
        if (finish_row(&row) && !visit(&row.record, data))
            break;
    }
    csv_free(&parser);
    record_clear(&row.record);
    return true;
}
