/* Times a VDA 5050 vehicle's step: its driving and what holds it up, without its work and idling.
 */
#pragma once

#include "client/vda5050/action_types.h"

/* All zeroes is a step that cannot be timed. Durations are in microseconds. */
typedef struct {
    /* The vehicle was at the step's first node when the clock started, and here. */
    bool is_running;
    Spot start;
    /* What counts so far: driving, the stops that are over, and the present stop. */
    int64_t driven;
    int64_t held;
    int64_t stop;
    /* Stops that an action of unknown purpose explained, in this step and the one before. */
    int64_t in_tasks;
    int64_t in_earlier_tasks;
    /* It has not set off since it got something to do. */
    bool is_starting;
    bool has_stood_handling;
    /* Something distorts the time so far. That is over if the vehicle proves to be at the node. */
    bool is_in_doubt;
    bool has_lost_position;
} StepClock;

/* In each of these, `previous` is the vehicle's message before `state`. */

/* The vehicle begins an order at a node. `previous` may be NULL. */
void step_clock_begin_order(StepClock *clock, const VdaState *previous, const VdaState *state);

/* The vehicle has reached a node in the course of an order. */
void step_clock_arrive(StepClock *clock, const VdaState *previous, const VdaState *state);

/* Accounts for the time between two messages of one order. */
void step_clock_run(StepClock *clock, const ActionTypes *types, const VdaState *previous,
                    const VdaState *state);

/* After step_clock_run: the duration of a step that ends with this message, or UNTIMED. */
int64_t step_clock_read(const StepClock *clock, const VdaState *previous, const VdaState *state);
