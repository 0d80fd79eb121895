#include "storage/episode_tables.h"

#include "storage/blobs.h"

#define FIELDS                                                                                     \
    "sequence, id, start_time_us, annotation, key, author, nodes, actions, microseconds, robot, "  \
    "believed_start_us"

Rows *episode_table_rows(struct sql *sql, uint64_t first, uint64_t last)
{
    return SQL_QUERY(sql,
                     "SELECT " FIELDS " FROM episodes WHERE sequence BETWEEN ? AND ? ORDER BY 1",
                     SQL_INT(first), SQL_INT(last));
}

bool episode_table_next(struct sql *sql, Rows *rows, ProtobufCAllocator *allocator,
                        struct episode_record *record)
{
    if (!sql_next(sql, rows))
        return false;
    *record = (struct episode_record){sql_unsigned(rows, 0),
                                      sql_unsigned(rows, 1),
                                      sqlite3_column_int64(rows, 2),
                                      sql_id(rows, 3),
                                      sql_text(rows, 4),
                                      .author = sql_text(rows, 5),
                                      .robot = sql_text(rows, 9),
                                      .believed_us = sqlite3_column_int64(rows, 10)};
    if (!number_list_parse_ids(sql_text(rows, 6), allocator, &record->nodes) ||
        !number_list_parse_ids(sql_text(rows, 7), allocator, &record->action_names) ||
        !number_list_parse(sql_text(rows, 8), allocator, &record->microseconds))
        sql_damaged(sql, "an episode is malformed");
    return !sql->failure;
}

void episode_table_insert(struct sql *sql, const struct episode_record *record)
{
    SQL_RUN(sql, "INSERT INTO episodes (" FIELDS ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            SQL_INT(record->sequence), SQL_INT(record->id), SQL_INT(record->start_us),
            SQL_NONZERO(record->annotation), SQL_TEXT(record->key), SQL_TEXT(record->author),
            SQL_IDS(record->nodes), SQL_IDS(record->action_names),
            SQL_NUMBERS(record->microseconds), SQL_TEXT(record->robot),
            SQL_NONZERO(record->believed_us));
}

void episode_table_delete(struct sql *sql, uint64_t first, uint64_t last)
{
    SQL_RUN(sql, "DELETE FROM episodes WHERE sequence BETWEEN ? AND ?", SQL_INT(first),
            SQL_INT(last));
    SQL_RUN(sql, "DELETE FROM revisions WHERE sequence BETWEEN ? AND ?", SQL_INT(first),
            SQL_INT(last));
    SQL_RUN(sql, "DELETE FROM unfinished_lines WHERE sequence BETWEEN ? AND ?", SQL_INT(first),
            SQL_INT(last));
    SQL_RUN(sql, "DELETE FROM trajectories WHERE sequence BETWEEN ? AND ?", SQL_INT(first),
            SQL_INT(last));
}

uint64_t episode_table_find_id(struct sql *sql, uint64_t id)
{
    return (uint64_t)SQL_RUN(sql, "SELECT sequence FROM episodes WHERE id = ?", SQL_INT(id));
}

uint64_t episode_table_id(struct sql *sql, uint64_t sequence)
{
    return (uint64_t)SQL_RUN(sql, "SELECT id FROM episodes WHERE sequence = ?", SQL_INT(sequence));
}

uint32_t episode_table_annotation(struct sql *sql, uint64_t sequence)
{
    return (uint32_t)SQL_RUN(sql, "SELECT annotation FROM episodes WHERE sequence = ?",
                             SQL_INT(sequence));
}

bool episode_table_has_author(struct sql *sql, uint64_t sequence, const char *author)
{
    return SQL_RUN(sql, "SELECT 1 FROM episodes WHERE sequence = ? AND author = ?",
                   SQL_INT(sequence), SQL_TEXT(author));
}

bool episode_table_has_key(struct sql *sql, uint64_t sequence, const char *key)
{
    return SQL_RUN(sql, "SELECT key = ? FROM episodes WHERE sequence = ?", SQL_TEXT(key),
                   SQL_INT(sequence));
}

