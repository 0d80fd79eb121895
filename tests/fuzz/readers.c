/* Gives a file to the reader of enactl that $ENAD_FUZZ_READER names. An input's first byte selects
 * the options. Logs are also compared with the daemon at $ENAD_FUZZ_SERVER, as in a dry run. */
#include <sys/mman.h>
#include <unistd.h>

#include "client/formats/messages/arena_file.h"
#include "client/formats/messages/attribute_table.h"
#include "client/import/import.h"
#include "client/import/log/survey.h"
#include "client/maps/export/learnt_times.h"
#include "client/maps/readers/map_file.h"
#include "client/vda5050/fleet.h"
#include "client/vda5050/message_frames.h"
#include "tests/fuzz/target.h"

#define LIST(...) ((char *[]){__VA_ARGS__, NULL})
#define PICK(input, choices) (&(choices)[(input)->options % G_N_ELEMENTS(choices)])
#define PERIODS LIST("day=06:00-22:00", "night=22:00-06:00")

typedef struct {
    const char *path;
    uint8_t options;
} Input;

static EnadClient *client;
static FILE *discarded;
static char *text_on_heap;

Text *__real_text_open_at_most(const char *path, const char *encoding, size_t max_bytes,
                               GError **error);
Text *__wrap_text_open_at_most(const char *path, const char *encoding, size_t max_bytes,
                               GError **error);

/* ASan would not see a read beyond the end of a mapped file. */
Text *__wrap_text_open_at_most(const char *path, const char *encoding, size_t max_bytes,
                               GError **error)
{
    Text *text = __real_text_open_at_most(path, encoding, max_bytes, error);
    if (text && text->size)
        text->start = text_on_heap = g_memdup2(text->start, text->size);
    return text;
}

static void check_bad_row(G_GNUC_UNUSED size_t line, const char *message, G_GNUC_UNUSED void *data)
{
    g_assert(*message);
}

static void ignore_progress(G_GNUC_UNUSED const char *phase, G_GNUC_UNUSED size_t done,
                            G_GNUC_UNUSED size_t total, G_GNUC_UNUSED void *data)
{
}

static bool import_file(const Input *input, const LogOptions *options, GError **error)
{
    g_autoptr(Log) log =
        log_open(input->path, options, (LogObserver){check_bad_row, ignore_progress, NULL}, error);
    if (!log)
        return false;
    g_auto(Import) import;
    return import_prepare(&import, log, client, error) &&
           (log->bad_rows == 0 || FAIL(error, INVALID_ARGUMENT, "it has bad rows"));
}

static bool read_log(const Input *input, GError **error)
{
    const LogOptions choices[] = {
        {0},
        {.tag_columns = LIST("robot"), .tag_times = PERIODS, .timezone = "Europe/Berlin"},
        {.time_format = "dmy", .decimal_mark = ',', .visit_step = VISIT_STEP_ARRIVING},
        {.time_format = "serial", .gap_micros = 1, .visit_step = VISIT_STEP_LEAVING},
        {.time_format = "elapsed", .source = "other", .tags = LIST("old")},
        {.time_format = "%d %b %Y %H:%M:%S", .list_separator = "->", .separator = ';'},
        {.encoding = "UTF-16LE"},
    };
    return import_file(input, PICK(input, choices), error);
}

static bool read_poses(const Input *input, GError **error)
{
    const LogOptions choices[] = {
        {.shape = SHAPE_POSES},
        {.shape = SHAPE_POSES, .poses.cell_size = 1},
        {.shape = SHAPE_POSES, .poses.cell_size = 0.001, .tag_times = PERIODS},
        {.shape = SHAPE_POSES, .poses.as_trajectories = true},
    };
    return import_file(input, PICK(input, choices), error);
}

typedef struct {
    Fleet fleet;
    GError *error;
} Stream;

static void take_message(char *text, size_t size, G_GNUC_UNUSED size_t line, void *data)
{
    Stream *stream = data;
    GError **error = stream->error ? NULL : &stream->error;
    VdaState *state = text ? vda_state_parse(text, size, error) : NULL;
    if (state)
        fleet_observe(&stream->fleet, state, error);
}

