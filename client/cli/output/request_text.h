#pragma once

#include "client/cli/output/print.h"

/* Says what a past plan-step asked for. */
void print_request(const Enad__V1__Decision *decision);
