#include "daemon/writer/episodes/trajectories.h"

#include "daemon/writer/documents.h"
#include "daemon/writer/episodes/trajectory.h"
#include "proto/contract.h"
#include "storage/checksum.h"

static void load_fingerprint(struct writer *writer, Rows *rows)
{
    const void *activities = sqlite3_column_blob(rows, 1);
    size_t count = (size_t)sqlite3_column_bytes(rows, 1) / sizeof(struct activity);
    if (checksum(activities, count * sizeof(struct activity), 0) !=
        (uint64_t)sqlite3_column_int64(rows, 2))
        sql_damaged(&writer->sql, "a trajectory fails its checksum");
    struct fingerprint *fingerprint =
        g_malloc(sizeof(*fingerprint) + count * sizeof(struct activity));
    *fingerprint = (struct fingerprint){(uint64_t)sqlite3_column_int64(rows, 0), (uint32_t)count};
    if (count)
        memcpy(fingerprint->activities, activities, count * sizeof(struct activity));
    fingerprints_add(&writer->working.fingerprints, fingerprint);
    for (size_t i = 0; i < count; i++)
        if (!writer->working.site.space ||
            fingerprint->activities[i].cell >= writer->working.site.space->cells.count)
            sql_damaged(&writer->sql, "a trajectory does not fit the arena");
}

void trajectories_load(struct writer *writer)
{
    struct pool scratch = {0};
    const Enad__V1__Arena *definition =
        documents_read(&writer->sql, &enad__v1__arena__descriptor, &scratch);
    if (definition)
        writer->working.site.space = space_new(definition, writer->working.catalog, NULL);
    if (definition && !writer->working.site.space)
        sql_damaged(&writer->sql, "the arena is malformed");
    pool_clear(&scratch);
    g_autoptr(Rows) rows = SQL_QUERY(
        &writer->sql,
        "SELECT sequence, fingerprint, fingerprint_checksum FROM trajectories ORDER BY sequence");
    while (sql_next(&writer->sql, rows))
        load_fingerprint(writer, rows);
}

bool trajectories_define_arena(struct writer *writer, const Enad__V1__Arena *definition,
                               GError **error)
{
    struct working_copy *working = &writer->working;
    struct catalog_sizes before = catalog_sizes(working->catalog);
    struct space *space = space_new(definition, working->catalog, error);
    if (!space)
        return false;
    bool same = working->site.space &&
                same_message(&space->definition->base, &working->site.space->definition->base);
    bool allowed = same || !SQL_RUN(&writer->sql, "SELECT EXISTS (SELECT * FROM trajectories)") ||
                   FAIL(error, CONFLICT,
                        "the arena has trajectories, and so cannot change: close a region, or "
                        "forget them first");
    allowed = allowed && catalog_check_limits(working->catalog, error);
    if (same || !allowed) {
        space_unref(space);
        catalog_truncate(working->catalog, before);
        return allowed;
    }
    documents_write(&writer->sql, &space->definition->base);
    space_unref(working->site.space);
    working->site.space = space;
    working_copy_note_new_layout(working);
    working->version.number++;
    return true;
}

static void copy_trajectory(Enad__V1__Episode *to, const Enad__V1__Episode *from)
{
    to->poses = from->poses;
    to->n_poses = from->n_poses;
    to->seconds = from->seconds;
    to->n_seconds = from->n_seconds;
    to->untimed_steps = from->untimed_steps;
    to->n_untimed_steps = from->n_untimed_steps;
    to->n_nodes = 0;
}

void trajectories_insert(struct writer *writer, uint64_t sequence, const Enad__V1__Episode *episode)
{
    struct fingerprint *fingerprint = trajectory_fingerprint(writer->working.site.space, episode);
    fingerprint->sequence = sequence;
    fingerprints_add(&writer->working.fingerprints, fingerprint);
    Enad__V1__Episode trajectory = ENAD__V1__EPISODE__INIT;
    copy_trajectory(&trajectory, episode);
    struct pool scratch = {0};
    ProtobufCBinaryData poses = pool_pack(&scratch, &trajectory.base);
    size_t length = fingerprint->count * sizeof(struct activity);
    SQL_RUN(&writer->sql, "INSERT INTO trajectories VALUES (?, ?, ?, ?, ?)", SQL_INT(sequence),
            SQL_BLOB(fingerprint->activities, length),
            SQL_INT(checksum(fingerprint->activities, length, 0)), SQL_BLOB(poses.data, poses.len),
            SQL_INT(checksum(poses.data, poses.len, 0)));
    pool_clear(&scratch);
}

void trajectories_restore(struct writer *writer, uint64_t sequence, struct pool *pool,
                          Enad__V1__Episode *episode)
{
    if (!writer->working.site.space)
        return;
    g_autoptr(Rows) rows =
        SQL_QUERY(&writer->sql, "SELECT poses, poses_checksum FROM trajectories WHERE sequence = ?",
                  SQL_INT(sequence));
    const Enad__V1__Episode *trajectory =
        sql_next(&writer->sql, rows)
            ? column_message(&writer->sql, rows, 0, &enad__v1__episode__descriptor, pool)
            : NULL;
    if (trajectory)
        copy_trajectory(episode, trajectory);
}
