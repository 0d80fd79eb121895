/* The daemon's tokens file: a line of NAME ROLE HASH for each token. */
#pragma once

#include "client/lib/token.h"
#include "proto/contract.h"

#define TOKEN_TABLE_HEADING "# NAME ROLE SHA-256 of the token. Change it with 'enactl token'.\n"

/* In the order of Enad__V1__Role, from ROLE_ROBOT on. */
extern const char *const TOKEN_ROLES[3];

typedef struct {
    /* As in the file, so that comments and faults survive a rewrite. */
    char *text;
    /* The first word, or NULL for a comment or an empty line. */
    char *name;
    /* One of TOKEN_ROLES, or NULL unless the line is a sound entry. */
    const char *role;
} TokenLine;

typedef struct {
    char *path;
    int lock_fd;
    GArray *lines;
} TokenTable;

/* Holds off other enactl commands on the file until it is freed. */
TokenTable *token_table_open(const char *path, GError **error);
void token_table_free(TokenTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TokenTable, token_table_free)

static inline const TokenLine *token_table_line(const TokenTable *table, unsigned index)
{
    return &g_array_index(table->lines, TokenLine, index);
}

const TokenLine *token_table_find(const TokenTable *table, const char *name);

/* Each rewrites the file. */
bool token_table_append(const TokenTable *table, const char *entry, GError **error);
bool token_table_remove(const TokenTable *table, const char *name, GError **error);

bool is_token_name(const char *name);

/* Writes a new token to a new private file. Returns its entry, with the line's end, or NULL. */
char *issue_token(const char *name, const char *role, const char *path, GError **error);
