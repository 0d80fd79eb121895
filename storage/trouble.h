/* Tells the log that the database fails, and that it works again, without flooding it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct trouble {
    /* Of the latest failure, until a write succeeds. */
    char *message;
    bool announced;
    uint64_t unlogged;
    int64_t quiet_until;
};

void trouble_note_failure(struct trouble *trouble, const char *message);
void trouble_note_success(struct trouble *trouble);
void trouble_clear(struct trouble *trouble);
