#include "client/cli/options/filters.h"

#include "client/cli/output/print.h"

void filters_init(Filters *filters)
{
    *filters = (Filters){
        .entries =
            {
                TEXT_OPTION("node", &filters->node, "NODE", "Only episodes that visited this node"),
                LIST_OPTION("key", &filters->keys, "KEY", "Only episodes with such a key"),
            },
    };
    context_options_init(&filters->tags);
}

bool filters_are_set(const Filters *filters)
{
    return filters->node || filters->keys || context_options_are_set(&filters->tags);
}

typedef struct {
    PageVisitor visit;
    void *data;
    size_t pages;
} Listing;

static bool warn_and_visit(const Enad__V1__ListEpisodesResponse *page, void *data, GError **error)
{
    Listing *listing = data;
    if (listing->pages++ == 0)
        warn_of_unknown_tags(page->unknown_tags, page->n_unknown_tags);
    return listing->visit(page, listing->data, error);
}

bool filters_list(Filters *filters, EnadClient *client, char *page_token, size_t limit,
                  PageVisitor visit, void *data, GError **error)
{
    Enad__V1__ListEpisodesRequest query = ENAD__V1__LIST_EPISODES_REQUEST__INIT;
    query.context = context_options_finish(&filters->tags, error);
    if (!query.context)
        return false;
    query.node = or_empty(filters->node);
    query.present_names = filters->present_names;
    query.keys = filters->keys;
    query.n_keys = count_of(filters->keys);
    query.page_token = or_empty(page_token);
    return list_episodes(client, query, limit, warn_and_visit, &(Listing){visit, data, 0}, error);
}
