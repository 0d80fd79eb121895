#include "client/common/connection_options.h"

#include <math.h>

#include "client/common/options.h"

enum {
    DEFAULT_TIMEOUT_SECONDS = 30,
    MAX_CONNECT_MS = 5000,
    MAX_TIMEOUT_SECONDS = 86400,
};

ConnectionOptions connection_options_default(void)
{
    return (ConnectionOptions){.timeout_seconds = DEFAULT_TIMEOUT_SECONDS};
}

void connection_options_clear(ConnectionOptions *options)
{
    g_free(options->server);
    g_free(options->ca_file);
    g_free(options->token_file);
}

void add_connection_options(GOptionContext *context, ConnectionOptions *options)
{
    const GOptionEntry entries[] = {
        TEXT_OPTION("server", &options->server, "HOST:PORT",
                    "The daemon (default: $ENAD_SERVER, or " ENAD_DEFAULT_ADDRESS ")"),
        TEXT_OPTION("ca", &options->ca_file, "FILE",
                    "Use TLS, and trust this certificate (default: $ENAD_CA)"),
        FLAG_OPTION("tls", &options->tls, "Use TLS, and trust the system's CAs (or ENAD_TLS=1)"),
        TEXT_OPTION("token-file", &options->token_file, "FILE",
                    "Your token (default: $ENAD_TOKEN_FILE, or the text in $ENAD_TOKEN)"),
        FLAG_OPTION("cleartext-token", &options->cleartext_token,
                    "Send the token over a network even without TLS"),
        SECONDS_OPTION("timeout", &options->timeout_seconds,
                       "Give up on a reply after this long (default: 30; 0: never)"),
        G_OPTION_ENTRY_NULL,
    };
    g_option_context_add_main_entries(context, entries, NULL);
}

ConnectionOptions connection_options_take_texts(ConnectionOptions *options)
{
    ConnectionOptions earlier = *options;
    options->server = options->ca_file = options->token_file = NULL;
    return earlier;
}

static void restore_text(char **text, char **earlier)
{
    if (!*text)
        *text = g_steal_pointer(earlier);
}

void connection_options_restore_texts(ConnectionOptions *options, ConnectionOptions *earlier)
{
    restore_text(&options->server, &earlier->server);
    restore_text(&options->ca_file, &earlier->ca_file);
    restore_text(&options->token_file, &earlier->token_file);
}

const char *given_or_environment(const char *given, const char *variable)
{
    const char *value = g_getenv(variable);
    return given || !value || !*value ? given : value;
}

static void secure(EnadClient *client, const ConnectionOptions *options)
{
    const char *ca_file = given_or_environment(options->ca_file, "ENAD_CA");
    const char *tls = given_or_environment(NULL, "ENAD_TLS");
    if (ca_file || options->tls || (tls && !g_str_equal(tls, "0")))
        enad_use_tls(client, ca_file);
    const char *token_file = given_or_environment(options->token_file, "ENAD_TOKEN_FILE");
    if (token_file)
        enad_set_token_file(client, token_file);
    else
        enad_set_token(client, given_or_environment(NULL, "ENAD_TOKEN"));
    if (options->cleartext_token)
        enad_allow_cleartext_token(client);
}

EnadClient *connection_options_client(const ConnectionOptions *options, GError **error)
{
    const char *server = given_or_environment(options->server, "ENAD_SERVER");
    server = server ? server : ENAD_DEFAULT_ADDRESS;
    g_autofree char *host = NULL;
    g_autofree char *port = NULL;
    g_autoptr(GError) cause = NULL;
    if (!split_address(server, &host, &port, &cause) ||
        !check_range("--timeout", options->timeout_seconds, 0, MAX_TIMEOUT_SECONDS, &cause)) {
        (void)USAGE_ERROR(error, "%s", cause->message);
        return NULL;
    }
    unsigned call_ms = (unsigned)ceil(options->timeout_seconds * 1000);
    EnadClient *client = enad_client_new(server);
    enad_set_timeouts(client, call_ms ? MIN(call_ms, MAX_CONNECT_MS) : 0, call_ms);
    secure(client, options);
    return client;
}
