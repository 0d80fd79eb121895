#include "client/web/metrics.h"

#include <string.h>

enum {
    /* Two calls must end well within the 10 s that Prometheus waits by default. */
    PATIENCE_MS = 2000,
};

static void begin_family(GString *page, const char *name, const char *type, const char *help)
{
    g_string_append_printf(page, "# HELP enad_%s %s\n# TYPE enad_%s %s\n", name, help, name, type);
}

/* `labels` alternates names and values, and ends with NULL. */
static void add_sample(GString *page, const char *name, const char *const *labels, double value)
{
    g_string_append_printf(page, "enad_%s", name);
    for (const char *const *label = labels; *label; label += 2) {
        g_autoptr(GString) text = g_string_new(label[1]);
        g_string_replace(text, "\\", "\\\\", 0);
        g_string_replace(text, "\"", "\\\"", 0);
        g_string_replace(text, "\n", "\\n", 0);
        g_autofree char *valid = g_utf8_make_valid(text->str, -1);
        g_string_append_printf(page, "%c%s=\"%s\"", label == labels ? '{' : ',', label[0], valid);
    }
    g_string_append_printf(page, "%s %.15g\n", *labels ? "}" : "", value);
}

#define LABELS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void add_single(GString *page, const char *name, double value, const char *help)
{
    begin_family(page, name, g_str_has_suffix(name, "_total") ? "counter" : "gauge", help);
    add_sample(page, name, LABELS(NULL), value);
}

/* `label` may be NULL. */
static void add_histogram(GString *page, const char *name, const char *label, const char *value,
                          const Enad__V1__Histogram *histogram)
{
    if (!histogram)
        return;
    g_autofree char *bucket = g_strconcat(name, "_bucket", NULL);
    g_autofree char *sum = g_strconcat(name, "_sum", NULL);
    g_autofree char *count = g_strconcat(name, "_count", NULL);
    for (size_t i = 0; i < MIN(histogram->n_bound_seconds, histogram->n_counts); i++) {
        g_autofree char *bound = g_strdup_printf("%g", histogram->bound_seconds[i]);
        add_sample(page, bucket, LABELS("le", bound, label, value), (double)histogram->counts[i]);
    }
    add_sample(page, bucket, LABELS("le", "+Inf", label, value), (double)histogram->total_count);
    add_sample(page, sum, LABELS(label, value), histogram->total_seconds);
    add_sample(page, count, LABELS(label, value), (double)histogram->total_count);
}

/* CAUSE_CUT_OFF becomes cut_off. */
static char *enum_label(const ProtobufCEnumDescriptor *type, const char *prefix, int number)
{
    const ProtobufCEnumValue *value = protobuf_c_enum_descriptor_get_value(type, number);
    return value ? g_ascii_strdown(value->name + strlen(prefix), -1)
                 : g_strdup_printf("%d", number);
}

static void add_calls(GString *page, Enad__V1__CallMetrics *const *calls, size_t count)
{
    begin_family(page, "calls_total", "counter", "Calls answered, failed ones included.");
    for (size_t i = 0; i < count; i++)
        if (calls[i]->latency)
            add_sample(page, "calls_total", LABELS("call", calls[i]->call),
                       (double)calls[i]->latency->total_count);

    begin_family(page, "call_errors_total", "counter", "Calls answered with an error.");
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < calls[i]->n_errors; k++) {
            const Enad__V1__ErrorCount *errors = calls[i]->errors[k];
            g_autofree char *code =
                enum_label(&enad__v1__error_code__descriptor, "ERROR_CODE_", (int)errors->code);
            add_sample(page, "call_errors_total", LABELS("call", calls[i]->call, "code", code),
                       (double)errors->count);
        }
    }

    begin_family(page, "call_duration_seconds", "histogram",
                 "Time from a request's last byte until its reply was ready.");
    for (size_t i = 0; i < count; i++)
        add_histogram(page, "call_duration_seconds", "call", calls[i]->call, calls[i]->latency);
}

static void add_activity(GString *page, const Enad__V1__GetMetricsResponse *metrics)
{
    add_calls(page, metrics->calls, metrics->n_calls);
    begin_family(page, "no_routes_total", "counter", "Plans answered with no route.");
    for (size_t i = 0; i < metrics->n_no_routes; i++) {
        const Enad__V1__CauseCount *answers = metrics->no_routes[i];
        g_autofree char *cause =
            enum_label(&enad__v1__cause__descriptor, "CAUSE_", (int)answers->cause);
        add_sample(page, "no_routes_total", LABELS("cause", cause), (double)answers->count);
    }
    begin_family(page, "commit_duration_seconds", "histogram",
                 "Time to commit a batch of writes, the sync to disk included.");
    add_histogram(page, "commit_duration_seconds", NULL, NULL, metrics->commits);
}

