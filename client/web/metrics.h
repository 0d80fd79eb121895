/* The daemon's counters in Prometheus's text format. */
#pragma once

#include "client/common/calls.h"
#include "client/web/reply.h"

/* Succeeds even if the daemon is away, with enad_up at 0. */
Reply metrics_scrape(EnadClient *client);
