#include "daemon/plan/trips/queue_list.h"

enum {
    MAX_QUEUES = 16
};

static bool has_move(struct ids moves, uint32_t wanted)
{
    FOR_EACH_ID (move, moves)
        if (move == wanted)
            return true;
    return false;
}

/* The list stays sorted, and loses its shortest once it is full. */
static void insert(Enad__V1__PlanStepResponse *response, Enad__V1__Queue *queue)
{
    size_t place = response->n_queues;
    for (; place > 0 && response->queues[place - 1]->seconds < queue->seconds; place--)
        response->queues[place] = response->queues[place - 1];
    response->queues[place] = queue;
    response->n_queues = MIN(response->n_queues + 1, MAX_QUEUES);
}

static void add_queues(const struct query *query, struct ids moves, struct ids route,
                       Enad__V1__PlanStepResponse *response)
{
    const struct topology *topology = query->memory->topology;
    FOR_EACH_ID (move, moves) {
        uint32_t action = topology->moves[move].action;
        double seconds = delay_from(query->delays, action, DELAY_QUEUE);
        bool on_route = moves.at == route.at;
        if (seconds == 0 || (!on_route && has_move(route, move)))
            continue;
        Enad__V1__Queue *queue = NEW_MESSAGE(query->pool, Queue, queue);
        queue->node = node_name(query->memory, move_origin(topology, move));
        queue->action = action_name(query->memory, action);
        queue->next_node = node_name(query->memory, topology->moves[move].to);
        queue->robots_ahead = robots_in_queue(&query->costs.knowledge, action, seconds);
        queue->seconds = seconds;
        queue->on_route = on_route;
        if (!response->queues)
            response->queues = POOL_ARRAY(query->pool, Enad__V1__Queue *, MAX_QUEUES + 1);
        insert(response, queue);
    }
}

void queue_list_extend(const struct query *query, struct ids route, struct ids passed_over,
                       Enad__V1__PlanStepResponse *response)
{
    if (query->delays.count == 0)
        return;
    add_queues(query, route, route, response);
    add_queues(query, passed_over, route, response);
}
