/* When two episodes say the same, however they spell it. */
#pragma once

#include "daemon/base/pool.h"

/* One per step, and -1 if it is untimed. NULL if no step is timed. */
int64_t *comparison_microseconds(const Enad__V1__Episode *episode, struct pool *pool);

/* The first field in which a repeat differs in meaning, or NULL. */
const char *comparison_find_difference(const Enad__V1__Episode *first,
                                       const Enad__V1__Episode *repeat, struct pool *pool);
bool comparison_same_annotation(const Enad__V1__Episode *a, const Enad__V1__Episode *b);

/* Of the key, or else the ID, and of the steps and their times. Never 0. Gateways must agree on it,
 * so it is part of the format. */
uint64_t comparison_digest(const Enad__V1__Episode *episode, uint64_t id);

/* Both are stored, and shared. The first is of the key, without the length that an import notes
 * there, or else of the ID. The second is of the first so many steps and their times. */
uint64_t comparison_identity(const char *key, uint64_t id);
uint64_t comparison_digest_beginning(const Enad__V1__Episode *episode, size_t steps);

/* The `digests` of ForgottenSteps. */
ProtobufCBinaryData comparison_digest_steps(const Enad__V1__Episode *episode, struct pool *pool);
