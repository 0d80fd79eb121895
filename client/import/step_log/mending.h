/* Puts right an episode whose last step came from a half-written line, from a later window of a
 * dated log. That may lack the episode's other steps, so they are kept. */
#pragma once

#include "client/import/step_log/dated_runs.h"

/* The run with the last step that the log has for it, or NULL if the log shows no cut in it. */
OwnedEpisode *mend_last_step(const Timeline *timeline, const DatedRun *run);
