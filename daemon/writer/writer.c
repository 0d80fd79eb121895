#include "daemon/writer/writer.h"

#include <unistd.h>

#include "daemon/writer/decisions/decisions.h"
#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/episodes/revisions.h"
#include "daemon/writer/episodes/stored_w.h"
#include "daemon/writer/episodes/trajectories.h"
#include "daemon/writer/inhibitions/stored_inhibitions.h"
#include "daemon/writer/sharing/ledger.h"
#include "daemon/writer/sharing/sharing.h"
#include "daemon/writer/site/aliases.h"
#include "daemon/writer/site/arena.h"
#include "daemon/writer/site/node_attributes.h"
#include "daemon/writer/site/stored_map.h"
#include "daemon/writer/site/time_zone.h"
#include "daemon/writer/stored_catalog.h"
#include "storage/schema.h"
#include "storage/site_tables.h"

void writer_load(struct writer *writer, uint64_t max_decisions,
                 uint64_t (*load_w)(struct writer *writer))
{
    struct sql *sql = &writer->sql;
    struct working_copy *working = &writer->working;
    working_copy_init(working);
    working->version.number = site_table_get(sql, COUNTER_VERSION);
    working->version.imprints = site_table_get(sql, COUNTER_IMPRINTS);
    stored_catalog_load(sql, working->catalog);
    uint32_t moves = catalog_sizes(working->catalog).of[TABLE_MOVES];
    writer->episodes = episodes_new(sql);
    if (load_w(writer) != site_table_get(sql, COUNTER_EPISODES))
        sql_damaged(sql, "episodes, or a part of the stored W, are missing");
    if (catalog_sizes(working->catalog).of[TABLE_MOVES] != moves)
        sql_damaged(sql, "an episode makes a move that is not in the moves table");
    revisions_load(writer);
    stored_map_load(writer);
    aliases_load(writer);
    arena_load(writer);
    time_zone_load(writer);
    trajectories_load(writer);
    node_attributes_load(writer);
    stored_inhibitions_load(writer);
    sharing_load(writer);
    writer->decisions = decisions_load(sql, max_decisions);
}

bool writer_open(struct writer *writer, const char *path, uint64_t max_decisions, GError **error)
{
    *writer = (struct writer){.lock_file = schema_lock_file(path, error)};
    if (writer->lock_file < 0 || !schema_connect(&writer->sql, path, error))
        return false;
    schema_check_quickly(&writer->sql);
    writer_load(writer, max_decisions, stored_w_load);
    if (!sql_finish(&writer->sql, error))
        return false;
    schema_accept(&writer->sql);
    writer->memory = working_copy_publish(&writer->working);
    return sql_finish(&writer->sql, error);
}

void writer_close(struct writer *writer)
{
    sql_close(&writer->sql);
    if (writer->lock_file >= 0)
        close(writer->lock_file);
    g_clear_pointer(&writer->memory, memory_unref);
    g_clear_pointer(&writer->episodes, episodes_free);
    g_clear_pointer(&writer->inhibitions, stored_inhibitions_free);
    g_clear_pointer(&writer->decisions, decisions_free);
    g_clear_pointer(&writer->ledger, ledger_free);
    failure_log_clear(&writer->failures);
    if (writer->working.catalog)
        working_copy_clear(&writer->working);
}
