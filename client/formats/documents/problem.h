/* A reader keeps its first problem and goes on with harmless values, so it checks only once. */
#pragma once

#include "proto/contract.h"

/* Counted from 1. A column of 0 is not known. */
typedef struct {
    uint32_t line;
    uint32_t column;
} FilePlace;

G_GNUC_PRINTF(3, 4) void fail_at(GError **problem, FilePlace place, const char *format, ...);
