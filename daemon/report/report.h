/* Answers GetReport. */
#pragma once

#include "daemon/plan/workspace.h"

enum {
    DEFAULT_REPORT_ROWS = 10,
    DEFAULT_REPORT_EPISODES = 3,
};

bool write_report(const struct workspace *workspace, const Enad__V1__GetReportRequest *request,
                  Enad__V1__GetReportResponse *response);
