/* enad: signals, systemd and the life of the process. */
#include <locale.h>
#include <malloc.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <syslog.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "daemon/net/server.h"
#include "daemon/options.h"
#include "daemon/writer/sharing/sharing.h"
#include "proto/contract.h"

enum {
    EXIT_USAGE = 2,
    /* For the database, the loop and clients that are being turned away. */
    SPARE_DESCRIPTORS = 64,
};

struct daemon {
    struct server server;
    uv_signal_t stop_signals[2];
    uv_timer_t watchdog;
};

static void log_line(G_GNUC_UNUSED const char *domain, GLogLevelFlags level, const char *message,
                     G_GNUC_UNUSED void *data)
{
    int priority = level & G_LOG_LEVEL_MESSAGE   ? LOG_INFO
                   : level & G_LOG_LEVEL_WARNING ? LOG_WARNING
                                                 : LOG_ERR;
    /* A name in a message must not be able to start a line of its own, or steer a terminal. */
    g_autofree char *line = g_strdup(message);
    for (char *at = line; *at; at++)
        *at = g_ascii_iscntrl(*at) ? ' ' : *at;
    if (g_log_writer_is_journald(fileno(stderr)))
        (void)fprintf(stderr, "<%d>%s\n", priority, line);
    else
        (void)fprintf(stderr, "enad: %s\n", line);
}

static void stop(uv_signal_t *signal, G_GNUC_UNUSED int number)
{
    struct daemon *daemon = signal->data;
    if (uv_is_closing((uv_handle_t *)&daemon->server.listener))
        return;
    sd_notify(false, "STOPPING=1");
    server_stop(&daemon->server);
}

static void feed_watchdog(G_GNUC_UNUSED uv_timer_t *timer)
{
    sd_notify(false, "WATCHDOG=1");
}

/* The watchdog vouches for the loop alone: with a stuck disk enad should go on planning. */
static void open_handles(struct daemon *daemon, uv_loop_t *loop)
{
    const int stop_numbers[] = {SIGTERM, SIGINT};
    for (size_t i = 0; i < G_N_ELEMENTS(stop_numbers); i++) {
        uv_signal_init(loop, &daemon->stop_signals[i]);
        daemon->stop_signals[i].data = daemon;
        uv_signal_start(&daemon->stop_signals[i], stop, stop_numbers[i]);
        uv_unref((uv_handle_t *)&daemon->stop_signals[i]);
    }
    uint64_t watchdog_us;
    uv_timer_init(loop, &daemon->watchdog);
    uv_unref((uv_handle_t *)&daemon->watchdog);
    if (sd_watchdog_enabled(false, &watchdog_us) > 0)
        uv_timer_start(&daemon->watchdog, feed_watchdog, 0, MAX(watchdog_us / 3000, 1));
}

static void close_handles(struct daemon *daemon)
{
    for (size_t i = 0; i < G_N_ELEMENTS(daemon->stop_signals); i++)
        uv_close((uv_handle_t *)&daemon->stop_signals[i], NULL);
    uv_close((uv_handle_t *)&daemon->watchdog, NULL);
}

static bool serve(uv_loop_t *loop, struct service_options service_options,
                  struct server_options server_options, GError **error)
{
    struct service *service = service_open(loop, service_options, error);
    if (!service)
        return false;
    g_autofree struct daemon *daemon = g_new(struct daemon, 1);
    open_handles(daemon, loop);
    bool started = server_start(&daemon->server, service, server_options, error);
    if (started) {
        g_autofree char *address = server_address(&daemon->server);
        g_message("listening on %s", address);
        sd_notifyf(false, "READY=1\nSTATUS=Listening on %s", address);
    } else {
        server_stop(&daemon->server);
    }
    uv_run(loop, UV_RUN_DEFAULT);
    /* The libraries must not be taken apart under a link that still waits for the network. */
    if (!service_close(service) && started)
        _exit(EXIT_SUCCESS);
    close_handles(daemon);
    uv_run(loop, UV_RUN_DEFAULT);
    return started;
}

