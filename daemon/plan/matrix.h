/* The times from many starts to many goals. */
#pragma once

#include "daemon/plan/workspace.h"

/* Not for the event loop. */
bool estimate_matrix(const struct workspace *workspace,
                     const Enad__V1__EstimateMatrixRequest *request,
                     Enad__V1__EstimateMatrixResponse *response);
