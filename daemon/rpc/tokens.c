#include "daemon/rpc/tokens.h"

#include <openssl/crypto.h>
#include <string.h>
#include <sys/stat.h>

#include "proto/contract.h"
#include "proto/token_lines.h"

static const char *const ROLE_NAMES[] = {
    [ENAD__V1__ROLE__ROLE_UNSPECIFIED] = "stranger",
    [ENAD__V1__ROLE__ROLE_ROBOT] = "robot",
    [ENAD__V1__ROLE__ROLE_OPERATOR] = "operator",
    [ENAD__V1__ROLE__ROLE_ADMIN] = "admin",
};

struct tokens {
    char *path;
    /* Of the file as it was read. */
    struct stat status;
    GArray *entries;
    uint64_t edition;
};

const char *role_name(Enad__V1__Role role)
{
    return ROLE_NAMES[role];
}

/* Messages never quote the line: it might hold a token by mistake. */
static bool parse_line(struct tokens *tokens, char *line, GHashTable *names, GError **error)
{
    char *rest;
    char *words[4];
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        words[i] = strtok_r(i ? NULL : line, " \t", &rest);
    if (!words[0] || *words[0] == '#')
        return true;
    if (!words[2] || words[3])
        return FAIL(error, INVALID_ARGUMENT, "a line must be NAME ROLE HASH");
    struct token token = {0};
    for (size_t role = ENAD__V1__ROLE__ROLE_ROBOT; role < G_N_ELEMENTS(ROLE_NAMES); role++)
        token.role = g_ascii_strcasecmp(words[1], ROLE_NAMES[role]) == 0 ? role : token.role;
    if (!token.role)
        return FAIL(error, INVALID_ARGUMENT, "the role must be robot, operator or admin");
    if (strlen(words[2]) != TOKEN_HASH_CHARACTERS || words[2][strspn(words[2], "0123456789abcdef")])
        return FAIL(error, INVALID_ARGUMENT, "the hash must be a SHA-256 in lower-case hex");
    if (!check_name("the name", words[0], error))
        return false;
    if (!g_hash_table_add(names, words[0]))
        return FAIL(error, INVALID_ARGUMENT, "an earlier line has the same name");
    token.name = g_strdup(words[0]);
    g_strlcpy(token.hash, words[2], sizeof(token.hash));
    g_array_append_val(tokens->entries, token);
    return true;
}

/* Keeps the good lines, and reports the first bad one. */
static bool read_file(struct tokens *tokens, GError **error)
{
    g_array_set_size(tokens->entries, 0);
    tokens->edition++;
    g_autofree char *text = NULL;
    size_t size;
    if (!g_file_get_contents(tokens->path, &text, &size, error))
        return false;
    if (strlen(text) != size)
        return FAIL(error, INVALID_ARGUMENT, "%s has a NUL byte: save it as UTF-8 text",
                    tokens->path);
    g_auto(GStrv) lines = split_token_lines(text);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    bool valid = true;
    for (int i = 0; lines[i]; i++) {
        if (parse_line(tokens, lines[i], names, valid ? error : NULL) || !valid)
            continue;
        g_prefix_error(error, "%s, line %d: ", tokens->path, i + 1);
        valid = false;
    }
    return valid;
}

static bool notice_change(struct tokens *tokens)
{
    struct stat old = tokens->status;
    struct stat *now = &tokens->status;
    if (stat(tokens->path, now) != 0)
        *now = (struct stat){0};
    return now->st_ino != old.st_ino || now->st_size != old.st_size ||
           now->st_ctim.tv_sec != old.st_ctim.tv_sec || now->st_ctim.tv_nsec != old.st_ctim.tv_nsec;
}

static void clear_token(void *token)
{
    g_free(((struct token *)token)->name);
}

struct tokens *tokens_open(const char *path, GError **error)
{
    struct tokens *tokens = g_new0(struct tokens, 1);
    tokens->path = g_strdup(path);
    tokens->entries = g_array_new(false, false, sizeof(struct token));
    g_array_set_clear_func(tokens->entries, clear_token);
    notice_change(tokens);
    if (!read_file(tokens, error))
        g_clear_pointer(&tokens, tokens_free);
    return tokens;
}

void tokens_free(struct tokens *tokens)
{
    g_array_unref(tokens->entries);
    g_free(tokens->path);
    g_free(tokens);
}

bool tokens_refresh(struct tokens *tokens)
{
    if (!notice_change(tokens))
        return false;
    g_autoptr(GError) error = NULL;
    if (!read_file(tokens, &error))
        g_warning("%s", error->message);
    g_message("the tokens file has changed, and now admits %u", tokens->entries->len);
    return true;
}

uint64_t tokens_edition(const struct tokens *tokens)
{
    return tokens->edition;
}

void token_hash(const char *text, char hash[TOKEN_HASH_CHARACTERS + 1])
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    g_strlcpy(hash, digest, TOKEN_HASH_CHARACTERS + 1);
}

const struct token *tokens_find(const struct tokens *tokens,
                                const char hash[TOKEN_HASH_CHARACTERS + 1])
{
    const struct token *found = NULL;
    for (guint i = 0; i < tokens->entries->len; i++) {
        const struct token *token = &g_array_index(tokens->entries, struct token, i);
        found = CRYPTO_memcmp(token->hash, hash, TOKEN_HASH_CHARACTERS) == 0 ? token : found;
    }
    return found;
}
