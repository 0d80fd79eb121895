/* Each grantor's hold on each inhibition, live or ended. */
#pragma once

#include "storage/sharing/change.h"

struct lease {
    uint64_t inhibition_id;
    uint64_t grantor;
    struct rank rank;
    bool lives;
    /* 0 if it does not expire. */
    int64_t ttl_us;
    /* By the clock that counts from boot. It is not stored. */
    int64_t deadline_us;
    bool granted_here;
};

Rows *lease_table_live_rows(struct sql *sql);
Rows *lease_table_rows_in_span(struct sql *sql, struct span span);
bool lease_table_next(struct sql *sql, Rows *rows, struct lease *lease);

bool lease_table_find(struct sql *sql, uint64_t inhibition_id, uint64_t grantor,
                      struct lease *lease);
void lease_table_write(struct sql *sql, const struct lease *lease);
