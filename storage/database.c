#include "storage/database.h"

#include <unistd.h>

#include "proto/contract.h"
#include "storage/catalog_tables.h"
#include "storage/decisions.h"
#include "storage/identity.h"
#include "storage/inhibition_rows.h"
#include "storage/layout.h"
#include "storage/node_attributes.h"
#include "storage/removal.h"
#include "storage/revisions.h"
#include "storage/schema.h"
#include "storage/sharing/ledger.h"
#include "storage/trajectories.h"
#include "storage/weights.h"

static void load_site(struct database *database)
{
    g_autoptr(Rows) rows =
        SQL_QUERY(&database->sql, "SELECT version, imprints, key_seed, catalog_checksum FROM site");
    if (!sql_next(&database->sql, rows)) {
        sql_damaged(&database->sql, "the site table is empty");
        return;
    }
    database->head.version.number = (uint64_t)sqlite3_column_int64(rows, 0);
    database->head.version.imprints = (uint64_t)sqlite3_column_int64(rows, 1);
    database->key_seed = (uint64_t)sqlite3_column_int64(rows, 2);
    database->catalog_checksum = (uint64_t)sqlite3_column_int64(rows, 3);
}

void database_load(struct database *database, uint64_t (*load_weights)(struct database *database))
{
    struct sql *sql = &database->sql;
    load_site(database);
    catalog_load(sql, database->head.catalog);
    if (catalog_checksum(database->head.catalog, (struct catalog_sizes){0}) !=
        database->catalog_checksum)
        sql_damaged(sql, "the names, annotations, codes or moves fail their checksum");
    uint32_t moves = catalog_sizes(database->head.catalog).of[TABLE_MOVES];
    if (load_weights(database) != (uint64_t)SQL_RUN(sql, "SELECT episodes FROM site"))
        sql_damaged(sql, "episodes, or a part of the stored W, are missing");
    if (catalog_sizes(database->head.catalog).of[TABLE_MOVES] != moves)
        sql_damaged(sql, "an episode makes a move that is not in the moves table");
    revisions_load(database);
    layout_load(database);
    trajectories_load(database);
    node_attributes_load(database);
    inhibition_rows_load(database);
    ledger_load(database);
    decisions_load(database);
}

/* The statement is prepared at the start, since it must work when memory has run out. */
static Rows *rollback_statement(struct sql *sql)
{
    return SQL_QUERY(sql, "ROLLBACK");
}

/* Makes `memory` show the present state of `head`. */
static void publish(struct database *database)
{
    g_clear_pointer(&database->memory, memory_unref);
    database->memory = head_publish(&database->head);
}

bool database_open(struct database *database, const char *path, uint64_t max_decisions,
                   GError **error)
{
    *database = (struct database){
        .lock_file = schema_lock_file(path, error),
        .next_episode_id = identity_draw(),
        .next_inhibition_id = identity_draw(),
        .max_decisions = max_decisions,
    };
    head_init(&database->head);
    if (database->lock_file < 0 || !schema_connect(&database->sql, path, error))
        return false;
    database->page_bytes = (uint64_t)SQL_RUN(&database->sql, "PRAGMA page_size");
    schema_check_quickly(&database->sql);
    database_load(database, weights_load);
    rollback_statement(&database->sql);
    if (!sql_finish(&database->sql, error))
        return false;
    schema_accept(&database->sql);
    publish(database);
    return sql_finish(&database->sql, error);
}

void database_close(struct database *database)
{
    sql_close(&database->sql);
    if (database->lock_file >= 0)
        close(database->lock_file);
    g_clear_pointer(&database->memory, memory_unref);
    g_clear_pointer(&database->keys, key_index_free);
    g_clear_pointer(&database->ledger, ledger_free);
    g_free(database->boot_id);
    decisions_drop_held(database);
    trouble_clear(&database->trouble);
    head_clear(&database->head);
}

void database_begin(struct database *database)
{
    database->draft = draft_new();
    database->decisions_before = database->decisions;
    database->changes_before = sqlite3_total_changes64(database->sql.connection);
    SQL_RUN(&database->sql, "BEGIN IMMEDIATE");
    if (database->inhibitions_unstored)
        inhibition_rows_catch_up(database);
}

static void roll_back(struct database *database)
{
    struct sql *sql = &database->sql;
    /* Some failures have already ended the transaction. */
    if (!sqlite3_get_autocommit(sql->connection))
        sql_run(sql, rollback_statement(sql));
    (void)sql_finish(sql, NULL);
    g_ptr_array_unref(draft_finish(g_steal_pointer(&database->draft)));
    head_revert(&database->head, database->memory);
    database->decisions = database->decisions_before;
    if (database->ledger)
        ledger_roll_back(database->ledger);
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
static uint64_t save_site(struct database *database)
{
    const struct head *head = &database->head;
    const struct memory *last = database->memory;
    uint64_t sum = database->catalog_checksum + catalog_checksum(head->catalog, last->sizes);
    catalog_save(&database->sql, head->catalog, last->sizes);
    SQL_RUN(
        &database->sql,
        "UPDATE site SET version = ?, imprints = ?, episodes = episodes + ?, catalog_checksum = ?",
        SQL_INT(head->version.number), SQL_INT(head->version.imprints),
        SQL_INT(head->version.imprints - last->version.imprints), SQL_INT(sum));
    return sum;
}

static bool commit_or_roll_back(struct database *database, GError **error)
{
    struct sql *sql = &database->sql;
    bool attempted = !sql->failure;
    SQL_RUN(sql, "COMMIT");
    int cause = sql->cause;
    GError *failure = NULL;
    if (sql_finish(sql, &failure))
        return true;
    roll_back(database);
    trouble_note_failure(&database->trouble, failure->message);
    if (attempted)
        settle_failed_commit(sql, cause, failure);
    g_propagate_error(error, failure);
    return false;
}

static bool has_written(const struct database *database)
{
    return sqlite3_total_changes64(database->sql.connection) != database->changes_before;
}

bool database_commit(struct database *database, GError **error)
{
    struct head *head = &database->head;
    bool changed = head->version.number != database->memory->version.number;
    uint64_t sum = changed ? save_site(database) : database->catalog_checksum;
    g_autoptr(GArray) cuts = removal_prepare(database);
    bool saves_ledger =
        database->ledger && (has_written(database) || ledger_holds_more(database->ledger));
    if (saves_ledger)
        ledger_save(database->ledger, &database->sql);
    if (!commit_or_roll_back(database, error))
        return false;
    if (saves_ledger)
        ledger_note_saved(database->ledger);
    /* A commit of nothing says nothing about the disk. */
    if (has_written(database))
        trouble_note_success(&database->trouble);
    database->catalog_checksum = sum;
    database->inhibitions_unstored = false;
    removal_finish(head, cuts);
    head_add_draft(head, g_steal_pointer(&database->draft));
    head_apply_revisions(head, database->memory->sizes.of[TABLE_REVISIONS]);
    if (changed)
        publish(database);
    return true;
}

void database_begin_diskless(struct database *database)
{
    database->diskless = true;
    (void)FAIL(&database->sql.failure, STORAGE, "the disk is not in use");
}

void database_end_diskless(struct database *database)
{
    database->diskless = false;
    g_clear_error(&database->sql.failure);
    if (database->head.version.number == database->memory->version.number)
        return;
    database->inhibitions_unstored = true;
    publish(database);
}
