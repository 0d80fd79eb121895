#include "storage/sharing/lease_table.h"

#define SELECT_LEASES                                                                              \
    "SELECT inhibition, grantor, stamp, origin, position, ttl_us, granted_here FROM leases "

Rows *lease_table_live_rows(struct sql *sql)
{
    return SQL_QUERY(sql, SELECT_LEASES "WHERE ttl_us IS NOT NULL");
}

Rows *lease_table_rows_in_span(struct sql *sql, struct span span)
{
    return SQL_QUERY(sql, SELECT_LEASES "WHERE origin = ? AND position BETWEEN ? AND ?",
                     SQL_INT(span.origin), SQL_INT(span.first), SQL_INT(span.last));
}

bool lease_table_next(struct sql *sql, Rows *rows, struct lease *lease)
{
    if (!sql_next(sql, rows))
        return false;
    *lease = (struct lease){
        .inhibition_id = sql_unsigned(rows, 0),
        .grantor = sql_unsigned(rows, 1),
        .rank = {sql_unsigned(rows, 2), change_in_row(rows, 3)},
        .lives = sqlite3_column_type(rows, 5) != SQLITE_NULL,
        .ttl_us = sqlite3_column_int64(rows, 5),
        .granted_here = sqlite3_column_int(rows, 6),
    };
    return true;
}

bool lease_table_find(struct sql *sql, uint64_t inhibition_id, uint64_t grantor,
                      struct lease *lease)
{
    g_autoptr(Rows) rows = SQL_QUERY(sql, SELECT_LEASES "WHERE inhibition = ? AND grantor = ?",
                                     SQL_INT(inhibition_id), SQL_INT(grantor));
    return lease_table_next(sql, rows, lease);
}

void lease_table_write(struct sql *sql, const struct lease *lease)
{
    SQL_RUN(sql, "INSERT OR REPLACE INTO leases VALUES (?, ?, ?, ?, ?, ?, ?)",
            SQL_INT(lease->inhibition_id), SQL_INT(lease->grantor), SQL_INT(lease->rank.stamp),
            SQL_INT(lease->rank.change.origin), SQL_INT(lease->rank.change.position),
            lease->lives ? SQL_INT(lease->ttl_us) : SQL_NULL, SQL_INT(lease->granted_here));
}
