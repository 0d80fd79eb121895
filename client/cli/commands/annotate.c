/* enactl annotate. */
#include "client/cli/arguments/values.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output/print.h"

static bool read_request(Invocation *invocation, Enad__V1__AnnotateEpisodesRequest *request,
                         GError **error)
{
    char *rating = NULL;
    gboolean clear_rating = false;
    const GOptionEntry options[] = {
        LIST_OPTION("tag", &request->add_tags, "TAG", "Add this tag"),
        LIST_OPTION("untag", &request->remove_tags, "TAG", "Remove this tag"),
        TEXT_OPTION("rating", &rating, "NUMBER", "How good the runs were"),
        FLAG_OPTION("clear-rating", &clear_rating, "Remove the rating"),
        G_OPTION_ENTRY_NULL,
    };
    if (!parse_arguments(invocation, OPTION_TABLES(options), error) ||
        !parse_episode_ids(invocation, invocation->operands, &request->episode_ids,
                           &request->n_episode_ids, error))
        return false;
    if (!rating && !clear_rating && !request->add_tags && !request->remove_tags)
        return USAGE_ERROR(error, "give --tag, --untag, --rating or --clear-rating");
    if (rating && clear_rating)
        return USAGE_ERROR(error, "give --rating or --clear-rating, not both");
    request->n_add_tags = count_of(request->add_tags);
    request->n_remove_tags = count_of(request->remove_tags);
    if (clear_rating) {
        request->rated_case = ENAD__V1__ANNOTATE_EPISODES_REQUEST__RATED_CLEAR_RATING;
        request->clear_rating = true;
    }
    if (!rating)
        return true;
    request->rated_case = ENAD__V1__ANNOTATE_EPISODES_REQUEST__RATED_RATING;
    return parse_finite("--rating", rating, &request->rating, error);
}

bool run_annotate(Invocation *invocation, GError **error)
{
    Enad__V1__AnnotateEpisodesRequest request = ENAD__V1__ANNOTATE_EPISODES_REQUEST__INIT;
    if (!read_request(invocation, &request, error))
        return false;
    g_autoptr(Response) response = call_daemon(
        invocation->client, REQUEST(ANNOTATE_EPISODES, annotate_episodes, &request), error);
    if (response && !print_if_json(invocation, &response->annotate_episodes->base))
        say("Changed %u of %s.", response->annotate_episodes->changed,
            phrase_count(request.n_episode_ids, "episode"));
    return response != NULL;
}
