/* A first look at a log, to settle what no single row can: its shape and its spellings. */
#pragma once

#include "client/import/log.h"

bool survey_log(Log *log, GError **error);
