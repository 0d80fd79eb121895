/* enactl credentials init. */
#include <errno.h>
#include <unistd.h>

#include "client/cli/commands/commands.h"
#include "client/cli/output/print.h"
#include "client/credentials/certificate.h"
#include "client/credentials/private_file.h"
#include "client/credentials/token_table.h"
#include "client/formats/files/json_writer.h"
#include "client/formats/files/text.h"

enum {
    DEFAULT_DAYS = 3650,
    MAX_DAYS = 36500,
};

/* In the order in which they are made. */
enum {
    ADMIN_TOKEN,
    KEY,
    CERTIFICATE,
    TOKENS,
    FILE_COUNT,
};

static const struct {
    const char *name;
    const char *json_name;
    const char *purpose;
} FILES[FILE_COUNT] = {
    {"admin.token", "token_file", "the token named admin, which may do everything"},
    {"key.pem", "tls_key", "the daemon's secret key"},
    {"cert.pem", "tls_cert", "its certificate, of which every client needs a copy"},
    {"tokens", "tokens", "the name, role and hash of each token"},
};

/* Makes all of the files or none. */
static bool create_files(const char *const *paths, const KeyPair *pair, const struct stat *owner,
                         GError **error)
{
    g_autofree char *entry = issue_token("admin", "admin", paths[ADMIN_TOKEN], error);
    if (!entry)
        return false;
    const char *texts[FILE_COUNT] = {[KEY] = pair->key,
                                     [CERTIFICATE] = pair->certificate,
                                     [TOKENS] = phrase(TOKEN_TABLE_HEADING "%s", entry)};
    for (int made = KEY; made < FILE_COUNT; made++) {
        if (create_private_file(paths[made], texts[made], owner, error))
            continue;
        while (made > 0)
            unlink(paths[--made]);
        return false;
    }
    return true;
}

static void print_next_steps(const char *directory, const char *const *paths, const char *host)
{
    const char *port = strrchr(ENAD_DEFAULT_ADDRESS, ':');
    bool is_ipv6 = strchr(host, ':');
    const char *listen = phrase("%s%s", is_ipv6 ? "[::]" : "0.0.0.0", port);
    const char *certificate = phrase_shell_word(paths[CERTIFICATE]);
    const char *tokens = phrase_shell_word(paths[TOKENS]);
    say("Made in %s:", directory);
    for (int i = 0; i < FILE_COUNT; i++)
        say("  %-13s%s", FILES[i].name, FILES[i].purpose);
    say_blank_line();
    say("1. Start the daemon with them:");
    say("     enad --db site.db --listen %s --tls-cert %s --tls-key %s --tokens %s",
        phrase_shell_word(listen), certificate, phrase_shell_word(paths[KEY]), tokens);
    /* Relative, because systemd hands the service copies of enad.conf and of these two files. */
    say("   Or set these under [enad] in %s/enad.conf, and restart it:", directory);
    say("     listen = %s", listen);
    say("     tls-cert = %s", FILES[CERTIFICATE].name);
    say("     tls-key = %s", FILES[KEY].name);
    say("     tokens = %s", paths[TOKENS]);
    say("2. Use it from this machine:");
    say("     export ENAD_CA=%s ENAD_TOKEN_FILE=%s", certificate,
        phrase_shell_word(paths[ADMIN_TOKEN]));
    say("     enactl whoami");
    say("3. Make a token for each robot:");
    say("     enactl token add robot1 --role robot --tokens %s", tokens);
    say("   Copy robot1.token and cert.pem to the robot, and there:");
    say("     export ENAD_SERVER=%s ENAD_CA=$PWD/cert.pem ENAD_TOKEN_FILE=$PWD/robot1.token",
        phrase_shell_word(phrase(is_ipv6 ? "[%s]%s" : "%s%s", host, port)));
}

static void print_paths(const char *const *paths)
{
    yajl_gen json = yajl_gen_alloc(NULL);
    yajl_gen_map_open(json);
    for (int i = 0; i < FILE_COUNT; i++) {
        json_string(json, FILES[i].json_name);
        json_string(json, paths[i]);
    }
    yajl_gen_map_close(json);
    json_write_line(json, stdout);
    yajl_gen_free(json);
}

static bool check_hosts(char *const *hosts, GError **error)
{
    if (!hosts)
        return USAGE_ERROR(error, "give each --host by which clients will reach the daemon");
    for (; *hosts; hosts++) {
        if (g_str_equal(*hosts, "0.0.0.0") || g_str_equal(*hosts, "::"))
            return USAGE_ERROR(error, "--host is what clients connect to, which is never %s",
                               *hosts);
        if (!is_certifiable_host(*hosts))
            return USAGE_ERROR(
                error, "--host '%s' is not one host name or IP address, without a port", *hosts);
    }
    return true;
}

bool run_credentials_init(Invocation *invocation, GError **error)
{
    char **hosts = NULL;
    int days = DEFAULT_DAYS;
    const GOptionEntry options[] = {
        LIST_OPTION("host", &hosts, "NAME_OR_IP", "How clients reach the daemon; may be repeated"),
        INT_OPTION("days", &days, "How long the certificate lasts (default: 3650)"),
        G_OPTION_ENTRY_NULL,
    };
    if (!parse_arguments(invocation, OPTION_TABLES(options), error) || !check_hosts(hosts, error))
        return false;
    if (days < 1 || days > MAX_DAYS)
        return USAGE_ERROR(error, "--days must be from 1 to %d", MAX_DAYS);

    const char *given = invocation->operands[0];
    struct stat info;
    g_autofree char *directory = NULL;
    if (g_mkdir_with_parents(given, 0700) != 0 || stat(given, &info) != 0 ||
        !(directory = realpath(given, NULL)))
        return fail_with_errno(given, error);
    const char *paths[FILE_COUNT];
    for (int i = 0; i < FILE_COUNT; i++)
        paths[i] = phrase("%s/%s", directory, FILES[i].name);
    /* Under sudo, a directory that belongs to the daemon's user must get files that it can read. */
    const struct stat *owner = geteuid() == 0 ? &info : NULL;
    g_auto(KeyPair) pair = {0};
    if (!key_pair_make(&pair, hosts, days, error) || !create_files(paths, &pair, owner, error))
        return false;
    if (invocation->json)
        print_paths(paths);
    else
        print_next_steps(directory, paths, hosts[0]);
    return true;
}
