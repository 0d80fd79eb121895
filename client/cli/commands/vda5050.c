/* enactl vda5050. */
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "client/cli/commands/commands.h"
#include "client/cli/options/log_options.h"
#include "client/cli/output/import_summary.h"
#include "client/cli/output/print.h"
#include "client/formats/messages/episode_writer.h"
#include "client/vda5050/fleet.h"
#include "client/vda5050/message_frames.h"
#include "client/vda5050/outbox.h"

enum {
    DEFAULT_IDLE_SECONDS = 120,
    TICK_MS = 100,
    /* Short, since nothing is read meanwhile. */
    CONNECT_MS = 500,
    RETRY_MICROS = G_USEC_PER_SEC / 2,
    /* With this many runs waiting for the daemon, reading waits too. */
    MAX_WAITING_RUNS = 100000,
    READ_BYTES = 1 << 16,
    /* A live stream has no end at which to say why it yields nothing. */
    FRUITLESS_NODES_BEFORE_WARNING = 10,
    BAD_MESSAGES_SHOWN = 20,
    BAD_MESSAGES_PER_REMINDER = 1000,
};

typedef struct {
    int input;
    int signals;
    Framer framer;
    Fleet fleet;
    Outbox outbox;
    size_t states;
    size_t other_messages;
    size_t bad_messages;
    bool has_explained;
    /* While the daemon is away: when to try again. Otherwise 0. */
    int64_t retry_time;
} Stream;

static void explain_lack_of_steps(Stream *stream)
{
    if (stream->fleet.steps || !stream->fleet.hindrance.cause || stream->has_explained)
        return;
    complain("no steps so far: %s", stream->fleet.hindrance.cause);
    stream->has_explained = true;
}

static void take_message(char *text, size_t size, size_t line, void *data)
{
    Stream *stream = data;
    g_autoptr(GError) error = NULL;
    VdaState *state = text ? vda_state_parse(text, size, &error) : NULL;
    if (state && fleet_observe(&stream->fleet, state, &error))
        stream->states++;
    else if (text && !error)
        stream->other_messages++;
    else if (++stream->bad_messages <= BAD_MESSAGES_SHOWN ||
             stream->bad_messages % BAD_MESSAGES_PER_REMINDER == 0)
        complain("line %zu: %s (bad message %zu, skipped)", line,
                 error ? error->message : "is longer than 4 MiB", stream->bad_messages);
    if (stream->fleet.hindrance.node_changes >= FRUITLESS_NODES_BEFORE_WARNING)
        explain_lack_of_steps(stream);
}

