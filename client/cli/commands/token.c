/* enactl token add, list and revoke, which work on the tokens file, and enactl whoami. */
#include <unistd.h>

#include "client/cli/commands/commands.h"
#include "client/cli/output/print.h"
#include "client/credentials/token_table.h"
#include "client/formats/files/json_writer.h"

#define DEFAULT_TOKENS "/etc/enad/tokens"
#define TOKENS_OPTION(target)                                                                      \
    TEXT_OPTION("tokens", target, "FILE",                                                          \
                "The daemon's tokens file (default: $ENAD_TOKENS, or " DEFAULT_TOKENS ")")

static TokenTable *open_table(const char *given, GError **error)
{
    const char *path = given_or_environment(given, "ENAD_TOKENS");
    TokenTable *table = token_table_open(path ? path : DEFAULT_TOKENS, error);
    for (unsigned i = 0; table && i < table->lines->len; i++)
        if (token_table_line(table, i)->name && !token_table_line(table, i)->role)
            complain("warning: line %u of %s is not NAME ROLE HASH", i + 1, table->path);
    return table;
}

static void write_token_json(yajl_gen json, const char *name, const char *role)
{
    yajl_gen_map_open(json);
    json_string(json, "name");
    json_string(json, name);
    json_string(json, "role");
    json_string(json, role);
    yajl_gen_map_close(json);
}

static bool print_token_if_json(const Invocation *invocation, const char *name, const char *role)
{
    if (!invocation->json)
        return false;
    yajl_gen json = yajl_gen_alloc(NULL);
    write_token_json(json, name, role);
    json_write_line(json, stdout);
    yajl_gen_free(json);
    return true;
}

static bool add_token(const TokenTable *table, const char *name, const char *role, const char *path,
                      GError **error)
{
    if (token_table_find(table, name))
        return FAIL(error, CONFLICT, "there is a token named '%s' already: revoke it first", name);
    g_autofree char *entry = issue_token(name, role, path, error);
    if (entry && token_table_append(table, entry, error))
        return true;
    if (entry)
        unlink(path);
    return false;
}

bool run_token_add(Invocation *invocation, GError **error)
{
    struct {
        char *role, *output, *tokens;
    } typed = {0};
    const GOptionEntry options[] = {
        TEXT_OPTION("role", &typed.role, "ROLE", "robot, operator or admin"),
        TEXT_OPTION("output", &typed.output, "FILE", "A new file for it (default: NAME.token)"),
        TOKENS_OPTION(&typed.tokens),
        G_OPTION_ENTRY_NULL,
    };
    int role = 0;
    if (!parse_arguments(invocation, OPTION_TABLES(options), error) ||
        !parse_choice("--role", typed.role, TOKEN_ROLES, G_N_ELEMENTS(TOKEN_ROLES), &role, error))
        return false;
    const char *name = invocation->operands[0];
    if (!typed.role)
        return USAGE_ERROR(error, "give a --role: robot, operator or admin");
    if (!is_token_name(name))
        return USAGE_ERROR(error,
                           "a token's name is one word of at most %d bytes, without / or a "
                           "leading #",
                           MAX_NAME_BYTES);
    if (g_strcmp0(typed.output, "-") == 0)
        return USAGE_ERROR(error, "a token is never printed: --output needs a file");
    const char *path = typed.output ? typed.output : phrase("%s.token", name);
    g_autoptr(TokenTable) table = open_table(typed.tokens, error);
    if (!table || !add_token(table, name, TOKEN_ROLES[role], path, error))
        return false;
    if (print_token_if_json(invocation, name, TOKEN_ROLES[role]))
        return true;
    say("Added %s, with the role %s. The only copy of its token is in %s.", name, TOKEN_ROLES[role],
        path);
    say("Move that file to the client, and name it there in ENAD_TOKEN_FILE or --token-file.");
    return true;
}

static void print_list_json(const TokenTable *table)
{
    yajl_gen json = yajl_gen_alloc(NULL);
    yajl_gen_map_open(json);
    json_string(json, "tokens");
    yajl_gen_array_open(json);
    for (unsigned i = 0; i < table->lines->len; i++)
        if (token_table_line(table, i)->role)
            write_token_json(json, token_table_line(table, i)->name,
                             token_table_line(table, i)->role);
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
    json_write_line(json, stdout);
    yajl_gen_free(json);
}

/* A NULL role counts them all. */
static size_t count_tokens(const TokenTable *table, const char *role)
{
    size_t count = 0;
    for (unsigned i = 0; i < table->lines->len; i++) {
        const char *own = token_table_line(table, i)->role;
        count += own && (!role || g_str_equal(own, role));
    }
    return count;
}

static void print_list(const TokenTable *table)
{
    if (count_tokens(table, NULL) == 0) {
        say("No tokens.");
        return;
    }
    Table rows = table_new("NAME|ROLE");
    for (unsigned i = 0; i < table->lines->len; i++) {
        const TokenLine *line = token_table_line(table, i);
        if (line->role)
            table_add(&rows, line->name, line->role, NULL);
    }
    table_print(&rows);
}

bool run_token_list(Invocation *invocation, GError **error)
{
    char *tokens = NULL;
    const GOptionEntry options[] = {TOKENS_OPTION(&tokens), G_OPTION_ENTRY_NULL};
    if (!parse_arguments(invocation, OPTION_TABLES(options), error))
        return false;
    g_autoptr(TokenTable) table = open_table(tokens, error);
    if (table)
        (invocation->json ? print_list_json : print_list)(table);
    return table != NULL;
}

bool run_token_revoke(Invocation *invocation, GError **error)
{
    char *tokens = NULL;
    const GOptionEntry options[] = {TOKENS_OPTION(&tokens), G_OPTION_ENTRY_NULL};
    if (!parse_arguments(invocation, OPTION_TABLES(options), error))
        return false;
    const char *name = invocation->operands[0];
    g_autoptr(TokenTable) table = open_table(tokens, error);
    if (!table)
        return false;
    const TokenLine *line = token_table_find(table, name);
    if (!line && g_str_has_prefix(name, TOKEN_PREFIX))
        return USAGE_ERROR(error, "give the token's name, as 'enactl token list' shows it");
    if (!line)
        return FAIL(error, NOT_FOUND, "%s has no token named '%s'", table->path, name);
    if (!token_table_remove(table, name, error))
        return false;
    if (g_strcmp0(line->role, "admin") == 0 && count_tokens(table, "admin") == 1)
        complain("warning: no admin is left: 'enactl token add NAME --role admin' makes one");
    if (!print_token_if_json(invocation, name, line->role ? line->role : ""))
        say("Revoked %s. Within a second the daemon closes its connections.", name);
    return true;
}

bool run_whoami(Invocation *invocation, GError **error)
{
    if (!parse_arguments(invocation, NULL, error))
        return false;
    g_autoptr(Response) status = fetch_status(invocation->client, error);
    if (!status)
        return false;
    const Enad__V1__AuthenticateResponse *identity = enad_identity(invocation->client);
    const char *name = identity ? identity->name : "";
    size_t index = (size_t)(identity ? identity->role : ENAD__V1__ROLE__ROLE_ADMIN) -
                   ENAD__V1__ROLE__ROLE_ROBOT;
    const char *role = index < G_N_ELEMENTS(TOKEN_ROLES) ? TOKEN_ROLES[index] : "unknown";
    if (print_token_if_json(invocation, name, role))
        return true;
    if (*name)
        say("%s, with the role %s", name, role);
    else
        say("This daemon has no tokens: whoever reaches it may do everything.");
    return true;
}
