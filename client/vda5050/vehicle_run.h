/* The steps that one VDA 5050 vehicle took in a row, on their way to the daemon. */
#pragma once

#include "client/import/episode/identity.h"

/* No run lasts longer, which bounds the search for stored runs that overlap it. */
#define MAX_RUN_MICROS G_TIME_SPAN_HOUR
/* How much of the silence before a step's report that step is taken to cover. */
#define MAX_SILENCE_MICROS (15 * G_TIME_SPAN_MINUTE)

/* A message's place among those of its vehicle. */
typedef struct {
    int64_t time;
    int64_t header;
} Mark;

static inline bool mark_precedes(Mark one, Mark other)
{
    return one.time != other.time ? one.time < other.time : one.header < other.header;
}

typedef struct {
    Step step;
    /* The message that reported its end, and the first that could have, had none been lost. */
    Mark earliest;
    Mark reported;
} ReportedStep;

static inline int64_t reported_start(const ReportedStep *step)
{
    return step->reported.time - MAX(step->step.micros, 0);
}

typedef struct {
    /* What the keys of this vehicle's episodes start with. */
    char owner[MAX_NAME_BYTES + 1];
    char *serial;
    char **tags;
    GArray *steps;
    GStringChunk *names;
} VehicleRun;

/* Copies its arguments. */
VehicleRun *vehicle_run_new(const char *owner, const char *serial, char **tags);
void vehicle_run_free(VehicleRun *run);

/* Copies the step's names. */
void vehicle_run_add(VehicleRun *run, ReportedStep step);

static inline const ReportedStep *vehicle_run_step(const VehicleRun *run, size_t index)
{
    return &g_array_index(run->steps, ReportedStep, index);
}

/* The episode of the steps from `first` to before `end`. Its key names the messages it covers. */
OwnedEpisode *vehicle_run_episode(const VehicleRun *run, size_t first, size_t end);

/* Reads such a key. Returns its owner, to be freed, or NULL for a key of another kind. */
char *parse_vehicle_key(const char *key, Mark *first, Mark *last);
