/* Times a VDA 5050 vehicle's step, from when it leaves a node to when it reports the next. */
#pragma once

#include "client/vda5050/vda_state.h"

typedef struct {
    /* 0 if the step under way cannot be timed. */
    int64_t departure;
    int64_t arrival;
    bool stands_at_node;
} StepClock;

/* In each of these, `previous` is the vehicle's message before `state`, or NULL. */

/* The vehicle has reached a node, or begins an order at one. */
void step_clock_arrive(StepClock *clock, const VdaState *previous, const VdaState *state);

/* The vehicle reports the same last node as before. */
void step_clock_wait(StepClock *clock, const VdaState *previous, const VdaState *state);

/* The duration of the step that ends with this message, or UNTIMED. */
int64_t step_clock_read(const StepClock *clock, const VdaState *previous, const VdaState *state);