/* Fails only if trying again cannot help. */
static bool send_finished_runs(Stream *stream, GError **error)
{
    if (stream->outbox.runs.length == 0 || g_get_monotonic_time() < stream->retry_time)
        return true;
    g_autoptr(GError) failure = NULL;
    bool sent = outbox_send(&stream->outbox, &failure);
    if (!sent && !is_passing_failure(failure)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (sent && stream->retry_time)
        complain("the daemon is back, and has all the runs that waited");
    if (!sent && !stream->retry_time)
        complain("%s; runs will wait until it can store them", failure->message);
    stream->retry_time = sent ? 0 : g_get_monotonic_time() + RETRY_MICROS;
    return true;
}

/* Returns how many bytes it read, or -1. */
static ssize_t read_some(Stream *stream, GError **error)
{
    char bytes[READ_BYTES];
    ssize_t count = read(stream->input, bytes, sizeof bytes);
    if (count < 0)
        fail_with_errno("cannot read the messages", error);
    else
        framer_feed(&stream->framer, bytes, (size_t)count);
    return count;
}

/* Waits a moment for a signal, or for `input` unless it is -1. */
static bool is_interrupted(const Stream *stream, int input, bool *has_input)
{
    struct pollfd watched[] = {{stream->signals, POLLIN, 0}, {input, POLLIN, 0}};
    poll(watched, G_N_ELEMENTS(watched), TICK_MS);
    *has_input = watched[1].revents != 0;
    struct signalfd_siginfo signal;
    return watched[0].revents && read(stream->signals, &signal, sizeof signal) > 0;
}

/* What a pipe already holds would be lost. A file can be read again. */
static bool drain_pipe(Stream *stream, GError **error)
{
    int left = 0;
    if (fcntl(stream->input, F_GETPIPE_SZ) < 0 || ioctl(stream->input, FIONREAD, &left) < 0)
        return true;
    ssize_t count = 1;
    for (; left > 0 && count > 0; left -= (int)count)
        count = read_some(stream, error);
    return count >= 0;
}

static bool read_to_end(Stream *stream, GError **error)
{
    for (;;) {
        bool has_input = false;
        bool has_room = stream->outbox.runs.length < MAX_WAITING_RUNS;
        if (is_interrupted(stream, has_room ? stream->input : -1, &has_input))
            return drain_pipe(stream, error);
        ssize_t count = has_input ? read_some(stream, error) : 1;
        if (count <= 0) {
            framer_flush(&stream->framer);
            return count == 0;
        }
        fleet_finish_idle_runs(&stream->fleet);
        if (!send_finished_runs(stream, error))
            return false;
    }
}

static bool send_the_rest(Stream *stream, double patience_seconds, GError **error)
{
    int64_t deadline = g_get_monotonic_time() + seconds_to_micros(patience_seconds);
    while (send_finished_runs(stream, error)) {
        if (stream->outbox.runs.length == 0)
            return true;
        if (is_interrupted(stream, -1, &(bool){false}) ||
            (patience_seconds > 0 && g_get_monotonic_time() > deadline))
            return FAIL(error, UNSPECIFIED, "the daemon did not come back");
    }
    return false;
}

/* The live stream cannot be had again, so what was not stored is handed over. */
static void print_unsent_runs(const Stream *stream, GError **error)
{
    yajl_gen json = yajl_gen_alloc(NULL);
    for (const GList *link = stream->outbox.runs.head; link; link = link->next) {
        const VehicleRun *run = link->data;
        g_autofree OwnedEpisode *episode = vehicle_run_episode(run, 0, run->steps->len);
        write_episode_json(json, &episode->episode, NULL, stdout);
    }
    yajl_gen_free(json);
    if (stream->outbox.runs.length)
        g_prefix_error(error, "wrote %s to standard output, for enactl import: ",
                       phrase_count(stream->outbox.runs.length, "unsent run"));
}

static void print_summary(const Invocation *invocation, const Stream *stream)
{
    const NamedCount counts[] = {
        {"states", stream->states},
        {"vehicles", g_hash_table_size(stream->fleet.vehicles)},
        {"repeats", stream->fleet.repeats},
        {"gaps", stream->fleet.gaps},
        {"other_messages", stream->other_messages},
        {"bad_messages", stream->bad_messages},
        {NULL, 0},
    };
    if (invocation->json) {
        print_counts_as_json("vda5050", &stream->outbox.counts, counts);
        return;
    }
    say("Read %s of %s.", phrase_count(stream->states, "state message"),
        phrase_count(g_hash_table_size(stream->fleet.vehicles), "vehicle"));
    print_counts("Added", &stream->outbox.counts);
    if (stream->fleet.gaps)
        say("Left %s where the way was not known.", phrase_count(stream->fleet.gaps, "gap"));
    if (stream->fleet.repeats || stream->other_messages || stream->bad_messages)
        say("Skipped messages: %zu repeated or late, %zu of other topics, %zu bad.",
            stream->fleet.repeats, stream->other_messages, stream->bad_messages);
}

static bool follow_stream(const Invocation *invocation, Stream *stream, GError **error)
{
    bool was_read = read_to_end(stream, error);
    fleet_finish_all_runs(&stream->fleet);
    if (!was_read || !send_the_rest(stream, invocation->connection.timeout_seconds, error)) {
        print_unsent_runs(stream, error);
        return false;
    }
    if (stream->states == 0 && stream->bad_messages + stream->other_messages > 0)
        return FAIL(error, INVALID_ARGUMENT, "none of the messages is a VDA 5050 state");
    explain_lack_of_steps(stream);
    print_summary(invocation, stream);
    return true;
}

static int open_stop_signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGHUP);
    sigprocmask(SIG_BLOCK, &set, NULL);
    return signalfd(-1, &set, SFD_CLOEXEC);
}

