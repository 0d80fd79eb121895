/* Small memories and requests for the daemon's suites. */
#pragma once

#include "daemon/writer/working_copy.h"

/* Adds an untimed episode without tags; its ID is its sequence number. */
void sample_draft(struct working_copy *working, struct draft *draft, struct ids nodes,
                  int64_t start_us);

/* Adds the episode with these space-separated nodes, and publishes the result. */
struct memory *sample_imprint(struct working_copy *working, const char *nodes);

Enad__V1__ImprintRequest *sample_imprint_request(struct pool *pool, const char *key,
                                                 const char *nodes);
Enad__V1__PlanStepRequest *sample_plan_request(struct pool *pool, const char *node,
                                               const char *goals);

/* A path for a database in a new directory, and the removal of both. */
char *sample_database_path(void);
void sample_remove_database(char *path);
