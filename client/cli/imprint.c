/* enactl imprint. */
#include "client/cli/print.h"
#include "client/formats/dates.h"
#include "client/import/episode.h"

typedef struct {
    char **actions;
    char **seconds;
    char **tags;
    char *key;
    char *start;
    char *id;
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
        if (!parse_duration(&(NumberStyle){'.', '.'}, g_strstrip(*entry), 1, &micros, &cause))
            return USAGE_ERROR(error, "--seconds: %s", cause->message);
        draft_add_duration(draft, micros);
    }
    return true;
}

static bool read_start(const char *text, int64_t *micros, GError **error)
{
    g_auto(DateStyle) style;
    Moment start = {0};
    if (!date_style_init(&style, NULL, NULL, error))
        return false;
    if (text && !(parse_moment(&style, text, 0, &start, NULL) && start.kind >= MOMENT_DAY))
        return USAGE_ERROR(error, "--start '%s' is not a time such as 2024-03-31T14:05:00Z", text);
    *micros = start.micros;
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
        TEXT_OPTION("start", &options.start, "TIME", "When the run began (default: now)"),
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
        !read_start(options.start, &episode.start_time_us, error) ||
        (options.id && !parse_id("an episode", options.id, &episode.id, error)))
        return false;
    draft_lend_durations(&draft, &episode);
    episode.nodes = invocation->operands;
    episode.n_nodes = invocation->operand_count;
    episode.actions = options.actions;
    episode.n_actions = count_of(options.actions);
    episode.tags = options.tags;
    episode.n_tags = count_of(options.tags);
    episode.key = or_empty(options.key);
    episode.ends_unknown = options.ends_unknown;
    return check_episode(&episode, error) && imprint(invocation, &episode, options.dry_run, error);
}
