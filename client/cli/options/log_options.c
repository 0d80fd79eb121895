#include "client/cli/options/log_options.h"

#include <math.h>
#include <string.h>

#define MIN_PLACE_METRES 0.001
#define MAX_PLACE_METRES 10000

void log_arguments_init(LogArguments *arguments)
{
    LogOptions *log = &arguments->log;
    *arguments = (LogArguments){
        .log.poses = {.cell_size = NAN, .radius = NAN, .hysteresis = NAN},
        .gap_seconds = NAN,
        .entries =
            {
                LIST_OPTION("column", &log->columns, "ROLE=NAME",
                            "Read this column; no NAME reads none"),
                TEXT_OPTION("shape", &arguments->shape, "SHAPE",
                            "A row per: episodes, visits, moves or poses"),
                LIST_OPTION("tag", &log->tags, "TAG", "Add this tag to every episode"),
                LIST_OPTION("tag-column", &log->tag_columns, "NAME",
                            "Add the tag NAME=VALUE from this column"),
                TAG_TIME_OPTION(&log->tag_times),
                TEXT_OPTION("source", &log->source, "NAME",
                            "Keep this log's runs apart from all others"),
                SECONDS_OPTION(
                    "gap", &arguments->gap_seconds,
                    "A longer wait ends a run (default: 300; named runs: 3600; poses: 10)"),
                TEXT_OPTION("time-format", &log->time_format, "FORMAT",
                            "dmy, mdy, serial, elapsed or a strptime pattern"),
                TEXT_OPTION("timezone", &log->timezone, "ZONE",
                            "For times without one (default: UTC)"),
                LIST_OPTION("success", &log->success_words, "WORD", "A status that means success"),
                LIST_OPTION("failure", &log->failure_words, "WORD", "A status that means failure"),
                TEXT_OPTION("visit-step", &arguments->visit_step, "STEP",
                            "A visit's seconds are for the step arriving, or leaving"),
                TEXT_OPTION("separator", &arguments->separator, "CHARACTER",
                            "Between CSV cells, or tab"),
                TEXT_OPTION("list-separator", &log->list_separator, "TEXT",
                            "Between a cell's nodes"),
                TEXT_OPTION("decimal", &arguments->decimal, "MARK", "point or comma"),
                TEXT_OPTION("encoding", &log->encoding, "NAME",
                            "The file's encoding (default: UTF-8)"),
                METRES_OPTION("radius", &log->poses.radius,
                              "A pose this near a map node is at it (default: 0.5)"),
                METRES_OPTION("cell-size", &log->poses.cell_size,
                              "Without a map, snap poses to cells of this size"),
                METRES_OPTION("hysteresis", &log->poses.hysteresis,
                              "How far past a border a pose must be (default: a quarter of that)"),
                TEXT_OPTION("floor", &log->poses.floor, "NAME", "The floor of all poses"),
                FLAG_OPTION("trajectories", &log->poses.as_trajectories,
                            "Store poses as they are, in the arena"),
            },
    };
}

static bool read_separators(LogArguments *arguments, GError **error)
{
    const char *separator =
        g_strcmp0(arguments->separator, "tab") == 0 ? "\t" : arguments->separator;
    if (separator && strlen(separator) != 1)
        return USAGE_ERROR(error, "--separator takes one ASCII character, or the word tab");
    if (separator)
        arguments->log.separator = *separator;
    if (g_strcmp0(arguments->log.list_separator, "") == 0)
        return USAGE_ERROR(error, "--list-separator is empty");
    return true;
}

/* An option that was not given becomes 0. */
static bool read_metres(const char *option, double *value, double least, GError **error)
{
    if (!isnan(*value))
        return check_range(option, *value, least, MAX_PLACE_METRES, error);
    *value = 0;
    return true;
}

static bool read_pose_options(PoseOptions *poses, GError **error)
{
    poses->has_hysteresis = !isnan(poses->hysteresis);
    if (!read_metres("--radius", &poses->radius, MIN_PLACE_METRES, error) ||
        !read_metres("--cell-size", &poses->cell_size, MIN_PLACE_METRES, error) ||
        !read_metres("--hysteresis", &poses->hysteresis, 0, error))
        return false;
    if ((poses->radius > 0) + (poses->cell_size > 0) + poses->as_trajectories > 1)
        return FAIL(error, INVALID_ARGUMENT,
                    "give only one of --radius, --cell-size and --trajectories");
    if (poses->as_trajectories && (poses->floor || poses->has_hysteresis))
        return FAIL(error, INVALID_ARGUMENT, "--trajectories takes no --floor or --hysteresis");
    if (poses->cell_size > 0 && poses->hysteresis >= poses->cell_size)
        return FAIL(error, INVALID_ARGUMENT, "--hysteresis must be less than --cell-size");
    return true;
}

bool log_arguments_finish(LogArguments *arguments, GError **error)
{
    static const char *const marks[] = {"auto", "point", "comma"};
    static const char *const steps[] = {"auto", "arriving", "leaving"};
    LogOptions *log = &arguments->log;
    int shape = 0;
    int mark = 0;
    int step = 0;
    if (!parse_choice("--shape", arguments->shape, SHAPE_NAMES, SHAPE_COUNT, &shape, error) ||
        !parse_choice("--decimal", arguments->decimal, marks, G_N_ELEMENTS(marks), &mark, error) ||
        !parse_choice("--visit-step", arguments->visit_step, steps, G_N_ELEMENTS(steps), &step,
                      error) ||
        !read_separators(arguments, error))
        return false;
    log->shape = (Shape)shape;
    log->decimal_mark = "\0.,"[mark];
    log->visit_step = (VisitStep)step;

    g_autoptr(GError) cause = NULL;
    bool has_gap = !isnan(arguments->gap_seconds);
    if ((has_gap && !check_range("--gap", arguments->gap_seconds, 0, MAX_STEP_SECONDS, &cause)) ||
        (log->source && !check_name("--source", log->source, &cause)) ||
        !read_pose_options(&log->poses, &cause) ||
        !check_names("--tag-column", log->tag_columns, count_of(log->tag_columns), MAX_EPISODE_TAGS,
                     &cause) ||
        !check_names("--tag", log->tags, count_of(log->tags), MAX_EPISODE_TAGS, &cause))
        return USAGE_ERROR(error, "%s", cause->message);
    log->gap_micros = has_gap ? MAX(seconds_to_micros(arguments->gap_seconds), 1) : 0;
    return true;
}