typedef struct {
    const char *name;
    uint64_t value;
    const char *help;
} Count;

static void add_counts(GString *page, const Count *counts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_single(page, counts[i].name, (double)counts[i].value, counts[i].help);
}

static void add_replication(GString *page, const Enad__V1__Replication *link)
{
    begin_family(page, "replication_info", "gauge", "The site that this gateway belongs to.");
    add_sample(page, "replication_info", LABELS("site", link->site), 1);
    add_single(page, "replication_lag_seconds", link->lag_seconds,
               "For how long the gateway has been cut off or behind.");
    const Count counts[] = {
        {"replication_connected", link->connected, "1 if every stream is read and written."},
        {"replication_unsent_changes", link->unsent_changes, "Changes not yet on the broker."},
        {"replication_unread_records", link->unread_records, "Records yet to be read."},
        {"replication_waiting_episodes", link->episodes_waiting,
         "Trajectories kept aside because they do not fit the arena."},
        {"replication_sent_records_total", link->records_sent, "Records sent."},
        {"replication_received_records_total", link->records_received, "Records received."},
        {"replication_sent_bytes_total", link->bytes_sent, "Bytes sent."},
        {"replication_received_bytes_total", link->bytes_received, "Bytes received."},
        {"replication_refused_records_total", link->records_refused,
         "Records or changes that were invalid or beyond a limit."},
        {"replication_conflicts_total", link->conflicts,
         "Episodes that arrived with the key or ID of a different one."},
        {"replication_stream_losses_total", link->stream_losses,
         "Times that a stream was found to have lost records."},
    };
    add_counts(page, counts, G_N_ELEMENTS(counts));
}

static void add_status(GString *page, const Enad__V1__GetStatusResponse *status)
{
    begin_family(page, "build_info", "gauge", "The daemon's version.");
    add_sample(page, "build_info", LABELS("version", status->daemon_version), 1);
    add_single(page, "uptime_seconds", status->uptime_seconds, "Time since the daemon started.");
    const Count counts[] = {
        {"episodes", status->episodes, "Episodes in memory."},
        {"steps", status->steps, "Steps of those episodes."},
        {"nodes", status->nodes, "Nodes in use."},
        {"actions", status->actions, "Actions in use."},
        {"closures", status->inhibitions, "Inhibitions in force."},
        {"closures_not_durable", status->inhibitions_not_durable,
         "1 if a change to the inhibitions is not yet stored."},
        {"decisions", status->decisions, "Decisions that can be explained."},
        {"decisions_lost_total", status->decisions_lost, "Decisions that could not be stored."},
        {"connections", status->connections, "Open client connections."},
        {"resident_memory_bytes", status->resident_bytes, "The daemon's resident memory."},
        {"database_bytes", status->database_bytes, "Size of the database."},
        {"storage_stalled", status->stalled_seconds > 0, "1 if writes have waited over a second."},
        {"storage_failing", *status->storage_error != '\0', "1 if the latest write failed."},
    };
    add_counts(page, counts, G_N_ELEMENTS(counts));
    if (status->replication)
        add_replication(page, status->replication);
}

Reply metrics_scrape(EnadClient *client)
{
    enad_set_timeouts(client, PATIENCE_MS, PATIENCE_MS);
    g_autoptr(GError) error = NULL;
    Enad__V1__GetMetricsRequest query = ENAD__V1__GET_METRICS_REQUEST__INIT;
    g_autoptr(Response) status = fetch_status(client, &error);
    g_autoptr(Response) metrics =
        status ? call_daemon(client, REQUEST(GET_METRICS, get_metrics, &query), &error) : NULL;

    GString *page = g_string_new(NULL);
    add_single(page, "up", metrics != NULL, "1 if the daemon answered this scrape.");
    if (metrics) {
        add_status(page, status->get_status);
        add_activity(page, metrics->get_metrics);
    } else {
        g_autofree char *cause = g_strescape(error->message, NULL);
        g_string_append_printf(page, "# cause: %s\n", cause);
    }
    return (Reply){MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8",
                   g_string_free_to_bytes(page)};
}