void episode_table_with_id(struct sql *sql, uint64_t id, GArray *sequences)
{
    if (id)
        sql_collect(sql,
                    SQL_QUERY(sql,
                              "SELECT sequence FROM episodes WHERE id = ?1 "
                              "UNION ALL SELECT sequence FROM former_ids WHERE id = ?1",
                              SQL_INT(id)),
                    sequences);
}

void episode_table_check(struct sql *sql)
{
    if (SQL_RUN(sql, "SELECT episodes != (SELECT count(*) FROM episodes) OR "
                     "imprints < (SELECT max(sequence) FROM episodes) FROM site"))
        sql_damaged(sql, "the episodes are not those that the site table counts");
    if (SQL_RUN(sql, "SELECT 1 FROM (SELECT sequence, after, max(version) FROM revisions "
                     "GROUP BY sequence) LEFT JOIN episodes USING (sequence) "
                     "WHERE id IS NULL OR annotation IS NOT after LIMIT 1"))
        sql_damaged(sql, "an episode's tags are not those of its last revision");
    if (SQL_RUN(sql,
                "SELECT 1 FROM trajectories LEFT JOIN episodes USING (sequence) WHERE id IS NULL"))
        sql_damaged(sql, "a trajectory lacks its episode");
}

Rows *revision_table_rows(struct sql *sql)
{
    return SQL_QUERY(sql,
                     "SELECT version, sequence, before, after FROM revisions ORDER BY version");
}

bool revision_table_next(struct sql *sql, Rows *rows, struct revision_record *record)
{
    if (!sql_next(sql, rows))
        return false;
    *record = (struct revision_record){sql_unsigned(rows, 0), sql_unsigned(rows, 1),
                                       sql_id(rows, 2), sql_id(rows, 3)};
    return true;
}

void revision_table_insert(struct sql *sql, struct revision_record record)
{
    SQL_RUN(sql, "INSERT INTO revisions VALUES (?, ?, ?, ?)", SQL_INT(record.sequence),
            SQL_INT(record.version), SQL_NONZERO(record.before), SQL_NONZERO(record.after));
    SQL_RUN(sql, "UPDATE episodes SET annotation = ? WHERE sequence = ?", SQL_NONZERO(record.after),
            SQL_INT(record.sequence));
}

int64_t revision_table_original(struct sql *sql, uint64_t sequence)
{
    g_autoptr(Rows) rows = SQL_QUERY(
        sql, "SELECT before FROM revisions WHERE sequence = ? ORDER BY version", SQL_INT(sequence));
    return sql_next(sql, rows) ? sqlite3_column_int64(rows, 0) : -1;
}

Rows *trajectory_table_rows(struct sql *sql)
{
    return SQL_QUERY(
        sql, "SELECT sequence, fingerprint, fingerprint_checksum FROM trajectories ORDER BY 1");
}

bool trajectory_table_next(struct sql *sql, Rows *rows, uint64_t *sequence,
                           ProtobufCBinaryData *fingerprint)
{
    if (!sql_next(sql, rows))
        return false;
    *sequence = sql_unsigned(rows, 0);
    *fingerprint = blob_in_row(rows, 1);
    if (!blob_is_intact(rows, 1))
        sql_damaged(sql, "a trajectory fails its checksum");
    return !sql->failure;
}

void trajectory_table_list(struct sql *sql, GArray *sequences)
{
    sql_collect(sql, SQL_QUERY(sql, "SELECT sequence FROM trajectories ORDER BY 1"), sequences);
}

Enad__V1__Episode *trajectory_table_poses(struct sql *sql, uint64_t sequence,
                                          ProtobufCAllocator *allocator)
{
    g_autoptr(Rows) rows =
        SQL_QUERY(sql, "SELECT poses, poses_checksum FROM trajectories WHERE sequence = ?",
                  SQL_INT(sequence));
    return sql_next(sql, rows)
               ? blob_decode(sql, rows, 0, &enad__v1__episode__descriptor, allocator)
               : NULL;
}

void trajectory_table_insert(struct sql *sql, uint64_t sequence, ProtobufCBinaryData fingerprint,
                             const Enad__V1__Episode *poses)
{
    g_auto(Blob) blob = blob_encode(&poses->base);
    SQL_RUN(sql, "INSERT INTO trajectories VALUES (?, ?, ?, ?, ?)", SQL_INT(sequence),
            SQL_CHECKED(fingerprint), SQL_CHECKED(blob));
}
