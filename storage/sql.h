/* Prepared statements on one connection. The first failure is kept and makes later statements do
 * nothing, so a run of them needs one check at its end.
 *
 * The files beside this one each offer a family of tables, as plain records. A table is read
 * through Rows: its `_rows` function starts a query, and its `_next` function takes one record. A
 * record's texts and bytes last until the next; its lists and messages come from an allocator,
 * which must not fail, and which frees them all at once. */
#pragma once

#include <glib.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "storage/number_list.h"

struct sql {
    sqlite3 *connection;
    /* By the address of their text, which must be a literal. */
    GHashTable *statements;
    GError *failure;
    /* SQLite's result code behind it. A want of space of any kind is SQLITE_FULL. */
    int cause;
    /* The log is due to be moved into the file. */
    bool log_is_long;
    int64_t changes_before_transaction;
};

/* Types of values beside SQLite's own. */
enum {
    SQL_ID_LIST = 100,
    SQL_NUMBER_LIST,
};

struct sql_value {
    /* SQLITE_INTEGER and so on; 0 ends the list. */
    int type;
    int64_t integer;
    double real;
    const void *bytes;
    size_t length;
};

#define SQL_INT(value) ((struct sql_value){SQLITE_INTEGER, .integer = (int64_t)(value)})
#define SQL_REAL(value) ((struct sql_value){SQLITE_FLOAT, .real = (value)})
#define SQL_BLOB(data, size) ((struct sql_value){SQLITE_BLOB, .bytes = (data), .length = (size)})
#define SQL_IDS(list) ((struct sql_value){SQL_ID_LIST, .bytes = (list).at, .length = (list).count})
#define SQL_NUMBERS(list)                                                                          \
    ((struct sql_value){SQL_NUMBER_LIST, .bytes = (list).at, .length = (list).count})
#define SQL_NULL ((struct sql_value){.type = SQLITE_NULL})
/* An empty text or list is stored as NULL. */
#define SQL_TEXT(text) ((struct sql_value){SQLITE_TEXT, .bytes = (text)})
/* So is 0. */
#define SQL_NONZERO(value) ((value) ? SQL_INT(value) : SQL_NULL)

typedef sqlite3_stmt Rows;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, sqlite3_reset)

bool sql_open(struct sql *sql, const char *path);

/* A further connection, which sees the database as it is now for as long as it is open. It can
 * neither write nor checkpoint: SQLite up to 3.51.2 can corrupt a file when two connections do. */
bool sql_open_snapshot(struct sql *sql, const char *path);

/* Moves the log into the file, as far as readers allow. A commit does that itself only if the log
 * has been long for a good while. A failure is left for later commits to meet. */
void sql_checkpoint(struct sql *sql);

/* Shrinks the file, and empties the log unless a reader is in the way. */
void sql_give_space_back(struct sql *sql);
uint64_t sql_file_bytes(struct sql *sql);

/* Makes statements fail once the flag is set. */
void sql_stop_when(struct sql *sql, const atomic_bool *flag);
void sql_close(struct sql *sql);

void sql_begin(struct sql *sql);
void sql_commit(struct sql *sql);
/* Call once the failure has been handed over. */
void sql_roll_back(struct sql *sql);
/* Whether a row has changed since sql_begin. */
bool sql_has_written(const struct sql *sql);

/* A part of a transaction that can be taken back alone. */
void sql_begin_part(struct sql *sql);
void sql_end_part(struct sql *sql, bool keep);

/* Until these rows are reset, other statements need not each lock the file. */
Rows *sql_keep_reading(struct sql *sql);

/* Bound values are borrowed until the rows are reset. Those beyond the last `?` are ignored. */
#define SQL_QUERY(sql, text, ...)                                                                  \
    sql_query(sql, "" text, (const struct sql_value[]){__VA_ARGS__ __VA_OPT__(, ){0}})
Rows *sql_query(struct sql *sql, const char *text, const struct sql_value *values);
bool sql_next(struct sql *sql, Rows *rows);

/* Runs a statement and returns the integer in its first row, or 0. */
#define SQL_RUN(sql, ...) sql_run(sql, SQL_QUERY(sql, __VA_ARGS__))
int64_t sql_run(struct sql *sql, Rows *rows);

/* Runs a statement and appends its first column to an array of uint64_t. */
void sql_collect(struct sql *sql, Rows *rows, GArray *numbers);

void sql_script(struct sql *sql, const char *statements);

/* Keeps the failure behind a result code. Returns whether there is none so far. */
bool sql_check(struct sql *sql, int result);

/* Records that the database holds something that enad would not have written. */
void sql_damaged(struct sql *sql, const char *what);

static inline bool sql_found_damage(const struct sql *sql)
{
    return sql->failure && sql->cause == SQLITE_CORRUPT;
}

/* Hands over the failure, if any, and returns whether there was none. */
bool sql_finish(struct sql *sql, GError **error);

static inline uint64_t sql_unsigned(Rows *rows, int column)
{
    return (uint64_t)sqlite3_column_int64(rows, column);
}

static inline uint32_t sql_id(Rows *rows, int column)
{
    return (uint32_t)sqlite3_column_int(rows, column);
}

/* Empty for NULL. Valid until the next row. */
static inline char *sql_text(Rows *rows, int column)
{
    const unsigned char *text = sqlite3_column_text(rows, column);
    return text ? (char *)text : "";
}
