/* One row of a CSV file or one line of JSON Lines, as text by role. */
#pragma once

#include "client/formats/files/text.h"
#include "client/formats/tables/columns.h"

typedef struct {
    /* NULL if the record lacks this role. */
    Column *column;
    /* Strings. A plain value is one, and an empty cell or a JSON null is "". */
    GPtrArray *values;
    bool is_list;
} Field;

typedef struct {
    size_t line;
    size_t end_offset;
    /* How often the header has come again, as it does in files joined end to end. */
    unsigned section;
    /* The CSV separator, or 0 for JSON. */
    char separator;
    /* Set if the row is malformed. Its fields may then be incomplete. */
    GError *problem;
    RoleSet present;
    Field fields[MAX_ROLES];
    /* NAME=VALUE for each value of a kept column. */
    GPtrArray *kept;
    /* Holds the values. */
    GStringChunk *strings;
} Record;

/* Returns false to stop the reading. The record is reused afterwards. */
typedef bool (*RecordVisitor)(Record *record, void *data);

void record_init(Record *record, char separator);
void record_clear(Record *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Record, record_clear)

/* Empties the record for the row that starts on this line. */
void record_begin(Record *record, size_t line);

/* The same for a row that is this whole line. Returns false, with a problem, if it is not text. */
bool record_begin_line(Record *record, const Line *line);

/* Keeps the first problem only. */
G_GNUC_PRINTF(2, 3) void record_fail(Record *record, const char *format, ...);

/* Returns the emptied field for this column's values, or NULL if they are not wanted. */
Field *record_open_field(Record *record, Column *column);

/* A copy that lasts until the next row. */
static inline char *record_copy(Record *record, const char *text, size_t size)
{
    return g_string_chunk_insert_len(record->strings, text, (gssize)size);
}

static inline void record_add_value(Record *record, Field *field, const char *text, size_t size)
{
    g_ptr_array_add(field->values, record_copy(record, text, size));
}

/* Adds the value to `kept`, if its column is a kept one and it is not empty. */
void record_keep(Record *record, const Column *column, const char *text, size_t size);

/* A look at the role's first value, or "". */
static inline char *record_text(const Record *record, int role)
{
    const GPtrArray *values = record->fields[role].values;
    return values->len ? values->pdata[0] : "";
}

/* The role's one value, or "" if it is absent or NO_ROLE. Its column then counts as read. */
char *cell_text(Record *record, int role);

/* The unit that the name of the role's column states. */
double cell_unit(const Record *record, int role);
