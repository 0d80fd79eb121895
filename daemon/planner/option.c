#include "daemon/planner/option.h"

static void veto_unavailable(const struct query *query, GArray *options)
{
    const Enad__V1__PlanStepRequest *request = query->request;
    g_autoptr(GHashTable) available = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < request->n_available_actions; i++)
        g_hash_table_add(available, request->available_actions[i]);
    FOR_EACH_OPTION (option, options)
        if (!option->veto && !g_hash_table_contains(available, option->name))
            option->veto = VETO(UNAVAILABLE);
}

void options_list(const struct guide *guide, uint32_t node, bool now, GArray *options)
{
    const struct query *query = guide->query;
    struct ids actions = actions_at(query->topology, node);
    g_array_set_size(options, actions.count);
    for (uint32_t i = 0; i < actions.count; i++) {
        uint32_t action = actions.at[i];
        struct option *option = option_at(options, i);
        *option = (struct option){node, action, .name = action_name(query->memory, action)};
        if (query->vetoed[action])
            option->veto = VETO(INHIBITED);
        else if (guide->graph->estimates[action].outcome_count == 0)
            option->veto = VETO(OUT_OF_CONTEXT);
    }
    if (now && query->request->n_available_actions)
        veto_unavailable(query, options);
}

/* Among vetoed options, the runner-up is the one that came nearest to being chosen. */
static int veto_rank(const struct option *option)
{
    return !option->veto ? 0 : option->veto == VETO(NO_PROGRESS) ? 1 : 2;
}

bool option_beats(const struct option *a, const struct option *b, enum edge *edge)
{
    enum edge unused;
    edge = edge ? edge : &unused;
    *edge = EDGE_VETO;
    if (veto_rank(a) != veto_rank(b))
        return veto_rank(a) < veto_rank(b);
    *edge = EDGE_VOTE;
    if (clearly_less(a->vote, b->vote) || clearly_less(b->vote, a->vote))
        return a->vote > b->vote;
    *edge = EDGE_ARRIVAL;
    if (a->arrives != b->arrives)
        return a->arrives;
    *edge = EDGE_COST;
    if (clearly_less(a->cost, b->cost) || clearly_less(b->cost, a->cost))
        return a->cost < b->cost;
    *edge = EDGE_NAME;
    return strcmp(a->name, b->name) < 0;
}

const struct option *options_best(const GArray *options, const struct option *except)
{
    const struct option *best = NULL;
    FOR_EACH_OPTION (option, options)
        if (option != except && (!best || option_beats(option, best, NULL)))
            best = option;
    return best;
}

const struct option *options_winner(const GArray *options)
{
    const struct option *best = options_best(options, NULL);
    return best && !best->veto ? best : NULL;
}
