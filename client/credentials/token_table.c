#include "client/credentials/token_table.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/rand.h>
#include <sys/file.h>
#include <unistd.h>

#include "client/credentials/private_file.h"
#include "client/formats/files/text.h"
#include "client/lib/openssl_error.h"
#include "proto/token_lines.h"

enum {
    SECRET_BYTES = 32,
    HASH_DIGITS = 64,
};

const char *const TOKEN_ROLES[] = {"robot", "operator", "admin"};

static TokenLine parse_line(const char *text)
{
    TokenLine line = {.text = g_strdup(text)};
    g_autofree char *words = g_strdup(text);
    char *rest = NULL;
    const char *name = strtok_r(words, " \t\r", &rest);
    if (!name || *name == '#')
        return line;
    line.name = g_strdup(name);
    const char *role = strtok_r(NULL, " \t\r", &rest);
    const char *hash = strtok_r(NULL, " \t\r", &rest);
    if (!hash || strlen(hash) != HASH_DIGITS || strspn(hash, "0123456789abcdef") != HASH_DIGITS ||
        strtok_r(NULL, " \t\r", &rest))
        return line;
    for (size_t i = 0; i < G_N_ELEMENTS(TOKEN_ROLES); i++)
        if (g_ascii_strcasecmp(role, TOKEN_ROLES[i]) == 0)
            line.role = TOKEN_ROLES[i];
    return line;
}

static void clear_line(void *data)
{
    TokenLine *line = data;
    g_free(line->text);
    g_free(line->name);
}

/* The lock is on the directory, because the file itself gets replaced. */
static bool lock(TokenTable *table, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(table->path);
    table->lock_fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return (table->lock_fd >= 0 && flock(table->lock_fd, LOCK_EX) == 0) ||
           fail_with_errno(directory, error);
}

static bool read_lines(TokenTable *table, GError **error)
{
    g_autofree char *text = NULL;
    size_t size = 0;
    if (!g_file_test(table->path, G_FILE_TEST_IS_REGULAR))
        return FAIL(error, INVALID_ARGUMENT, "%s is not a regular file", table->path);
    if (!g_file_get_contents(table->path, &text, &size, error))
        return false;
    g_auto(GStrv) texts = split_token_lines(text);
    bool has_entry = false;
    bool has_fault = false;
    for (char **one = texts; *one && (one[1] || **one); one++) {
        TokenLine line = parse_line(*one);
        has_entry |= line.role != NULL;
        has_fault |= line.name && !line.role;
        g_array_append_val(table->lines, line);
    }
    /* A key or a token, named by mistake, must be neither changed nor shown. */
    return (strlen(text) == size && (has_entry || !has_fault)) ||
           FAIL(error, INVALID_ARGUMENT, "%s is not a tokens file, with lines of NAME ROLE HASH",
                table->path);
}

TokenTable *token_table_open(const char *path, GError **error)
{
    g_autoptr(TokenTable) table = g_new(TokenTable, 1);
    *table = (TokenTable){.lock_fd = -1, .lines = g_array_new(false, false, sizeof(TokenLine))};
    g_array_set_clear_func(table->lines, clear_line);
    table->path = realpath(path, NULL);
    if (!table->path && errno == ENOENT)
        (void)FAIL(error, NOT_FOUND,
                   "there is no %s: name the file with --tokens, or make it with "
                   "'enactl credentials init'",
                   path);
    else if (!table->path)
        fail_with_errno(path, error);
    else if (lock(table, error) && read_lines(table, error))
        return g_steal_pointer(&table);
    return NULL;
}

void token_table_free(TokenTable *table)
{
    if (table->lock_fd >= 0)
        close(table->lock_fd);
    g_array_unref(table->lines);
    free(table->path);
    g_free(table);
}

const TokenLine *token_table_find(const TokenTable *table, const char *name)
{
    for (unsigned i = 0; i < table->lines->len; i++)
        if (g_strcmp0(token_table_line(table, i)->name, name) == 0)
            return token_table_line(table, i);
    return NULL;
}

static bool rewrite(const TokenTable *table, const char *dropped_name, const char *added_entry,
                    GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < table->lines->len; i++) {
        const TokenLine *line = token_table_line(table, i);
        if (!line->name || !g_str_equal(line->name, dropped_name))
            g_string_append_printf(text, "%s\n", line->text);
    }
    g_string_append(text, added_entry);
    return rewrite_private_file(table->path, text->str, error);
}

bool token_table_append(const TokenTable *table, const char *entry, GError **error)
{
    return rewrite(table, "", entry, error);
}

bool token_table_remove(const TokenTable *table, const char *name, GError **error)
{
    return rewrite(table, name, "", error);
}

bool is_token_name(const char *name)
{
    if (!check_name("name", name, NULL) || *name == '#' || strchr(name, '/'))
        return false;
    for (; *name; name = g_utf8_next_char(name))
        if (!g_unichar_isgraph(g_utf8_get_char(name)) || g_unichar_isspace(g_utf8_get_char(name)))
            return false;
    return true;
}

char *issue_token(const char *name, const char *role, const char *path, GError **error)
{
    unsigned char secret[SECRET_BYTES];
    if (RAND_priv_bytes(secret, sizeof secret) != 1) {
        fail_with_openssl("cannot draw a random token", error);
        return NULL;
    }
    g_autoptr(Token) digits = g_compute_checksum_for_data(G_CHECKSUM_SHA256, secret, sizeof secret);
    OPENSSL_cleanse(secret, sizeof secret);
    g_autoptr(Token) line = g_strconcat(TOKEN_PREFIX, digits, "\n", NULL);
    if (!create_private_file(path, line, NULL, error))
        return NULL;
    g_autofree char *hash =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, line, (gssize)strlen(line) - 1);
    return g_strdup_printf("%s %s %s\n", name, role, hash);
}
