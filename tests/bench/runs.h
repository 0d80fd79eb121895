/* Reads the workloads that workloads.py writes: 32-bit numbers, run after run. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum {
    MAX_VISITS = 4096
};

struct run {
    uint32_t number;
    uint32_t visits;
    uint32_t timed;
    uint32_t shift;
    uint32_t load;
    uint32_t robot;
    uint32_t nodes[MAX_VISITS];
    uint32_t milliseconds[MAX_VISITS];
};

static inline bool read_run(FILE *file, struct run *run)
{
    if (fread(run, offsetof(struct run, nodes), 1, file) != 1)
        return false;
    size_t timed_steps = run->timed ? run->visits - 1 : 0;
    if (run->visits > MAX_VISITS ||
        fread(run->nodes, sizeof(uint32_t), run->visits, file) != run->visits ||
        fread(run->milliseconds, sizeof(uint32_t), timed_steps, file) != timed_steps)
        g_error("the workload is malformed");
    return true;
}

/* One a second, from the start of 2026. */
static inline int64_t run_start_seconds(const struct run *run)
{
    return 1767225600 + (int64_t)run->number;
}
