/* enactl replay. It never talks to the live daemon. */
#include "client/cli/commands/commands.h"
#include "client/cli/commands/map.h"
#include "client/cli/options/log_options.h"
#include "client/cli/output/log_session.h"
#include "client/cli/output/print.h"
#include "client/cli/output/replay_report.h"

enum {
    DEFAULT_LEARN_PERCENT = 70,
    DEFAULT_DISAGREEMENTS = 5,
};

static bool replay_log(Replay *replay, LogSession *session, Log *log, const ReplayOptions *options,
                       GError **error)
{
    if (!replay_read(replay, log, options, error))
        return false;
    if (log->bad_rows && !session->skip_bad_rows)
        return FAIL(error, INVALID_ARGUMENT, "%s; --skip-bad-rows replays the rest",
                    phrase_count(log->bad_rows, "bad row"));
    progress_hide(&session->progress);
    print_notes(session, log);
    if (log->bad_rows)
        complain("%s: skipped %s", session->name, phrase_count(log->bad_rows, "bad row"));
    return replay_run(replay, log, options, error);
}

static bool replay_file(const Invocation *invocation, LogSession *session,
                        const LogOptions *spelling, const ReplayOptions *options, GError **error)
{
    g_autoptr(Log) log = log_session_open(session, invocation->operands[0], spelling, error);
    g_auto(Replay) replay;
    replay_init(&replay);
    bool replayed = log && replay_log(&replay, session, log, options, error);
    progress_hide(&session->progress);
    if (!replayed)
        g_prefix_error(error, "%s: ", session->name);
    else if (invocation->json)
        print_replay_as_json(&replay);
    else
        print_replay(&replay, options);
    return replayed;
}

bool run_replay(Invocation *invocation, GError **error)
{
    LogSession session = {.progress = progress_start()};
    ReplayOptions options = {0};
    int percent = DEFAULT_LEARN_PERCENT;
    int disagreements = DEFAULT_DISAGREEMENTS;
    int trips = 0;
    char *map_path = NULL;
    LogArguments arguments;
    log_arguments_init(&arguments);
    const GOptionEntry entries[] = {
        INT_OPTION("learn", &percent, "Only learn from the first N percent of runs (default: 70)"),
        INT_OPTION("trips", &trips, "Plan at most N trips (default: by the size of the site)"),
        INT_OPTION("disagreements", &disagreements, "How many to explain (default: 5)"),
        TEXT_OPTION("map", &map_path, "FILE", "Give every router this site map"),
        TEXT_OPTION("vehicle", &options.vehicle_type, "TYPE", "Plan for this type of vehicle"),
        FLAG_OPTION("prefer-tags", &options.prefer_tags, "Let enad prefer each trip's own tags"),
        FLAG_OPTION("skip-bad-rows", &session.skip_bad_rows, "Report bad rows, and use the rest"),
        G_OPTION_ENTRY_NULL,
    };
    if (!parse_arguments(invocation, OPTION_TABLES(entries, arguments.entries), error) ||
        !log_arguments_finish(&arguments, error))
        return false;
    if (percent < 1 || percent > 99)
        return USAGE_ERROR(error, "--learn must be from 1 to 99");
    if (disagreements < 0)
        return USAGE_ERROR(error, "--disagreements cannot be negative");
    if (trips < 0)
        return USAGE_ERROR(error, "--trips cannot be negative");
    options.max_trips = (unsigned)trips;
    options.learn_share = percent / 100.0;
    options.max_disagreements = (size_t)disagreements;
    g_autoptr(MapBuilder) map_file = NULL;
    if (map_path && !(map_file = open_map_file(map_path, &(MapOptions){0}, error)))
        return false;
    options.map = map_file ? &map_file->map : NULL;
    return replay_file(invocation, &session, &arguments.log, &options, error);
}