/* A run that the daemon refused would end a live import. */
static void check_run(void *data)
{
    VehicleRun *run = data;
    g_autofree OwnedEpisode *episode = vehicle_run_episode(run, 0, run->steps->len);
    g_autoptr(GError) error = NULL;
    check_episode(&episode->episode, &error);
    g_assert_no_error(error);
    vehicle_run_free(run);
}

static bool read_vda5050(const Input *input, GError **error)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    g_autoptr(TimeTags) time_tags = time_tags_new(PERIODS, zone, error);
    FleetOptions options = {.tag_fields = LIST("loads", "operatingMode"),
                            .time_tags = time_tags,
                            .names_actions_by_edge = input->options & 1,
                            .idle_micros = 2 * G_TIME_SPAN_MINUTE};
    GQueue runs = G_QUEUE_INIT;
    Stream stream = {0};
    fleet_init(&stream.fleet, &options, &runs);
    g_auto(Framer) framer;
    framer_init(&framer, take_message, &stream);
    Text *text = text_open(input->path, NULL, error);
    size_t piece = 1 + input->options;
    for (size_t at = 0; text && at < text->size; at += piece)
        framer_feed(&framer, text->start + at, MIN(piece, text->size - at));
    g_clear_pointer(&text, text_free);
    framer_flush(&framer);
    fleet_finish_all_runs(&stream.fleet);
    fleet_clear(&stream.fleet);
    g_queue_clear_full(&runs, check_run);
    if (stream.error)
        g_propagate_error(error, stream.error);
    return !*error;
}

static bool read_map(const Input *input, GError **error)
{
    const MapOptions choices[] = {{0}, {.ignore_sizes = true, .decimal_mark = ','}};
    g_autoptr(MapBuilder) builder = read_map_file(input->path, PICK(input, choices), error);
    if (!builder)
        return false;
    g_bytes_unref(pack_map(&builder->map));
    /* The export reads a Nav2 or openTCS file a second time. */
    g_auto(LearntTimes) times = {.edges = g_ptr_array_new()};
    write_times_nav2(&times, &builder->map, &(ExportOptions){0}, discarded, &(ExportCounts){0},
                     NULL);
    write_times_opentcs(&times, &builder->map, &(ExportOptions){0}, discarded, &(ExportCounts){0},
                        NULL);
    return true;
}

static bool read_attributes(const Input *input, GError **error)
{
    const AttributeLayout choices[] = {{.names = LIST(NULL)}, {.names = LIST("risk", "width")}};
    Text *text = text_open(input->path, NULL, error);
    g_autoptr(GPtrArray) table =
        text ? read_attribute_table(text, PICK(input, choices), error) : NULL;
    g_clear_pointer(&text, text_free);
    return table;
}

static bool read_arena_file(const Input *input, GError **error)
{
    Text *text = text_open(input->path, NULL, error);
    Enad__V1__Arena *arena = text ? read_arena(text, error) : NULL;
    g_clear_pointer(&text, text_free);
    enad__v1__arena__free_unpacked(arena, NULL);
    return !*error;
}

static const struct {
    const char *name;
    bool (*read)(const Input *input, GError **error);
} READERS[] = {
    {"log", read_log}, {"poses", read_poses},           {"vda5050", read_vda5050},
    {"map", read_map}, {"attributes", read_attributes}, {"arena", read_arena_file},
};

static bool read_input(const Input *input, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++)
        if (g_strcmp0(g_getenv("ENAD_FUZZ_READER"), READERS[i].name) == 0)
            return READERS[i].read(input, error);
    g_error("ENAD_FUZZ_READER names no reader");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    if (!client) {
        const char *server = g_getenv("ENAD_FUZZ_SERVER");
        g_assert(server);
        client = enad_client_new(server);
        discarded = fopen("/dev/null", "w");
    }
    int file = memfd_create("input", 0);
    ssize_t written = write(file, data + 1, size - 1);
    g_assert(written == (ssize_t)size - 1);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    g_autoptr(GError) error = NULL;
    bool was_read = read_input(&(Input){path, data[0]}, &error);
    g_assert(was_read ? !error : error && *error->message);
    if (g_getenv("ENAD_FUZZ_EXPECT_VALID"))
        g_assert_no_error(error);
    g_clear_pointer(&text_on_heap, g_free);
    close(file);
    return 0;
}
