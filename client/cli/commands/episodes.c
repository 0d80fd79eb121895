/* enactl episodes. */
#include "client/cli/commands/commands.h"
#include "client/cli/options/filters.h"
#include "client/cli/output/places.h"
#include "client/import/episode/episode.h"

enum {
    NODES_AT_EACH_END = 3,
};

typedef struct {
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

static void episode_free(void *episode)
{
    enad__v1__episode__free_unpacked(episode, NULL);
}

static void keep_episode(Found *found, const Episode *episode)
{
    g_autofree uint8_t *packed = g_malloc(enad__v1__episode__get_packed_size(episode));
    size_t size = enad__v1__episode__pack(episode, packed);
    g_ptr_array_add(found->episodes, enad__v1__episode__unpack(NULL, size, packed));
}

static bool keep_page(const Enad__V1__ListEpisodesResponse *page, void *data,
                      G_GNUC_UNUSED GError **error)
{
    Found *found = data;
    for (size_t i = 0; i < page->n_episodes; i++)
        keep_episode(found, page->episodes[i]);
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
        keep_episode(found, response->get_episode->episode);
    }
    return true;
}

static const char *phrase_visit(const Episode *episode, size_t index)
{
    if (index < episode->n_poses)
        return phrase_pose(episode->poses[index]);
    return index < episode->n_codes ? phrase_code(episode->codes[index]) : episode->nodes[index];
}

/* The caller frees the array. */
static const char **phrase_visits(const Episode *episode, size_t first, size_t count)
{
    const char **visits = g_new(const char *, count);
    for (size_t i = 0; i < count; i++)
        visits[i] = phrase_visit(episode, first + i);
    return visits;
}

static const char *phrase_stretch(const Episode *episode, size_t first, size_t count)
{
    g_autofree const char **visits = phrase_visits(episode, first, count);
    return phrase_names((char *const *)visits, count, " -> ");
}

static const char *phrase_path(const Episode *episode)
{
    size_t count = episode_visit_count(episode);
    const char *path =
        count <= 2 * NODES_AT_EACH_END + 1
            ? phrase_stretch(episode, 0, count)
            : phrase("%s -> ... -> %s", phrase_stretch(episode, 0, NODES_AT_EACH_END),
                     phrase_stretch(episode, count - NODES_AT_EACH_END, NODES_AT_EACH_END));
    return episode->ends_unknown ? phrase("%s -> (unknown)", path) : path;
}

static void print_listing(const Enad__V1__ListEpisodesResponse *list)
{
    if (list->n_episodes == 0) {
        say("No episodes.");
        return;
    }
    Table table = table_new("EPISODE|KEY|ROBOT|STARTED|STEPS|RATING|AUTHOR|TAGS|NODES");
    for (size_t i = 0; i < list->n_episodes; i++) {
        const Episode *episode = list->episodes[i];
        table_add(&table, phrase_id(episode->id), episode->key, episode->robot,
                  phrase_time(episode->start_time_us), phrase_id(episode_step_count(episode)),
                  episode->rated_case ? phrase("%g", episode->rating) : "", episode->author,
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
    if (*episode->robot)
        say("Robot: %s", episode->robot);
    if (*episode->author)
        say("Author: %s", episode->author);
    if (episode->n_tags)
        say("Tags: %s", phrase_names(episode->tags, episode->n_tags, ", "));
    if (episode->rated_case)
        say("Rating: %g", episode->rating);
    if (episode_step_count(episode) == 0) {
        say("Only a visit to %s.", phrase_visit(episode, 0));
        return;
    }
    g_autofree const char **visits = phrase_visits(episode, 0, episode_visit_count(episode));
    Episode named = *episode;
    named.nodes = (char **)visits;
    named.n_nodes = episode_visit_count(episode);
    named.n_poses = named.n_codes = 0;
    Table table = table_new("FROM|TO|ACTION|TIME");
    for (size_t i = 0; i < episode_step_count(episode); i++) {
        Step step = episode_step(&named, i);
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

    g_auto(Found) found = {.episodes = g_ptr_array_new_with_free_func(episode_free),
                           .unknown_tags = g_ptr_array_new_with_free_func(g_free)};
    if (invocation->operands ? !fetch_by_id(invocation, &found, error)
                             : !filters_list(&filters, invocation->client, page.token, limit,
                                             keep_page, &found, error))
        return false;
    print_found(invocation, &found);
    return true;
}
