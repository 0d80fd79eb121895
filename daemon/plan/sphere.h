/* Answers a request for the cognitive map. */
#pragma once

#include "daemon/plan/workspace.h"

/* Slow, and not reentrant. Sets the workspace's error if it fails. */
bool draw_sphere(const struct workspace *workspace, const Enad__V1__GetCognitiveMapRequest *request,
                 Enad__V1__GetCognitiveMapResponse *response);
