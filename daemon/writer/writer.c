#include "daemon/writer/writer.h"

#include <unistd.h>

#include "daemon/base/global_id.h"
#include "daemon/writer/decisions/decisions.h"
#include "daemon/writer/episodes/removal.h"
#include "daemon/writer/episodes/revisions.h"
#include "daemon/writer/episodes/stored_w.h"
#include "daemon/writer/episodes/trajectories.h"
#include "daemon/writer/inhibitions/stored_inhibitions.h"
#include "daemon/writer/sharing/ledger.h"
#include "daemon/writer/site/layout.h"
#include "daemon/writer/site/node_attributes.h"
#include "daemon/writer/stored_catalog.h"
#include "proto/contract.h"
#include "storage/schema.h"

static void load_site(struct writer *writer)
{
    g_autoptr(Rows) rows =
        SQL_QUERY(&writer->sql, "SELECT version, imprints, key_seed, catalog_checksum FROM site");
    if (!sql_next(&writer->sql, rows)) {
        sql_damaged(&writer->sql, "the site table is empty");
        return;
    }
    writer->working.version.number = (uint64_t)sqlite3_column_int64(rows, 0);
    writer->working.version.imprints = (uint64_t)sqlite3_column_int64(rows, 1);
    writer->key_seed = (uint64_t)sqlite3_column_int64(rows, 2);
    writer->catalog_checksum = (uint64_t)sqlite3_column_int64(rows, 3);
}

void writer_load(struct writer *writer, uint64_t (*load_weights)(struct writer *writer))
{
    struct sql *sql = &writer->sql;
    load_site(writer);
    catalog_load(sql, writer->working.catalog);
    if (catalog_checksum(writer->working.catalog, (struct catalog_sizes){0}) !=
        writer->catalog_checksum)
        sql_damaged(sql, "the names, annotations, codes or moves fail their checksum");
    uint32_t moves = catalog_sizes(writer->working.catalog).of[TABLE_MOVES];
    if (load_weights(writer) != (uint64_t)SQL_RUN(sql, "SELECT episodes FROM site"))
        sql_damaged(sql, "episodes, or a part of the stored W, are missing");
    if (catalog_sizes(writer->working.catalog).of[TABLE_MOVES] != moves)
        sql_damaged(sql, "an episode makes a move that is not in the moves table");
    revisions_load(writer);
    layout_load(writer);
    trajectories_load(writer);
    node_attributes_load(writer);
    stored_inhibitions_load(writer);
    ledger_load(writer);
    decisions_load(writer);
}

/* The statement is prepared at the start, since it must work when memory has run out. */
static Rows *rollback_statement(struct sql *sql)
{
    return SQL_QUERY(sql, "ROLLBACK");
}

/* Makes `memory` show the present state of `head`. */
static void publish(struct writer *writer)
{
    g_clear_pointer(&writer->memory, memory_unref);
    writer->memory = working_copy_publish(&writer->working);
}

bool writer_open(struct writer *writer, const char *path, uint64_t max_decisions, GError **error)
{
    *writer = (struct writer){
        .lock_file = schema_lock_file(path, error),
        .next_episode_id = global_id_draw(),
        .next_inhibition_id = global_id_draw(),
        .max_decisions = max_decisions,
    };
    working_copy_init(&writer->working);
    if (writer->lock_file < 0 || !schema_connect(&writer->sql, path, error))
        return false;
    writer->page_bytes = (uint64_t)SQL_RUN(&writer->sql, "PRAGMA page_size");
    schema_check_quickly(&writer->sql);
    writer_load(writer, stored_w_load);
    rollback_statement(&writer->sql);
    if (!sql_finish(&writer->sql, error))
        return false;
    schema_accept(&writer->sql);
    publish(writer);
    return sql_finish(&writer->sql, error);
}

void writer_close(struct writer *writer)
{
    sql_close(&writer->sql);
    if (writer->lock_file >= 0)
        close(writer->lock_file);
    g_clear_pointer(&writer->memory, memory_unref);
    g_clear_pointer(&writer->keys, key_index_free);
    g_clear_pointer(&writer->ledger, ledger_free);
    g_free(writer->boot_id);
    decisions_drop_held(writer);
    failure_log_clear(&writer->failures);
    working_copy_clear(&writer->working);
}

