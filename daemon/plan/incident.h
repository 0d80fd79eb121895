/* Puts into words why some actions are much dearer than usual, and finds the runs that say so. */
#pragma once

#include "daemon/plan/rationale.h"

/* It words the worst of the actions, and notes the decisive episodes of all in the decision. */
struct verdict describe_incidents(const struct query *query, struct ids actions,
                                  Enad__V1__Decision *decision);

/* Such as "'hall' to 'lab'", and "70 s". */
char *name_span(const struct query *query, uint32_t action);
char *word_seconds(double seconds, struct pool *pool);
