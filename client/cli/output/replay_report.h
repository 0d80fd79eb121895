/* The outcome of a replay, for a person or a script. */
#pragma once

#include "client/replay/replay.h"

void print_replay(const Replay *replay, const ReplayOptions *options);
void print_replay_as_json(const Replay *replay);
