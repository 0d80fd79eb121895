#include "client/vda5050/step_clock.h"

#include "client/vda5050/vehicle_run.h"

/* A vehicle reports a node on coming near it, and may need this long and far to stop there. */
#define BRAKING_MICROS (4 * G_TIME_SPAN_SECOND)
#define BRAKING_METRES 2.0

void step_clock_begin_order(StepClock *clock, const VdaState *previous, const VdaState *state)
{
    *clock = (StepClock){
        .is_running = !state->is_driving || vda_state_is_prompt(previous, state),
        .start = state->position,
        .is_starting = true,
    };
}

void step_clock_arrive(StepClock *clock, const VdaState *previous, const VdaState *state)
{
    bool is_prompt = vda_state_is_prompt(previous, state);
    bool has_changed_floor = spots_on_two_maps(clock->start, state->position);
    *clock = (StepClock){
        .is_running = is_prompt || !vda_state_may_drive_on(state),
        .start = state->position,
        .in_earlier_tasks = has_changed_floor ? 0 : clock->in_tasks,
        .is_in_doubt = !is_prompt,
    };
}

/* The vehicle is still at the node, so the step has yet to begin. */
static void restart(StepClock *clock)
{
    clock->driven = clock->held = clock->stop = 0;
    clock->is_in_doubt = clock->has_lost_position = false;
}

/* Driving up to work at the node is no part of the edge. Driving up to work on the edge is. */
static void end_work(StepClock *clock, const VdaState *state, bool has_stood)
{
    double metres = spot_distance(clock->start, state->position);
    clock->stop = 0;
    if (metres > BRAKING_METRES)
        return;
    /* A position that stays the same to the last digit is not being measured. */
    if (metres > 0 || (has_stood && clock->driven < BRAKING_MICROS))
        restart(clock);
    else
        clock->is_in_doubt = true;
}

static void drive(StepClock *clock, const VdaState *previous, int64_t micros)
{
    bool was_start_up = clock->driven == 0 && clock->stop <= AT_ONCE_MICROS;
    clock->held += was_start_up ? 0 : clock->stop;
    clock->stop = 0;
    clock->driven += micros;
    clock->is_starting = false;
    clock->is_in_doubt |= previous->is_speed_manual || previous->is_halted;
}

/* An action that bars driving ends before the vehicle drives on. One that outlasts the stop, such
 * as a warning light, did not cause it. */
static void stand(StepClock *clock, const ActionTypes *types, const VdaState *previous,
                  const VdaState *state)
{
    if (previous->is_halted)
        clock->is_in_doubt |= clock->driven > 0;
    else if (is_handling(types, previous))
        clock->has_stood_handling = true;
    else if (!clock->is_starting)
        clock->stop += state->time - previous->time;

    bool has_changed_load =
        previous->loads != state->loads && MIN(previous->loads, state->loads) >= 0;
    bool may_be_unlisted_work = !previous->lists_actions && vda_state_may_drive_on(previous) &&
                                clock->driven <= AT_ONCE_MICROS &&
                                clock->stop == state->time - previous->time;
    if (has_changed_load || may_be_unlisted_work) {
        end_work(clock, state, true);
    } else if (has_ended_a_task(types, previous, state)) {
        clock->in_tasks += clock->stop;
        end_work(clock, state, true);
    }
}

/* Whether messages that were lost between these two may have told of a start, a stop or work. */
static bool may_hide_events(const VdaState *previous, const VdaState *state)
{
    return !vda_state_is_prompt(previous, state) &&
           (state->header < previous->header || previous->is_driving != state->is_driving ||
            previous->is_halted != state->is_halted || previous->loads != state->loads ||
            previous->is_charging != state->is_charging ||
            previous->ended_actions != state->ended_actions ||
            g_hash_table_size(previous->running_actions) !=
                g_hash_table_size(state->running_actions) ||
            (previous->nodes->len == 0) != (state->nodes->len == 0));
}

void step_clock_run(StepClock *clock, const ActionTypes *types, const VdaState *previous,
                    const VdaState *state)
{
    if (previous->is_driving)
        drive(clock, previous, state->time - previous->time);
    else
        stand(clock, types, previous, state);
    bool stays = previous->last_node.sequence == state->last_node.sequence;
    if (is_handling(types, previous) && !is_handling(types, state) &&
        (stays || !previous->is_driving)) {
        end_work(clock, state, clock->has_stood_handling);
        clock->has_stood_handling = false;
    }
    /* With not even a horizon it is idle, and not held up. */
    if (previous->nodes->len == 0 && (!previous->is_driving || clock->driven >= BRAKING_MICROS))
        clock->is_starting = true;
    if (clock->is_starting)
        restart(clock);
    bool is_cancelled = stays && vda_state_may_drive_on(previous) && state->nodes->len == 0;
    clock->is_running &= !is_cancelled || (clock->driven == 0 && !clock->is_in_doubt);
    clock->is_in_doubt |= may_hide_events(previous, state);
    clock->has_lost_position |= clock->start.is_known && !state->position.is_known;
}

int64_t step_clock_read(const StepClock *clock, const VdaState *previous, const VdaState *state)
{
    /* A lift shows only in the change of floor. What the vehicle waited for in the cabin and in
     * front of it was then the lift, and it may well have lost its position during the ride. */
    bool has_ridden = spots_on_two_maps(clock->start, state->position);
    int64_t micros = clock->driven + clock->held + clock->stop +
                     (has_ridden ? clock->in_tasks + clock->in_earlier_tasks : 0);
    bool is_sure = clock->is_running && !clock->is_in_doubt &&
                   (has_ridden || !clock->has_lost_position) &&
                   vda_state_is_prompt(previous, state);
    bool has_travelled = clock->driven > 0 || micros > AT_ONCE_MICROS;
    return is_sure && has_travelled && micros <= MAX_RUN_MICROS ? micros : UNTIMED;
}
