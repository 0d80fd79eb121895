#include "daemon/plan/extra_seconds.h"

#include "proto/contract.h"

enum {
    /* One name can stand for a large station. */
    MAX_NAMED_MOVES = 1000000
};

/* An action that can end elsewhere too is delayed by its share. */
static void delay_moves(const struct query *query, struct ids moves, double seconds, GArray *delays)
{
    FOR_EACH_ID (move, moves) {
        struct delay delay = {query->memory->topology->moves[move].action, DELAY_STATED,
                              seconds *
                                  move_chance(query->costs.prices, query->memory->topology, move)};
        g_array_append_val(delays, delay);
    }
}

static void delay_edge(const struct query *query, const Enad__V1__ExtraSeconds *extra,
                       GArray *delays, Enad__V1__PlanStepResponse *response)
{
    g_autoptr(GArray) moves = find_moves(query, extra->node, extra->to_node, extra->action);
    delay_moves(query, ids_of(moves), extra->seconds, delays);
    if (moves->len)
        return;
    Enad__V1__Action *unknown = NEW_MESSAGE(query->pool, Action, action);
    unknown->node = extra->node;
    unknown->name = *extra->action ? extra->action : extra->to_node;
    response->unknown_actions[response->n_unknown_actions++] = unknown;
}

bool extra_seconds_resolve(struct query *query, Enad__V1__PlanStepResponse *response)
{
    if (query->request->n_extra_seconds == 0)
        return true;
    g_autoptr(GArray) delays = g_array_new(false, false, sizeof(struct delay));
    for (size_t i = 0; i < query->request->n_extra_seconds; i++) {
        const Enad__V1__ExtraSeconds *extra = query->request->extra_seconds[i];
        if (*extra->to_node || *extra->action)
            delay_edge(query, extra, delays, response);
        else
            FOR_EACH_ID (node, find_place(query, extra->node, response).nodes)
                delay_moves(query, moves_into(query->memory->topology, node), extra->seconds,
                            delays);
        if (delays->len > MAX_NAMED_MOVES)
            return FAIL(query->workspace->error, INVALID_ARGUMENT,
                        "extra_seconds stands for more than %d edges", MAX_NAMED_MOVES);
    }
    delays_add(&query->delays, (const struct delay *)delays->data, delays->len, query->pool);
    return true;
}
