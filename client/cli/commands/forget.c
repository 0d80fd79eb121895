/* enactl forget. */
#include "client/cli/arguments/values.h"
#include "client/cli/commands/commands.h"
#include "client/cli/options/context_options.h"
#include "client/cli/output/print.h"

typedef Enad__V1__ForgetEpisodesRequest ForgetRequest;

static bool read_age(const char *text, Enad__V1__Context *context, GError **error)
{
    double seconds = 0;
    if (context->before_us)
        return USAGE_ERROR(error, "give --older-than or --before, not both");
    if (!parse_span("--older-than", text, &seconds, error))
        return false;
    int64_t before_us = g_get_real_time() - (int64_t)(seconds * G_USEC_PER_SEC);
    /* 0 would be no limit. */
    context->before_us = before_us ? before_us : 1;
    return true;
}

static bool read_request(Invocation *invocation, ContextOptions *filters, ForgetRequest *request,
                         GError **error)
{
    char *older_than = NULL;
    const GOptionEntry options[] = {
        TEXT_OPTION("older-than", &older_than, "SPAN", "Only episodes that began this long ago"),
        FLAG_OPTION("everything", &request->everything, "Allow the memory to be emptied"),
        FLAG_OPTION("dry-run", &request->dry_run, "Count them, and forget nothing"),
        G_OPTION_ENTRY_NULL,
    };
    if (!parse_arguments(invocation, OPTION_TABLES(filters->entries, options), error) ||
        !parse_episode_ids(invocation, invocation->operands, &request->episode_ids,
                           &request->n_episode_ids, error))
        return false;
    if (filters->max_age)
        return USAGE_ERROR(error, "--max-age would forget the newest episodes: use --older-than "
                                  "for the old ones, or --since");
    if (!invocation->operands && !context_options_are_set(filters) && !older_than &&
        !request->everything)
        return USAGE_ERROR(error, "say what to forget: IDs, filters such as --all TAG or "
                                  "--older-than 90d, or --everything");
    request->context = context_options_finish(filters, error);
    return request->context && (!older_than || read_age(older_than, request->context, error));
}

static Response *forget(EnadClient *client, ForgetRequest request, bool dry_run, GError **error)
{
    request.dry_run = dry_run;
    return call_daemon(client, REQUEST(FORGET_EPISODES, forget_episodes, &request), error);
}

/* A filter can match everything by a slip, such as --older-than 90 for 90d. */
static bool check_some_remain(EnadClient *client, const ForgetRequest *request, GError **error)
{
    g_autoptr(Response) status = fetch_status(client, error);
    g_autoptr(Response) trial = status ? forget(client, *request, true, error) : NULL;
    if (!trial)
        return false;
    uint64_t count = trial->forget_episodes->forgotten;
    return count == 0 || count < status->get_status->episodes ||
           FAIL(error, INVALID_ARGUMENT,
                "that matches the whole memory (%s), so nothing was forgotten: add --everything "
                "if you mean it",
                phrase_count(count, "episode"));
}

bool run_forget(Invocation *invocation, GError **error)
{
    ContextOptions filters;
    context_options_init(&filters);
    ForgetRequest request = ENAD__V1__FORGET_EPISODES_REQUEST__INIT;
    if (!read_request(invocation, &filters, &request, error))
        return false;
    bool may_be_a_slip = !request.n_episode_ids && !request.everything && !request.dry_run;
    if (may_be_a_slip && !check_some_remain(invocation->client, &request, error))
        return false;
    g_autoptr(Response) response = forget(invocation->client, request, request.dry_run, error);
    if (!response)
        return false;
    const Enad__V1__ForgetEpisodesResponse *reply = response->forget_episodes;
    warn_of_unknown_tags(reply->unknown_tags, reply->n_unknown_tags);
    if (!print_if_json(invocation, &reply->base))
        say("%s %s.", request.dry_run ? "Would forget" : "Forgot",
            phrase_count(reply->forgotten, "episode"));
    return true;
}
