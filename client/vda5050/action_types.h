/* What a VDA 5050 action means for a step's time. A state gives an action's type at most: not where
 * it was ordered, nor whether it bars driving. */
#pragma once

#include "client/vda5050/vda_state.h"

typedef struct {
    GRegex *handling;
    GRegex *holds;
    /* Further types that are holds. May be NULL. */
    char **named_holds;
} ActionTypes;

void action_types_init(ActionTypes *types, char **named_holds);
void action_types_clear(ActionTypes *types);

/* Whether it picks, drops, docks, or stands and charges. The first three may include driving. */
bool is_handling(const ActionTypes *types, const VdaState *state);

/* Whether an action that may have kept the vehicle standing has ended since `previous`. */
bool has_ended_a_task(const ActionTypes *types, const VdaState *previous, const VdaState *state);
