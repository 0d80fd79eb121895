/* Moves a log's episodes into and out of private daemons. */
#pragma once

#include "client/replay/private_daemon.h"
#include "client/replay/replay.h"

/* Starts a daemon that has the map and the earlier episodes, and has never seen the later ones. */
bool start_learner(PrivateDaemon *daemon, const Replay *replay, const Log *log,
                   const ReplayOptions *options, GError **error);
