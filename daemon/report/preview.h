/* Answers PreviewInhibition. */
#pragma once

#include "daemon/plan/workspace.h"

/* `closed` is the workspace's memory with the inhibition in force for everyone. */
bool preview_inhibition(const struct workspace *workspace, const struct memory *closed,
                        const Enad__V1__PreviewInhibitionRequest *request,
                        Enad__V1__PreviewInhibitionResponse *response);
