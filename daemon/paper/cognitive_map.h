/* The spherical PCA of Q. */
#pragma once

#include <stdatomic.h>

#include "daemon/evidence/marks.h"
#include "daemon/memory/selection.h"

/* Over the active episodes that pass nothing blocked. It is slow, and gives up once `cancelled`
 * becomes true. It is not reentrant, since ARPACK is not. */
bool cognitive_map(const struct selection *selection, const struct marks *marks,
                   const atomic_bool *cancelled, struct pool *pool,
                   Enad__V1__GetCognitiveMapResponse *response, GError **error);