/* A recording may be gzipped. A stream is read as it comes. */
static int open_messages(const char *path, GError **error)
{
    bool is_standard_input = g_str_equal(path, "-");
    if (!is_standard_input && g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
        return open_input_file(path, SIZE_MAX, error);
    int fd = is_standard_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        fail_with_errno("cannot open it", error);
    return fd;
}

static bool open_and_follow(const Invocation *invocation, const FleetOptions *options,
                            GError **error)
{
    const char *path = invocation->operands ? invocation->operands[0] : "-";
    Stream stream = {.input = open_messages(path, error)};
    if (stream.input < 0) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    stream.signals = open_stop_signals();
    enad_set_timeouts(invocation->client, CONNECT_MS,
                      (unsigned)ceil(invocation->connection.timeout_seconds * 1000));
    framer_init(&stream.framer, take_message, &stream);
    outbox_init(&stream.outbox, invocation->client);
    fleet_init(&stream.fleet, options, &stream.outbox.runs);
    bool followed = stream.signals < 0 ? fail_with_errno("cannot watch for signals", error)
                                       : follow_stream(invocation, &stream, error);
    fleet_clear(&stream.fleet);
    outbox_clear(&stream.outbox);
    framer_clear(&stream.framer);
    close(stream.signals);
    close(stream.input);
    return followed;
}

bool run_vda5050(Invocation *invocation, GError **error)
{
    FleetOptions fleet = {0};
    char **periods = NULL;
    char *zone = NULL;
    double idle_seconds = DEFAULT_IDLE_SECONDS;
    const GOptionEntry options[] = {
        LIST_OPTION("tag", &fleet.tags, "TAG", "Add this tag to every episode"),
        LIST_OPTION("tag-field", &fleet.tag_fields, "NAME",
                    "Add the tag NAME=VALUE from this field; loads gives loaded or unloaded"),
        TAG_TIME_OPTION(&periods),
        TEXT_OPTION("timezone", &zone, "ZONE", "For --tag-time (default: UTC)"),
        TEXT_OPTION("source", &fleet.source, "NAME",
                    "Keep these vehicles apart from others of the same name"),
        FLAG_OPTION("edge-actions", &fleet.names_actions_by_edge, "Name each action by its edgeId"),
        LIST_OPTION("hold-action", &fleet.hold_actions, "TYPE",
                    "Time in actions of this type is a delay on the way, not work"),
        SECONDS_OPTION("idle", &idle_seconds,
                       "Store a run that has had no step for this long (default: 120)"),
        G_OPTION_ENTRY_NULL,
    };
    if (!parse_arguments(invocation, OPTION_TABLES(options), error))
        return false;
    g_autoptr(GError) cause = NULL;
    if (!check_range("--idle", idle_seconds, 0, MAX_STEP_SECONDS, &cause) ||
        !check_names("--tag", fleet.tags, count_of(fleet.tags), MAX_EPISODE_TAGS, &cause))
        return USAGE_ERROR(error, "%s", cause->message);
    g_auto(DateStyle) dates;
    if (!date_style_init(&dates, NULL, zone, error))
        return false;
    g_autoptr(TimeTags) time_tags = time_tags_new(periods, dates.zone, error);
    fleet.time_tags = time_tags;
    fleet.idle_micros = seconds_to_micros(idle_seconds);
    /* A wrong address should fail now, not look like a daemon that is away. */
    g_autoptr(Response) site = NULL;
    if (!time_tags || !fetch_map(invocation->client, &site, error))
        return false;
    fleet.map = site ? site->get_map->map : NULL;
    return open_and_follow(invocation, &fleet, error);
}
