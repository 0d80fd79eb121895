#include "storage/trajectories.h"

#include "daemon/writer/trajectory.h"
#include "proto/contract.h"
#include "storage/checksum.h"
#include "storage/documents.h"

static void load_fingerprint(struct database *database, Rows *rows)
{
    const void *activities = sqlite3_column_blob(rows, 1);
    size_t count = (size_t)sqlite3_column_bytes(rows, 1) / sizeof(struct activity);
    if (checksum(activities, count * sizeof(struct activity), 0) !=
        (uint64_t)sqlite3_column_int64(rows, 2))
        sql_damaged(&database->sql, "a trajectory fails its checksum");
    struct fingerprint *fingerprint =
        g_malloc(sizeof(*fingerprint) + count * sizeof(struct activity));
    *fingerprint = (struct fingerprint){(uint64_t)sqlite3_column_int64(rows, 0), (uint32_t)count};
    if (count)
        memcpy(fingerprint->activities, activities, count * sizeof(struct activity));
    fingerprints_add(&database->head.fingerprints, fingerprint);
    for (size_t i = 0; i < count; i++)
        if (!database->head.site.space ||
            fingerprint->activities[i].cell >= database->head.site.space->cells.count)
            sql_damaged(&database->sql, "a trajectory does not fit the arena");
}

void trajectories_load(struct database *database)
{
    struct pool scratch = {0};
    const Enad__V1__Arena *definition =
        documents_read(&database->sql, &enad__v1__arena__descriptor, &scratch);
    if (definition)
        database->head.site.space = space_new(definition, database->head.catalog, NULL);
    if (definition && !database->head.site.space)
        sql_damaged(&database->sql, "the arena is malformed");
    pool_clear(&scratch);
    g_autoptr(Rows) rows = SQL_QUERY(
        &database->sql,
        "SELECT sequence, fingerprint, fingerprint_checksum FROM trajectories ORDER BY sequence");
    while (sql_next(&database->sql, rows))
        load_fingerprint(database, rows);
}

bool trajectories_define_arena(struct database *database, const Enad__V1__Arena *definition,
                               GError **error)
{
    struct head *head = &database->head;
    struct catalog_sizes before = catalog_sizes(head->catalog);
    struct space *space = space_new(definition, head->catalog, error);
    if (!space)
        return false;
    bool same = head->site.space &&
                same_message(&space->definition->base, &head->site.space->definition->base);
    bool allowed = same || !SQL_RUN(&database->sql, "SELECT EXISTS (SELECT * FROM trajectories)") ||
                   FAIL(error, CONFLICT,
                        "the arena has trajectories, and so cannot change: close a region, or "
                        "forget them first");
    allowed = allowed && catalog_check_limits(head->catalog, error);
    if (same || !allowed) {
        space_unref(space);
        catalog_truncate(head->catalog, before);
        return allowed;
    }
    documents_write(&database->sql, &space->definition->base);
    space_unref(head->site.space);
    head->site.space = space;
    head_note_new_layout(head);
    head->version.number++;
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

void trajectories_insert(struct database *database, uint64_t sequence,
                         const Enad__V1__Episode *episode)
{
    struct fingerprint *fingerprint = trajectory_fingerprint(database->head.site.space, episode);
    fingerprint->sequence = sequence;
    fingerprints_add(&database->head.fingerprints, fingerprint);
    Enad__V1__Episode trajectory = ENAD__V1__EPISODE__INIT;
    copy_trajectory(&trajectory, episode);
    struct pool scratch = {0};
    ProtobufCBinaryData poses = pool_pack(&scratch, &trajectory.base);
    size_t length = fingerprint->count * sizeof(struct activity);
    SQL_RUN(&database->sql, "INSERT INTO trajectories VALUES (?, ?, ?, ?, ?)", SQL_INT(sequence),
            SQL_BLOB(fingerprint->activities, length),
            SQL_INT(checksum(fingerprint->activities, length, 0)), SQL_BLOB(poses.data, poses.len),
            SQL_INT(checksum(poses.data, poses.len, 0)));
    pool_clear(&scratch);
}

void trajectories_restore(struct database *database, uint64_t sequence, struct pool *pool,
                          Enad__V1__Episode *episode)
{
    if (!database->head.site.space)
        return;
    g_autoptr(Rows) rows = SQL_QUERY(
        &database->sql, "SELECT poses, poses_checksum FROM trajectories WHERE sequence = ?",
        SQL_INT(sequence));
    const Enad__V1__Episode *trajectory =
        sql_next(&database->sql, rows)
            ? column_message(&database->sql, rows, 0, &enad__v1__episode__descriptor, pool)
            : NULL;
    if (trajectory)
        copy_trajectory(episode, trajectory);
}
