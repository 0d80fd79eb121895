/* The plain framing: a 4-byte length and a Request or Response. A connection is one session. */
#pragma once

#include "daemon/net/framing.h"

extern const struct framing PLAIN_FRAMING;

/* Sends the error, which it takes over, and winds down. */
void plain_turn_away(void *state, GError *error);