void writer_begin(struct writer *writer)
{
    writer->draft = draft_new();
    writer->decisions_before = writer->decisions;
    writer->changes_before = sqlite3_total_changes64(writer->sql.connection);
    SQL_RUN(&writer->sql, "BEGIN IMMEDIATE");
    if (writer->inhibitions_unstored)
        stored_inhibitions_catch_up(writer);
}

static void roll_back(struct writer *writer)
{
    struct sql *sql = &writer->sql;
    /* Some failures have already ended the transaction. */
    if (!sqlite3_get_autocommit(sql->connection))
        sql_run(sql, rollback_statement(sql));
    (void)sql_finish(sql, NULL);
    g_ptr_array_unref(draft_finish(g_steal_pointer(&writer->draft)));
    working_copy_revert(&writer->working, writer->memory);
    writer->decisions = writer->decisions_before;
    if (writer->ledger)
        ledger_roll_back(writer->ledger);
}

/* A commit that failed may lie complete in the log, and come back after a crash. The next commit
 * takes its place there. A write that found no room cannot have been complete. */
static void settle_failed_commit(struct sql *sql, int cause, GError *failure)
{
    if (cause == SQLITE_FULL)
        return;
    schema_touch(sql);
    if (sql_finish(sql, NULL))
        return;
    failure->code = ENAD__V1__ERROR_CODE__ERROR_CODE_OUTCOME_UNKNOWN;
    g_prefix_error(&failure, OUTCOME_UNKNOWN_PREFIX);
}

/* Returns the catalog's new checksum. */
static uint64_t save_site(struct writer *writer)
{
    const struct working_copy *working = &writer->working;
    const struct memory *last = writer->memory;
    uint64_t sum = writer->catalog_checksum + catalog_checksum(working->catalog, last->sizes);
    catalog_save(&writer->sql, working->catalog, last->sizes);
    SQL_RUN(
        &writer->sql,
        "UPDATE site SET version = ?, imprints = ?, episodes = episodes + ?, catalog_checksum = ?",
        SQL_INT(working->version.number), SQL_INT(working->version.imprints),
        SQL_INT(working->version.imprints - last->version.imprints), SQL_INT(sum));
    return sum;
}

static bool commit_or_roll_back(struct writer *writer, GError **error)
{
    struct sql *sql = &writer->sql;
    bool attempted = !sql->failure;
    SQL_RUN(sql, "COMMIT");
    int cause = sql->cause;
    GError *failure = NULL;
    if (sql_finish(sql, &failure))
        return true;
    roll_back(writer);
    failure_log_note_failure(&writer->failures, failure->message);
    if (attempted)
        settle_failed_commit(sql, cause, failure);
    g_propagate_error(error, failure);
    return false;
}

static bool has_written(const struct writer *writer)
{
    return sqlite3_total_changes64(writer->sql.connection) != writer->changes_before;
}

bool writer_commit(struct writer *writer, GError **error)
{
    struct working_copy *working = &writer->working;
    bool changed = working->version.number != writer->memory->version.number;
    uint64_t sum = changed ? save_site(writer) : writer->catalog_checksum;
    g_autoptr(GArray) cuts = removal_prepare(writer);
    bool saves_ledger =
        writer->ledger && (has_written(writer) || ledger_holds_more(writer->ledger));
    if (saves_ledger)
        ledger_save(writer->ledger, &writer->sql);
    if (!commit_or_roll_back(writer, error))
        return false;
    if (saves_ledger)
        ledger_note_saved(writer->ledger);
    /* A commit of nothing says nothing about the disk. */
    if (has_written(writer))
        failure_log_note_success(&writer->failures);
    writer->catalog_checksum = sum;
    writer->inhibitions_unstored = false;
    removal_finish(working, cuts);
    working_copy_add_draft(working, g_steal_pointer(&writer->draft));
    working_copy_apply_revisions(working, writer->memory->sizes.of[TABLE_REVISIONS]);
    if (changed)
        publish(writer);
    return true;
}

void writer_begin_diskless(struct writer *writer)
{
    writer->diskless = true;
    (void)FAIL(&writer->sql.failure, STORAGE, "the disk is not in use");
}

void writer_end_diskless(struct writer *writer)
{
    writer->diskless = false;
    g_clear_error(&writer->sql.failure);
    if (writer->working.version.number == writer->memory->version.number)
        return;
    writer->inhibitions_unstored = true;
    publish(writer);
}
