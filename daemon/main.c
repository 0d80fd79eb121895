/* enad: options, signals and the life of the process. */
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <syslog.h>
#include <systemd/sd-daemon.h>

#include "daemon/net/server.h"
#include "proto/contract.h"

enum {
    EXIT_USAGE = 2,
    DEFAULT_MAX_DECISIONS = 1000000,
    DEFAULT_CACHE_MB = 48,
};

struct options {
    char *listen;
    char *database;
    gint64 max_decisions;
    gint64 retain_episodes;
    double retain_days;
    int cache_mb;
    gboolean version;
};

struct daemon {
    struct server server;
    uv_signal_t stop_signals[2];
};

static void log_line(G_GNUC_UNUSED const char *domain, GLogLevelFlags level, const char *message,
                     G_GNUC_UNUSED void *data)
{
    int priority = level & G_LOG_LEVEL_MESSAGE   ? LOG_INFO
                   : level & G_LOG_LEVEL_WARNING ? LOG_WARNING
                                                 : LOG_ERR;
    if (g_log_writer_is_journald(fileno(stderr)))
        (void)fprintf(stderr, "<%d>%s\n", priority, message);
    else
        (void)fprintf(stderr, "enad: %s\n", message);
}

static bool parse_options(struct options *options, int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"listen", 0, 0, G_OPTION_ARG_STRING, &options->listen,
         "Address to serve on (default " ENAD_DEFAULT_ADDRESS ")", "HOST:PORT"},
        {"db", 0, 0, G_OPTION_ARG_FILENAME, &options->database,
         "The site's database, created if missing", "FILE"},
        {"max-decisions", 0, 0, G_OPTION_ARG_INT64, &options->max_decisions,
         "Decisions kept for explain (default 1000000)", "COUNT"},
        {"retain-episodes", 0, 0, G_OPTION_ARG_INT64, &options->retain_episodes,
         "Forget the oldest episodes beyond this number", "COUNT"},
        {"retain-days", 0, 0, G_OPTION_ARG_DOUBLE, &options->retain_days,
         "Forget episodes older than this", "DAYS"},
        {"cache-mb", 0, 0, G_OPTION_ARG_INT, &options->cache_mb,
         "Memory for the planner's cache (default 48)", "MIB"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &options->version, "Print the version", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new("- route memory for robot fleets");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return false;
    if (argc > 1)
        return FAIL(error, INVALID_ARGUMENT, "unexpected argument '%s'", argv[1]);
    if (!options->version && (!options->database || !*options->database))
        return FAIL(error, INVALID_ARGUMENT, "--db FILE is required");
    return check_range("--max-decisions", (double)options->max_decisions, 1, 1e12, error) &&
           check_range("--retain-episodes", (double)options->retain_episodes, 0, 1e12, error) &&
           check_range("--retain-days", options->retain_days, 0, 1e6, error) &&
           check_range("--cache-mb", options->cache_mb, 1, 1e6, error);
}

static void stop(uv_signal_t *signal, G_GNUC_UNUSED int number)
{
    struct daemon *daemon = signal->data;
    if (uv_is_closing((uv_handle_t *)&daemon->server.listener))
        return;
    sd_notify(false, "STOPPING=1");
    server_stop(&daemon->server);
}

static void announce(const struct server *server)
{
    g_autofree char *address = server_address(server);
    g_message("listening on %s", address);
    sd_notifyf(false, "READY=1\nSTATUS=Listening on %s", address);
}

static bool serve(uv_loop_t *loop, const struct options *options, GError **error)
{
    struct service_options service_options = {
        .store = {options->database,
                  (uint64_t)options->max_decisions,
                  {(uint64_t)options->retain_episodes,
                   (int64_t)ceil(options->retain_days * G_TIME_SPAN_DAY)}},
        .cache_bytes = (size_t)options->cache_mb << 20,
    };
    struct service *service = service_open(loop, service_options, error);
    if (!service)
        return false;
    g_autofree struct daemon *daemon = g_new(struct daemon, 1);
    const int stop_numbers[] = {SIGTERM, SIGINT};
    for (size_t i = 0; i < G_N_ELEMENTS(stop_numbers); i++) {
        uv_signal_init(loop, &daemon->stop_signals[i]);
        daemon->stop_signals[i].data = daemon;
        uv_signal_start(&daemon->stop_signals[i], stop, stop_numbers[i]);
        uv_unref((uv_handle_t *)&daemon->stop_signals[i]);
    }
    const char *address = options->listen ? options->listen : ENAD_DEFAULT_ADDRESS;
    bool started = server_start(&daemon->server, service, address, error);
    if (started)
        announce(&daemon->server);
    else
        server_stop(&daemon->server);
    uv_run(loop, UV_RUN_DEFAULT);
    service_close(service);
    for (size_t i = 0; i < G_N_ELEMENTS(stop_numbers); i++)
        uv_close((uv_handle_t *)&daemon->stop_signals[i], NULL);
    uv_run(loop, UV_RUN_DEFAULT);
    return started;
}

static void prepare_process(void)
{
    (void)setlocale(LC_CTYPE, "");
    g_log_set_default_handler(log_line, NULL);
    /* Both should come back as errors from write. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    /* Left to itself, glibc raises this threshold and then keeps freed segments resident. */
    mallopt(M_MMAP_THRESHOLD, 2 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

int main(int argc, char **argv)
{
    prepare_process();
    struct options options = {.max_decisions = DEFAULT_MAX_DECISIONS, .cache_mb = DEFAULT_CACHE_MB};
    g_autoptr(GError) error = NULL;
    int status = EXIT_SUCCESS;
    if (!parse_options(&options, argc, argv, &error))
        status = EXIT_USAGE;
    else if (options.version)
        puts("enad " ENAD_VERSION);
    else if (!serve(uv_default_loop(), &options, &error))
        status = EXIT_FAILURE;
    if (error)
        log_line(NULL, G_LOG_LEVEL_ERROR, error->message, NULL);
    g_free(options.listen);
    g_free(options.database);
    return status;
}
