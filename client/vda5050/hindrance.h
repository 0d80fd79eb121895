/* Why a stream of VDA 5050 states yields no steps. */
#pragma once

#include "client/vda5050/vda_state.h"

/* Starts as all zeroes. */
typedef struct {
    /* The most telling one so far, or NULL before any message. */
    char *cause;
    int rank;
    size_t node_changes;
} Hindrance;

/* `previous` is the vehicle's message before `state`, or NULL. */
void hindrance_observe(Hindrance *hindrance, const VdaState *previous, const VdaState *state);
void hindrance_clear(Hindrance *hindrance);
