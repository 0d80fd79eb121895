#include "daemon/report/ranking.h"

static int compare_ranked(const void *left, const void *right, void *data)
{
    const struct ranked *a = left;
    const struct ranked *b = right;
    const struct topology *topology = data;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    int order = strcmp(topology->node_names[topology->actions[a->action].node],
                       topology->node_names[topology->actions[b->action].node]);
    return order ? order
                 : strcmp(topology->action_names[a->action], topology->action_names[b->action]);
}

void ranking_cut(GArray *ranking, const struct topology *topology, uint32_t limit)
{
    g_array_sort_with_data(ranking, compare_ranked, (void *)topology);
    g_array_set_size(ranking, MIN(ranking->len, limit));
}
