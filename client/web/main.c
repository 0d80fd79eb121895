/* enad-web: the inspector and the Prometheus metrics of one daemon. */
#include <errno.h>
#include <glib-unix.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <systemd/sd-daemon.h>

#include "client/common/connection_options.h"
#include "client/common/options.h"
#include "client/lib/token.h"
#include "client/web/server.h"
#include "proto/endpoint.h"

#define DEFAULT_LISTEN "127.0.0.1:7434"

enum {
    /* Guesses are not rationed, so the password must be too long to guess. */
    MIN_PASSWORD_BYTES = 16,
};

typedef struct {
    ConnectionOptions connection;
    char *listen;
    char *certificate_file;
    char *key_file;
    char *password_file;
    gboolean insecure;
    gboolean version;
    Server server;
} Settings;

static void settings_clear(Settings *settings)
{
    connection_options_clear(&settings->connection);
    g_free(settings->listen);
    g_free(settings->certificate_file);
    g_free(settings->key_file);
    g_free(settings->password_file);
    g_strfreev(settings->server.guard.hosts);
    token_free(settings->server.guard.password);
    g_free(settings->server.certificate);
    token_free(settings->server.key);
}

static bool parse_options(Settings *settings, int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        TEXT_OPTION("listen", &settings->listen, "HOST:PORT",
                    "Address to serve on (default: " DEFAULT_LISTEN ")"),
        LIST_OPTION("host", &settings->server.guard.hosts, "NAME",
                    "Answer to this name too, not only to localhost and addresses"),
        TEXT_OPTION("tls-cert", &settings->certificate_file, "FILE",
                    "Serve HTTPS with this PEM certificate"),
        TEXT_OPTION("tls-key", &settings->key_file, "FILE", "The certificate's private key"),
        TEXT_OPTION("password-file", &settings->password_file, "FILE",
                    "Ask every visitor for the password in this file"),
        FLAG_OPTION("insecure", &settings->insecure,
                    "Allow an address other than loopback without HTTPS and a password"),
        FLAG_OPTION("version", &settings->version, "Print the version"),
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context =
        g_option_context_new("- the inspector and Prometheus metrics for enad");
    g_option_context_add_main_entries(context, entries, NULL);
    add_connection_options(context, &settings->connection);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return false;
    if (argc > 1)
        return USAGE_ERROR(error, "unexpected argument '%s'", argv[1]);
    for (char **host = settings->server.guard.hosts; host && *host; host++)
        if (strpbrk(*host, ":/*"))
            return USAGE_ERROR(error, "--host takes a bare name, not '%s'", *host);
    return !settings->certificate_file == !settings->key_file ||
           USAGE_ERROR(error, "--tls-cert and --tls-key go together");
}

static bool read_secrets(Settings *settings, GError **error)
{
    Server *server = &settings->server;
    if (settings->certificate_file &&
        !(g_file_get_contents(settings->certificate_file, &server->certificate, NULL, error) &&
          g_file_get_contents(settings->key_file, &server->key, NULL, error)))
        return false;
    if (!settings->password_file)
        return true;
    server->guard.password = token_from_file(settings->password_file, error);
    if (!server->guard.password) {
        g_prefix_error(error, "--password-file: ");
        return false;
    }
    return strlen(server->guard.password) >= MIN_PASSWORD_BYTES ||
           USAGE_ERROR(error, "the password needs at least %d characters", MIN_PASSWORD_BYTES);
}

static bool check_exposure(const Settings *settings, const struct endpoint *endpoint,
                           GError **error)
{
    if (address_is_loopback(&endpoint->address) ||
        (settings->certificate_file && settings->password_file))
        return true;
    g_autofree char *address = address_text(&endpoint->address);
    if (!settings->insecure)
        return USAGE_ERROR(error,
                           "%s is not loopback, and whoever reaches it could read the whole site. "
                           "Give --tls-cert, --tls-key and --password-file, or use an SSH tunnel. "
                           "To do without them, pass --insecure",
                           address);
    fprintf(stderr, "enad-web: %s is open to the network without %s\n", address,
            settings->password_file ? "HTTPS" : "a password");
    return true;
}

