/* The spherical PCA of Q. */
#pragma once

#include "daemon/planner/query.h"

/* Slow, and not reentrant, since ARPACK is not. Sets the workspace's error if it fails. */
void cognitive_map(const struct workspace *workspace,
                   const Enad__V1__GetCognitiveMapRequest *request,
                   Enad__V1__GetCognitiveMapResponse *response);
