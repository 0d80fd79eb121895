/* Progress on standard error: one line that updates on a terminal, occasional lines elsewhere. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    bool on_terminal;
    bool is_showing;
    int64_t next_update;
} Progress;

Progress progress_start(void);
void progress_update(Progress *progress, const char *phase, size_t done, size_t total);

/* Call before printing anything else. */
void progress_hide(Progress *progress);