/* The daemon may come later, but a fault in the options would never pass. */
static bool check_daemon(const ConnectionOptions *options, GError **error)
{
    EnadClient *client = connection_options_client(options, error);
    if (!client)
        return false;
    enad_set_timeouts(client, 1000, 1000);
    g_autoptr(GError) cause = NULL;
    g_autoptr(Response) status = fetch_status(client, &cause);
    enad_client_free(client);
    if (g_error_matches(cause, ENAD_ERROR, ENAD__V1__ERROR_CODE__ERROR_CODE_INVALID_ARGUMENT))
        return USAGE_ERROR(error, "%s", cause->message);
    if (cause)
        fprintf(stderr, "enad-web: %s\n", cause->message);
    return true;
}

/* Returns the socket or -1, and fills in the port that it got. */
static int listen_at(struct endpoint *endpoint)
{
    if (endpoint->socket >= 0)
        return endpoint->socket;
    struct sockaddr *address = (struct sockaddr *)&endpoint->address;
    socklen_t size = sizeof endpoint->address;
    int listener = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return listener >= 0 &&
                   setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
                   bind(listener, address, size) == 0 && listen(listener, SOMAXCONN) == 0 &&
                   getsockname(listener, address, &size) == 0
               ? listener
               : -1;
}

static gboolean note_stop(void *is_stopping)
{
    *(bool *)is_stopping = true;
    return G_SOURCE_CONTINUE;
}

static bool serve(Server *server, struct endpoint *endpoint, GError **error)
{
    int listener = listen_at(endpoint);
    int failure = errno;
    g_autofree char *address = address_text(&endpoint->address);
    if (listener < 0)
        return FAIL(error, UNSPECIFIED, "cannot listen on %s: %s", address, g_strerror(failure));

    bool is_stopping = false;
    g_unix_signal_add(SIGINT, note_stop, &is_stopping);
    g_unix_signal_add(SIGTERM, note_stop, &is_stopping);
    struct MHD_Daemon *http = server_start(server, listener, error);
    if (!http)
        return false;
    fprintf(stderr, "enad-web: listening on %s://%s/\n", server->key ? "https" : "http", address);
    sd_notify(false, "READY=1");
    while (!is_stopping)
        g_main_context_iteration(NULL, true);
    MHD_stop_daemon(http);
    return true;
}

static ExitCode run(Settings *settings, GError **error)
{
    if (settings->version)
        return puts("enad-web " ENAD_VERSION) < 0 ? EXIT_FAILED : EXIT_OK;
    struct endpoint endpoint;
    if (!endpoint_find(&endpoint, settings->listen ? settings->listen : DEFAULT_LISTEN, error))
        return (*error)->code == ENAD__V1__ERROR_CODE__ERROR_CODE_NOT_FOUND ? EXIT_FAILED
                                                                            : EXIT_USAGE;
    if (!check_exposure(settings, &endpoint, error) || !read_secrets(settings, error) ||
        !check_daemon(&settings->connection, error))
        return EXIT_USAGE;
    settings->server.daemon = &settings->connection;
    return serve(&settings->server, &endpoint, error) ? EXIT_OK : EXIT_FAILED;
}

int main(int argc, char **argv)
{
    (void)setlocale(LC_CTYPE, "");
    (void)signal(SIGPIPE, SIG_IGN);
    g_set_prgname("enad-web");
    Settings settings = {.connection = connection_options_default()};
    g_autoptr(GError) error = NULL;
    ExitCode code =
        parse_options(&settings, argc, argv, &error) ? run(&settings, &error) : EXIT_USAGE;
    if (error)
        fprintf(stderr, "enad-web: %s\n", error->message);
    settings_clear(&settings);
    return (int)code;
}
