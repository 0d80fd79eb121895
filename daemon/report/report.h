/* Answers GetReport. */
#pragma once

#include "daemon/plan/workspace.h"

enum {
    DEFAULT_REPORT_ROWS = 10,
    MAX_REPORT_ROWS = 100,
    DEFAULT_REPORT_EPISODES = 3,
    MAX_REPORT_EPISODES = 1000,
};

bool write_report(const struct workspace *workspace, const Enad__V1__GetReportRequest *request,
                  Enad__V1__GetReportResponse *response);
