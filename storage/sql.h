/* Prepared statements on one connection. The first failure is kept and makes later statements do
 * nothing, so a run of them needs one check at its end. */
#pragma once

#include <glib.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

struct sql {
    sqlite3 *connection;
    /* By the address of their text, which must be a literal. */
    GHashTable *statements;
    GError *failure;
    /* SQLite's result code behind it. A want of space of any kind is SQLITE_FULL. */
    int cause;
    /* The log is due to be moved into the file. */
    bool log_is_long;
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
#define SQL_NULL ((struct sql_value){.type = SQLITE_NULL})
/* An empty text is stored as NULL. */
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

/* Moves the log into the file and empties it, unless a reader is in the way. */
void sql_empty_log(struct sql *sql);
void sql_close(struct sql *sql);

/* Bound values are borrowed until the rows are reset. */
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

/* Empty for NULL. Valid until the next row. */
static inline char *sql_text(Rows *rows, int column)
{
    const unsigned char *text = sqlite3_column_text(rows, column);
    return text ? (char *)text : "";
}
