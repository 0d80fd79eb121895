#include "client/vda5050/step_clock.h"

#include "client/vda5050/vehicle_run.h"

#define AT_ONCE_MICROS (2 * G_TIME_SPAN_SECOND)

/* A vehicle reports each event at once. So an event's time is known unless a message was lost. */
static bool is_prompt(const VdaState *previous, const VdaState *state)
{
    return previous && (state->header == previous->header + 1 ||
                        state->time - previous->time <= AT_ONCE_MICROS);
}

void step_clock_arrive(StepClock *clock, const VdaState *previous, const VdaState *state)
{
    bool passes_through = state->is_driving && !state->is_paused && is_prompt(previous, state);
    *clock = (StepClock){
        .departure = passes_through ? state->time : 0,
        .arrival = state->time,
        .stands_at_node = !state->is_driving,
    };
}

static bool may_drive_on(const VdaState *state)
{
    return state->nodes->len && g_array_index(state->nodes, OrderPart, 0).is_released;
}

/* Work or a wait at a node is no part of the next edge. A stop on the edge is. */
void step_clock_wait(StepClock *clock, const VdaState *previous, const VdaState *state)
{
    if (state->is_driving && clock->stands_at_node)
        *clock = (StepClock){.departure = is_prompt(previous, state) ? state->time : 0};
    else if (!state->is_driving && (state->time - clock->arrival <= AT_ONCE_MICROS ||
                                    (previous->nodes->len && !may_drive_on(previous))))
        *clock = (StepClock){.stands_at_node = true};
    if (state->is_paused)
        clock->departure = 0;
}

int64_t step_clock_read(const StepClock *clock, const VdaState *previous, const VdaState *state)
{
    int64_t micros = state->time - clock->departure;
    return clock->departure && is_prompt(previous, state) && micros <= MAX_RUN_MICROS ? micros
                                                                                      : UNTIMED;
}
