/* The site report and the preview of a closure, in words and tables. */
#pragma once

#include "client/cli/output/print.h"

void print_site_report(EnadClient *client, const Enad__V1__GetReportRequest *request,
                       const Enad__V1__GetReportResponse *report);

/* `closed` is a phrase for the place. */
void print_preview(const char *closed, const Enad__V1__PreviewInhibitionResponse *preview);
