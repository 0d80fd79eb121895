/* The actions that a robot takes just before and after a move, on which the move's time depends. A
 * robot that turns back has come to a stop. */
#pragma once

#include "daemon/cost/learning/passage.h"
#include "daemon/site/topology.h"

/* `earlier` and `later` are moves, or 0 at the ends of a trip. */
static inline struct turn turn_of(const struct topology *topology, uint32_t earlier, uint32_t move,
                                  uint32_t later)
{
    const struct move *moves = topology->moves;
    bool has_turned_back = move_origin(topology, earlier) == moves[move].to;
    bool turns_back = moves[later].to == move_origin(topology, move);
    return (struct turn){has_turned_back ? STANDSTILL : moves[earlier].action,
                         turns_back ? STANDSTILL : moves[later].action};
}
