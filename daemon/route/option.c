#include "daemon/route/option.h"

void options_list(const struct network *network, uint32_t node, const struct ids *available,
                  GArray *options)
{
    struct ids actions = actions_at(network->topology, node);
    g_array_set_size(options, actions.count);
    for (uint32_t i = 0; i < actions.count; i++) {
        uint32_t action = actions.at[i];
        struct option *option = option_at(options, i);
        *option = (struct option){node, action, .name = network->topology->action_names[action]};
        if (network->vetoed[action])
            option->exclusion = EXCLUDED_BY_VETO;
        else if (!(network->prices->traits[action] & TRAIT_TAKEN))
            option->exclusion = EXCLUDED_BY_CONTEXT;
        else if (available && !id_set_has(*available, action))
            option->exclusion = EXCLUDED_AS_UNAVAILABLE;
    }
}

struct option option_of_move(const struct network *network, uint32_t move)
{
    const struct topology *topology = network->topology;
    struct move parts = topology->moves[move];
    return (struct option){move_origin(topology, move),
                           parts.action,
                           topology->action_names[parts.action],
                           parts.to,
                           move,
                           .chance = network->prices->traits[parts.action] & TRAIT_FORKS
                                         ? network_chance(network, move)
                                         : 1};
}

void option_find_end(const struct network *network, struct option *option)
{
    const struct topology *topology = network->topology;
    FOR_EACH_ID (move, moves_of(topology, option->action)) {
        uint32_t end = topology->moves[move].to;
        double chance = network_chance(network, move);
        if (chance == 0 || chance < option->chance)
            continue;
        if (chance > option->chance ||
            strcmp(topology->node_names[end], topology->node_names[option->next]) < 0) {
            option->next = end;
            option->move = move;
            option->chance = chance;
        }
    }
}

/* Among excluded options, the runner-up is the one that came nearest to being chosen. */
static int exclusion_rank(const struct option *option)
{
    return !option->exclusion ? 0 : option->exclusion == EXCLUDED_BY_COST ? 1 : 2;
}

bool option_beats(const struct option *a, const struct option *b, enum criterion *criterion)
{
    enum criterion unused;
    criterion = criterion ? criterion : &unused;
    *criterion = BY_EXCLUSION;
    if (exclusion_rank(a) != exclusion_rank(b))
        return exclusion_rank(a) < exclusion_rank(b);
    *criterion = BY_COST;
    if (clearly_less(a->cost, b->cost) || clearly_less(b->cost, a->cost))
        return a->cost < b->cost;
    *criterion = BY_VOTE;
    if (clearly_less(a->vote, b->vote) || clearly_less(b->vote, a->vote))
        return a->vote > b->vote;
    *criterion = BY_ARRIVAL;
    if (a->arrives != b->arrives)
        return a->arrives;
    *criterion = BY_NAME;
    return strcmp(a->name, b->name) < 0;
}

const struct option *options_winner(const GArray *options)
{
    const struct option *best = NULL;
    FOR_EACH_OPTION (option, options)
        if (!best || option_beats(option, best, NULL))
            best = option;
    return best && !best->exclusion ? best : NULL;
}
