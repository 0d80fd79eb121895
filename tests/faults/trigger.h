/* Counts operations down to a fault. The test sets it through the file named by ENAD_FAULTS. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* switchboard.py has the same numbers. */
enum operation {
    OPERATION_WRITE = 1,
    OPERATION_SYNC = 2,
    OPERATION_READ = 4,
    OPERATION_ALLOCATION = 8,
    OPERATION_GROW_SHM = 16,
};

enum fault {
    FAULT_NONE,
    FAULT_ERROR,
    FAULT_DISK_FULL,
    FAULT_POWER_CUT,
    FAULT_SLOW,
    /* Until it is disarmed. */
    FAULT_HANG,
};

struct switchboard {
    /* The set of those that count. */
    _Atomic int64_t operations;
    /* How many still succeed. */
    _Atomic int64_t countdown;
    _Atomic int64_t fault;
    /* All later ones fail too. */
    _Atomic int64_t lasting;
    _Atomic int64_t seed;
    /* The disk only claims to sync, which a test of power cuts must notice. */
    _Atomic int64_t sync_lies;
    _Atomic int64_t faults_made;
};

extern struct switchboard *switchboard;

void trigger_connect(void);
enum fault trigger_count(enum operation operation);