static bool check_exposure(const struct options *options, const struct endpoint *endpoint,
                           GError **error)
{
    if (address_is_loopback(&endpoint->address) || (options->tls_certificate && options->tokens))
        return true;
    g_autofree char *address = address_text(&endpoint->address);
    if (!options->insecure)
        return FAIL(
            error, INVALID_ARGUMENT,
            "%s is not loopback, so it needs TLS and tokens: 'enactl credentials init' makes the "
            "files for tls-cert, tls-key and tokens. To do without them, pass --insecure",
            address);
    g_warning("%s is open to the network without %s", address,
              options->tls_certificate ? "tokens" : "TLS");
    return true;
}

/* Raises the limit on open files as far as it goes. */
static uint32_t afford_connections(double wanted)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}) == 0)
        files.rlim_cur = files.rlim_max;
    double possible = MAX((double)files.rlim_cur - SPARE_DESCRIPTORS, 1);
    if (possible < wanted)
        g_warning("the limit on open files allows only %.0f connections", possible);
    return (uint32_t)MIN(wanted, possible);
}

/* Returns the exit status. A fault in the settings has its own, since starting again will not help.
 */
static int run(const struct options *options, GError **error)
{
    struct server_options server = {.max_connections =
                                        afford_connections(options->max_connections)};
    struct service_options service = {
        .store =
            {
                .path = options->database,
                .max_decisions = (uint64_t)options->max_decisions,
                .retention = {(uint64_t)options->retain_episodes,
                              (int64_t)ceil(options->retain_days * G_TIME_SPAN_DAY)},
                .site = !options->sync.urls  ? NULL
                        : options->sync.site ? options->sync.site
                                             : "",
            },
        .planning = {options->default_rule, options->no_trials},
        .cache_bytes = (size_t)options->cache_mb << 20,
        .max_memory_bytes = (uint64_t)options->max_memory_mb << 20,
        .sync = options->sync.urls ? &options->sync : NULL,
    };
    bool valid =
        endpoint_find(&server.endpoint, options->listen, error) &&
        check_exposure(options, &server.endpoint, error) &&
        (!service.sync || replication_check(service.sync, error)) &&
        (!options->tls_certificate ||
         (server.tls = tls_context_new(options->tls_certificate, options->tls_key, error))) &&
        (!options->tokens || (service.tokens = tokens_open(options->tokens, error)));
    int status =
        valid || g_error_matches(*error, ENAD_ERROR, ENAD__V1__ERROR_CODE__ERROR_CODE_NOT_FOUND)
            ? EXIT_FAILURE
            : EXIT_USAGE;
    if (valid && (options->check_config ? puts("the settings are valid") >= 0
                                        : serve(uv_default_loop(), service, server, error)))
        status = EXIT_SUCCESS;
    else if (g_error_matches(*error, SITE_ERROR, 0))
        status = EXIT_USAGE;
    g_clear_pointer(&service.tokens, tokens_free);
    SSL_CTX_free(server.tls);
    return status;
}

static void prepare_process(void)
{
    (void)setlocale(LC_CTYPE, "");
    umask(S_IRWXG | S_IRWXO);
    g_log_set_default_handler(log_line, NULL);
    /* Both should come back as errors from write. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    /* Left to itself, glibc raises this threshold and then keeps freed segments resident. */
    mallopt(M_MMAP_THRESHOLD, 2 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
}

int main(int argc, char **argv)
{
    prepare_process();
    struct options options;
    g_autoptr(GError) error = NULL;
    int status = EXIT_SUCCESS;
    if (!options_parse(&options, argc, argv, &error))
        status = EXIT_USAGE;
    else if (options.version)
        puts("enad " ENAD_VERSION);
    else
        status = run(&options, &error);
    if (error)
        log_line(NULL, G_LOG_LEVEL_ERROR, error->message, NULL);
    options_clear(&options);
    return status;
}
