/* enactl imprint. */
#include "client/cli/arguments/values.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output/print.h"
#include "client/import/episode/episode.h"

typedef struct {
    char **actions;
    char **seconds;
    char **tags;
    char *key;
    char *robot;
    char *start;
    char *id;
    char *rating;
    gboolean poses;
    gboolean codes;
    gboolean ends_unknown;
    gboolean dry_run;
} ImprintOptions;

static bool read_durations(char **lists, Draft *draft, GError **error)
{
    if (!lists)
        return true;
    g_autofree char *joined = g_strjoinv(",", lists);
    g_auto(GStrv) entries = g_strsplit(joined, ",", 0);
    for (char **entry = entries; *entry; entry++) {
        int64_t micros = 0;
        g_autoptr(GError) cause = NULL;
        if (!parse_duration(&(NumberStyle){.decimal_mark = '.'}, g_strstrip(*entry), 1, &micros,
                            &cause))
            return USAGE_ERROR(error, "--seconds: %s", cause->message);
        draft_add_duration(draft, micros);
    }
    return true;
}

static bool read_visits(Invocation *invocation, const ImprintOptions *options, Episode *episode,
                        GError **error)
{
    char **visits = invocation->operands;
    if (options->poses && options->codes)
        return USAGE_ERROR(error, "give --poses or --codes, not both");
    if (options->poses)
        return parse_poses(invocation, visits, &episode->poses, &episode->n_poses, error);
    if (options->codes)
        return parse_codes(invocation, visits, &episode->codes, &episode->n_codes, error);
    episode->nodes = visits;
    episode->n_nodes = invocation->operand_count;
    return true;
}

static bool imprint(const Invocation *invocation, Episode *episode, bool dry_run, GError **error)
{
    Enad__V1__ImprintRequest request = ENAD__V1__IMPRINT_REQUEST__INIT;
    request.episodes = &episode;
    request.n_episodes = 1;
    request.dry_run = dry_run;
    g_autoptr(Response) response =
        call_daemon(invocation->client, REQUEST(IMPRINT, imprint, &request), error);
    if (!response || print_if_json(invocation, &response->imprint->base))
        return response != NULL;
    const Enad__V1__ImprintResponse *reply = response->imprint;
    const char *id = phrase_ids(reply->episode_ids, reply->n_episode_ids);
    if (!reply->added)
        say("Already remembered, as episode %s.", id);
    else if (dry_run)
        say("The episode is valid and new. Nothing was stored.");
    else
        say("Remembered as episode %s.", id);
    return true;
}

bool run_imprint(Invocation *invocation, GError **error)
{
    ImprintOptions options = {0};
    const GOptionEntry entries[] = {
        LIST_OPTION("tag", &options.tags, "TAG", "A context tag; repeat for more"),
        LIST_OPTION("seconds", &options.seconds, "S,S,...", "The time of each step; - if untimed"),
        LIST_OPTION("action", &options.actions, "NAME", "An action's name; repeat for each step"),
        FLAG_OPTION("ends-unknown", &options.ends_unknown,
                    "The last action ended nobody knows where"),
        TEXT_OPTION("rating", &options.rating, "NUMBER", "How good the run was"),
        FLAG_OPTION("codes", &options.codes, "Each NODE is an observation code BIT,BIT,..."),
        FLAG_OPTION("poses", &options.poses, "Each NODE is a pose X,Y in the arena"),
        TEXT_OPTION("start", &options.start, "TIME", "When the run began (default: now)"),
        TEXT_OPTION("robot", &options.robot, "NAME", "Who drove it"),
        TEXT_OPTION("key", &options.key, "KEY", "Makes a repeat of this command harmless"),
        TEXT_OPTION("id", &options.id, "ID", "The ID that another daemon gave this episode"),
        FLAG_OPTION("dry-run", &options.dry_run, "Check it, and store nothing"),
        G_OPTION_ENTRY_NULL,
    };
    Episode episode = ENAD__V1__EPISODE__INIT;
    g_auto(Draft) draft;
    draft_init(&draft);
    if (!parse_arguments(invocation, OPTION_TABLES(entries), error) ||
        !read_durations(options.seconds, &draft, error) ||
        !read_visits(invocation, &options, &episode, error) ||
        (options.start && !parse_time("--start", options.start, &episode.start_time_us, error)) ||
        (options.rating && !parse_finite("--rating", options.rating, &episode.rating, error)) ||
        (options.id && !parse_id("an episode", options.id, &episode.id, error)))
        return false;
    draft_lend_durations(&draft, &episode);
    if (options.rating)
        episode.rated_case = ENAD__V1__EPISODE__RATED_RATING;
    episode.actions = options.actions;
    episode.n_actions = count_of(options.actions);
    episode.tags = options.tags;
    episode.n_tags = count_of(options.tags);
    episode.key = or_empty(options.key);
    episode.robot = or_empty(options.robot);
    episode.ends_unknown = options.ends_unknown;
    return check_episode(&episode, error) && imprint(invocation, &episode, options.dry_run, error);
}
