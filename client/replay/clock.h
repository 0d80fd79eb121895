/* When the steps of a log's runs happened, as far as the log tells. */
#pragma once

#include "client/import/episode/episode.h"

/* Even an untimed step takes a moment, so that a run ends after each of its trips has begun. */
static inline int64_t step_span_us(const Step *step)
{
    return MAX(step->micros, 1);
}

static inline double step_seconds(const Step *step)
{
    return (double)step->micros / G_USEC_PER_SEC;
}

int64_t run_end_us(const Episode *episode);

/* Sorts the episodes by their start, and gives each a start of its own. Those that start within
 * the import had no date: they follow the others back to back, in the file's order. */
void put_runs_in_order(GPtrArray *episodes, int64_t import_began_us, int64_t import_ended_us);
