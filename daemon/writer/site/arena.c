#include "daemon/writer/site/arena.h"

#include "proto/contract.h"
#include "storage/episode_tables.h"
#include "storage/site_tables.h"

void arena_load(struct writer *writer)
{
    struct pool scratch = {0};
    const Enad__V1__Arena *definition =
        document_table_read(&writer->sql, &enad__v1__arena__descriptor, pool_allocator(&scratch));
    if (definition &&
        !(writer->working.site.space = space_new(definition, writer->working.catalog, NULL)))
        sql_damaged(&writer->sql, "the arena is malformed");
    pool_clear(&scratch);
}

static bool check_no_trajectories(struct sql *sql, GError **error)
{
    g_autoptr(Rows) rows = trajectory_table_rows(sql);
    return !sql_next(sql, rows) ||
           FAIL(error, CONFLICT,
                "the arena has trajectories, and so cannot change: close a region, or "
                "forget them first");
}

bool arena_set(struct writer *writer, const Enad__V1__Arena *definition, GError **error)
{
    struct working_copy *working = &writer->working;
    struct catalog_sizes before = catalog_sizes(working->catalog);
    struct space *space = space_new(definition, working->catalog, error);
    if (!space)
        return false;
    bool same = working->site.space &&
                same_message(&space->definition->base, &working->site.space->definition->base);
    bool allowed = (same || check_no_trajectories(&writer->sql, error)) &&
                   catalog_check_limits(working->catalog, error);
    if (same || !allowed) {
        space_unref(space);
        catalog_truncate(working->catalog, before);
        return allowed;
    }
    document_table_write(&writer->sql, &space->definition->base);
    space_unref(working->site.space);
    working->site.space = space;
    working_copy_note_new_layout(working);
    working->version.number++;
    return true;
}

bool arena_define(struct writer *writer, const Enad__V1__Arena *definition, GError **error)
{
    if (!arena_set(writer, definition, error))
        return false;
    writer_announce(writer, (struct edit){.kind = EDIT_ARENA});
    return true;
}
