#include "storage/sharing/imprint_tables.h"

#include "storage/blobs.h"

#define IN_SPAN " WHERE origin = ?1 AND position BETWEEN ?2 AND ?3 "

void imprint_table_insert(struct sql *sql, struct change change, uint64_t sequence, uint64_t digest)
{
    SQL_RUN(sql, "INSERT OR REPLACE INTO claims VALUES (?, ?, ?, ?)", SQL_INT(change.origin),
            SQL_INT(change.position), SQL_INT(sequence), SQL_INT(digest));
}

uint64_t imprint_table_digest(struct sql *sql, uint64_t sequence)
{
    return (uint64_t)SQL_RUN(sql, "SELECT digest FROM claims WHERE sequence = ? LIMIT 1",
                             SQL_INT(sequence));
}

void imprint_table_search(struct sql *sql, GHashTable *digests, GArray *sequences)
{
    g_autoptr(Rows) rows = SQL_QUERY(sql, "SELECT digest, sequence FROM claims");
    while (g_hash_table_size(digests) && sql_next(sql, rows))
        if (g_hash_table_remove(digests, GSIZE_TO_POINTER(sql_unsigned(rows, 0))))
            g_array_append_vals(sequences, &(uint64_t){sql_unsigned(rows, 1)}, 1);
}

void imprint_table_move(struct sql *sql, uint64_t from, uint64_t to)
{
    SQL_RUN(sql, "UPDATE claims SET sequence = ? WHERE sequence = ?", SQL_INT(to), SQL_INT(from));
    SQL_RUN(sql, "UPDATE OR REPLACE former_ids SET sequence = ? WHERE sequence = ?", SQL_INT(to),
            SQL_INT(from));
}

static GArray *collect_changes(struct sql *sql, Rows *rows)
{
    GArray *changes = g_array_new(false, false, sizeof(struct change));
    while (sql_next(sql, rows))
        g_array_append_vals(changes, (struct change[]){change_in_row(rows, 0)}, 1);
    sqlite3_reset(rows);
    return changes;
}

GArray *imprint_table_delete(struct sql *sql, uint64_t sequence)
{
    SQL_RUN(sql, "DELETE FROM former_ids WHERE sequence = ?", SQL_INT(sequence));
    return collect_changes(
        sql, SQL_QUERY(sql, "DELETE FROM claims WHERE sequence = ? RETURNING origin, position",
                       SQL_INT(sequence)));
}

void imprint_table_check(struct sql *sql)
{
    if (SQL_RUN(sql, "SELECT episodes != (SELECT count(DISTINCT sequence) FROM claims) OR EXISTS "
                     "(SELECT * FROM claims WHERE sequence NOT IN (SELECT sequence FROM episodes)) "
                     "FROM site WHERE name IS NOT NULL"))
        sql_damaged(sql, "the episodes are not those that are shared");
}

void former_id_table_insert(struct sql *sql, uint64_t sequence, uint64_t id)
{
    SQL_RUN(sql,
            "INSERT OR IGNORE INTO former_ids SELECT ?1, sequence FROM episodes "
            "WHERE sequence = ?2 AND id != ?1",
            SQL_INT(id), SQL_INT(sequence));
}

void former_id_table_list(struct sql *sql, uint64_t sequence, uint32_t most, GArray *ids)
{
    sql_collect(sql,
                SQL_QUERY(sql, "SELECT id FROM former_ids WHERE sequence = ? LIMIT ?",
                          SQL_INT(sequence), SQL_INT(most)),
                ids);
}

void waiting_table_insert(struct sql *sql, uint64_t origin, const SharedImprint *imprint)
{
    g_auto(Blob) blob = blob_encode(&imprint->base);
    SQL_RUN(sql, "INSERT OR REPLACE INTO waiting_claims VALUES (?, ?, ?, ?, ?)", SQL_INT(origin),
            SQL_INT(imprint->position), SQL_INT(imprint->digest), SQL_CHECKED(blob));
}

SharedImprint *waiting_table_take_next(struct sql *sql, struct change *change,
                                       ProtobufCAllocator *allocator)
{
    g_autoptr(Rows) rows =
        SQL_QUERY(sql,
                  "SELECT origin, position, claim, checksum FROM waiting_claims "
                  "WHERE (origin, position) > (?, ?) ORDER BY origin, position LIMIT 1",
                  SQL_INT(change->origin), SQL_INT(change->position));
    if (!sql_next(sql, rows))
        return NULL;
    *change = change_in_row(rows, 0);
    SharedImprint *imprint =
        blob_decode(sql, rows, 2, &enad__sharing__shared_imprint__descriptor, allocator);
    sqlite3_reset(rows);
    SQL_RUN(sql, "DELETE FROM waiting_claims WHERE origin = ? AND position = ?",
            SQL_INT(change->origin), SQL_INT(change->position));
    return imprint;
}

GArray *waiting_table_delete(struct sql *sql, uint64_t digest)
{
    return collect_changes(
        sql,
        SQL_QUERY(sql, "DELETE FROM waiting_claims WHERE digest = ? RETURNING origin, position",
                  SQL_INT(digest)));
}

uint64_t waiting_table_any_digest(struct sql *sql)
{
    return (uint64_t)SQL_RUN(sql, "SELECT digest FROM waiting_claims LIMIT 1");
}

uint64_t waiting_table_count_episodes(struct sql *sql)
{
    return (uint64_t)SQL_RUN(sql, "SELECT count(DISTINCT digest) FROM waiting_claims");
}

Rows *change_table_rows(struct sql *sql, struct span span)
{
    return SQL_QUERY(sql,
                     "SELECT position, sequence, digest, NULL, NULL FROM claims" IN_SPAN
                     "UNION ALL SELECT position, 0, 0, claim, checksum FROM waiting_claims" IN_SPAN
                     "UNION ALL SELECT position, 0, 1, mark, checksum FROM marks" IN_SPAN
                     "ORDER BY position LIMIT ?3 - ?2 + 1",
                     SQL_INT(span.origin), SQL_INT(span.first), SQL_INT(span.last));
}

bool change_table_next(struct sql *sql, Rows *rows, ProtobufCAllocator *allocator,
                       struct change_record *record)
{
    if (!sql_next(sql, rows))
        return false;
    *record = (struct change_record){.position = sql_unsigned(rows, 0),
                                     .sequence = sql_unsigned(rows, 1)};
    if (record->sequence)
        record->digest = sql_unsigned(rows, 2);
    else if (sql_unsigned(rows, 2))
        record->mark = blob_decode(sql, rows, 3, &enad__sharing__mark__descriptor, allocator);
    else
        record->waiting =
            blob_decode(sql, rows, 3, &enad__sharing__shared_imprint__descriptor, allocator);
    return !sql->failure;
}
