#include "client/lib/token.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "proto/contract.h"

enum {
    MAX_TOKEN_BYTES = 1024,
};

void token_free(char *token)
{
    if (token)
        explicit_bzero(token, strlen(token));
    g_free(token);
}

char *token_from_text(const char *text, GError **error)
{
    g_autoptr(Token) token = g_strstrip(g_strdup(text));
    size_t length = 0;
    while (g_ascii_isgraph(token[length]))
        length++;
    if (!*token)
        (void)FAIL(error, INVALID_ARGUMENT, "the token is empty");
    else if (token[length] || strlen(text) > MAX_TOKEN_BYTES)
        (void)FAIL(error, INVALID_ARGUMENT, "a token is one word of at most %d ASCII characters",
                   MAX_TOKEN_BYTES);
    else
        return g_steal_pointer(&token);
    return NULL;
}

/* Returns 0 or an errno value. The text stays NUL-terminated. */
static int read_start(const char *path, char *text, size_t size)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return errno;
    setbuf(file, NULL);
    text[fread(text, 1, size - 1, file)] = '\0';
    int failure = ferror(file) ? errno : 0;
    fclose(file);
    return failure;
}

char *token_from_file(const char *path, GError **error)
{
    char text[MAX_TOKEN_BYTES + 2] = "";
    int failure = read_start(path, text, sizeof text);
    char *token = failure ? NULL : token_from_text(text, error);
    explicit_bzero(text, sizeof text);
    if (failure == ENOENT && g_str_has_prefix(path, TOKEN_PREFIX))
        (void)FAIL(error, INVALID_ARGUMENT, "a token was given in place of its file's name");
    else if (failure)
        (void)FAIL(error, INVALID_ARGUMENT, "cannot read the token file '%s': %s", path,
                   g_strerror(failure));
    else if (!token)
        g_prefix_error(error, "'%s' is not a token file: ", path);
    return token;
}
