/* enactl episodes. */
#include "client/cli/filters.h"
#include "client/cli/print.h"
#include "client/import/episode.h"

enum {
    NODES_AT_EACH_END = 3,
};

typedef struct {
    /* Of OwnedEpisode. */
    GPtrArray *episodes;
    char *next_page_token;
    GPtrArray *unknown_tags;
} Found;

static void found_clear(Found *found)
{
    g_ptr_array_unref(found->episodes);
    g_ptr_array_unref(found->unknown_tags);
    g_free(found->next_page_token);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Found, found_clear)

static bool keep_page(const Enad__V1__ListEpisodesResponse *page, void *data,
                      G_GNUC_UNUSED GError **error)
{
    Found *found = data;
    for (size_t i = 0; i < page->n_episodes; i++)
        g_ptr_array_add(found->episodes, episode_copy(page->episodes[i]));
    for (size_t i = found->unknown_tags->len; i < page->n_unknown_tags; i++)
        g_ptr_array_add(found->unknown_tags, g_strdup(page->unknown_tags[i]));
    g_free(found->next_page_token);
    found->next_page_token = g_strdup(page->next_page_token);
    return true;
}

static bool fetch_by_id(const Invocation *invocation, Found *found, GError **error)
{
    for (char **id = invocation->operands; *id; id++) {
        Enad__V1__GetEpisodeRequest request = ENAD__V1__GET_EPISODE_REQUEST__INIT;
        if (!parse_id("an episode", *id, &request.episode_id, error))
            return false;
        g_autoptr(Response) response =
            call_daemon(invocation->client, REQUEST(GET_EPISODE, get_episode, &request), error);
        if (!response)
            return false;
        if (!response->get_episode->episode)
            return FAIL(error, UNSPECIFIED, "the daemon's reply lacks the episode");
        g_ptr_array_add(found->episodes, episode_copy(response->get_episode->episode));
    }
    return true;
}

static const char *phrase_path(const Episode *episode)
{
    char **nodes = episode->nodes;
    size_t count = episode->n_nodes;
    const char *path =
        count <= 2 * NODES_AT_EACH_END + 1
            ? phrase_names(nodes, count, " -> ")
            : phrase("%s -> ... -> %s", phrase_names(nodes, NODES_AT_EACH_END, " -> "),
                     phrase_names(nodes + count - NODES_AT_EACH_END, NODES_AT_EACH_END, " -> "));
    return episode->ends_unknown ? phrase("%s -> (unknown)", path) : path;
}

static void print_listing(const Enad__V1__ListEpisodesResponse *list)
{
    if (list->n_episodes == 0) {
        say("No episodes.");
        return;
    }
    Table table = table_new("EPISODE|STARTED|STEPS|TAGS|NODES");
    for (size_t i = 0; i < list->n_episodes; i++) {
        const Episode *episode = list->episodes[i];
        table_add(&table, phrase_id(episode->id), phrase_time(episode->start_time_us),
                  phrase_id(episode_step_count(episode)),
                  phrase_names(episode->tags, episode->n_tags, ", "), phrase_path(episode), NULL);
    }
    table_print(&table);
    say_how_to_page(list->next_page_token);
}

static void print_in_full(const Episode *episode)
{
    say("Episode %s, started at %s", phrase_id(episode->id), phrase_time(episode->start_time_us));
    if (*episode->key)
        say("Key: %s", episode->key);
    if (episode->n_tags)
        say("Tags: %s", phrase_names(episode->tags, episode->n_tags, ", "));
    if (episode_step_count(episode) == 0) {
        say("Only a visit to %s.", episode->nodes[0]);
        return;
    }
    Table table = table_new("FROM|TO|ACTION|TIME");
    for (size_t i = 0; i < episode_step_count(episode); i++) {
        Step step = episode_step(episode, i);
        const char *action = *step_action(&step) ? step.action : "(pause)";
        table_add(&table, step.from, step.to ? step.to : "(unknown)", action,
                  step.micros == UNTIMED ? ""
                                         : phrase_seconds((double)step.micros / G_USEC_PER_SEC),
                  NULL);
    }
    table_print(&table);
}

static void print_found(const Invocation *invocation, const Found *found)
{
    Enad__V1__ListEpisodesResponse list = ENAD__V1__LIST_EPISODES_RESPONSE__INIT;
    list.episodes = (Episode **)found->episodes->pdata;
    list.n_episodes = found->episodes->len;
    list.unknown_tags = (char **)found->unknown_tags->pdata;
    list.n_unknown_tags = found->unknown_tags->len;
    list.next_page_token = or_empty(found->next_page_token);
    if (print_if_json(invocation, &list.base))
        return;
    if (!invocation->operands)
        print_listing(&list);
    for (size_t i = 0; invocation->operands && i < list.n_episodes; i++) {
        if (i)
            say_blank_line();
        print_in_full(list.episodes[i]);
    }
}

bool run_episodes(Invocation *invocation, GError **error)
{
    Filters filters;
    filters_init(&filters);
    PageOptions page;
    page_options_init(&page);
    size_t limit = 0;
    if (!parse_arguments(invocation,
                         OPTION_TABLES(filters.tags.entries, filters.entries, page.entries),
                         error) ||
        !page_options_limit(&page, invocation, &limit, error))
        return false;
    if (invocation->operands && (filters_are_set(&filters) || page.token))
        return USAGE_ERROR(error, "give IDs or filters, not both");

    g_auto(Found) found = {.episodes = g_ptr_array_new_with_free_func(g_free),
                           .unknown_tags = g_ptr_array_new_with_free_func(g_free)};
    if (invocation->operands ? !fetch_by_id(invocation, &found, error)
                             : !filters_list(&filters, invocation->client, page.token, limit,
                                             keep_page, &found, error))
        return false;
    print_found(invocation, &found);
    return true;
}
