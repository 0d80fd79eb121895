#include "daemon/planner/option.h"

static void veto_unavailable(const struct query *query, GArray *options)
{
    const Enad__V1__PlanStepRequest *request = query->request;
    g_autoptr(GArray) available = id_array_new();
    for (size_t i = 0; i < request->n_available_actions; i++)
        memory_find_actions(query->memory, query->node, request->available_actions[i], available);
    id_array_make_set(available);
    FOR_EACH_OPTION (option, options)
        if (!option->veto && !id_set_has(ids_of(available), option->action))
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
        prefetch(graph_estimate(guide->graph, action));
        if (query->vetoed[action])
            option->veto = VETO(INHIBITED);
        else if (!(guide->graph->traits[action] & TRAIT_TAKEN))
            option->veto = VETO(OUT_OF_CONTEXT);
    }
    if (now && query->request->n_available_actions)
        veto_unavailable(query, options);
}

struct option option_of_move(const struct guide *guide, uint32_t move)
{
    const struct query *query = guide->query;
    struct move parts = query->topology->moves[move];
    return (struct option){move_origin(query->topology, move),
                           parts.action,
                           action_name(query->memory, parts.action),
                           parts.to,
                           move,
                           .chance = graph_true_chance(guide->graph, parts.action, move)};
}

void option_find_end(const struct guide *guide, struct option *option)
{
    const struct memory *memory = guide->query->memory;
    FOR_EACH_ID (move, moves_of(memory->topology, option->action)) {
        uint32_t end = memory->topology->moves[move].to;
        double chance = graph_true_chance(guide->graph, option->action, move);
        if (end == NOWHERE || end == option->node || chance == 0 || chance < option->chance)
            continue;
        if (chance > option->chance ||
            strcmp(node_name(memory, end), node_name(memory, option->next)) < 0) {
            option->next = end;
            option->chance = chance;
        }
    }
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
    *edge = EDGE_STEADINESS;
    if (a->level && b->level)
        return strcmp(a->name, b->name) < 0;
    if (a->level != b->level && a->level == (a->vote <= b->vote))
        return a->level;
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

const struct option *options_winner(const GArray *options)
{
    const struct option *best = NULL;
    FOR_EACH_OPTION (option, options)
        if (!best || option_beats(option, best, NULL))
            best = option;
    return best && !best->veto ? best : NULL;
}
