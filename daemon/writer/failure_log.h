/* Tells the log that the database fails, and that it works again, without flooding it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct failure_log {
    /* Of the latest failure, until a write succeeds. */
    char *message;
    bool announced;
    uint64_t unlogged;
    int64_t quiet_until;
};

void failure_log_note_failure(struct failure_log *failures, const char *message);
void failure_log_note_success(struct failure_log *failures);
void failure_log_clear(struct failure_log *failures);
