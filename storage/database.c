#include "storage/database.h"

#include <unistd.h>

#include "proto/contract.h"
#include "storage/catalog_tables.h"
#include "storage/decisions.h"
#include "storage/identity.h"
#include "storage/inhibitions.h"
#include "storage/layout.h"
#include "storage/node_attributes.h"
#include "storage/revisions.h"
#include "storage/schema.h"
#include "storage/trajectories.h"
#include "storage/weights.h"

static void load_site(struct database *database)
{
    g_autoptr(Rows) rows =
        SQL_QUERY(&database->sql, "SELECT version, imprints, key_seed FROM site");
    if (!sql_next(&database->sql, rows)) {
        sql_damaged(&database->sql, "the site table is empty");
        return;
    }
    database->head.version.number = (uint64_t)sqlite3_column_int64(rows, 0);
    database->head.version.imprints = (uint64_t)sqlite3_column_int64(rows, 1);
    database->key_seed = (uint64_t)sqlite3_column_int64(rows, 2);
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
    load_site(database);
    catalog_load(&database->sql, database->head.catalog);
    weights_load(database);
    revisions_load(database);
    layout_load(database);
    trajectories_load(database);
    node_attributes_load(database);
    inhibitions_load(database);
    decisions_load(database);
    if (!sql_finish(&database->sql, error))
        return false;
    schema_accept(&database->sql);
    database_publish(database);
    return sql_finish(&database->sql, error);
}

void database_close(struct database *database)
{
    sql_close(&database->sql);
    if (database->lock_file >= 0)
        close(database->lock_file);
    g_clear_pointer(&database->memory, memory_unref);
    g_clear_pointer(&database->keys, g_hash_table_unref);
    g_free(database->boot_id);
    head_clear(&database->head);
}

void database_publish(struct database *database)
{
    g_clear_pointer(&database->memory, memory_unref);
    database->memory = head_publish(&database->head);
}

void database_begin(struct database *database)
{
    database->draft = draft_new();
    database->decisions_before = database->decisions;
    SQL_RUN(&database->sql, "BEGIN IMMEDIATE");
}

static void roll_back(struct database *database)
{
    struct sql *sql = &database->sql;
    /* Some failures have already ended the transaction. */
    if (!sqlite3_get_autocommit(sql->connection))
        SQL_RUN(sql, "ROLLBACK");
    (void)sql_finish(sql, NULL);
    g_ptr_array_unref(draft_finish(g_steal_pointer(&database->draft)));
    head_revert(&database->head, database->memory);
    database->decisions = database->decisions_before;
}

bool database_commit(struct database *database, GError **error)
{
    struct sql *sql = &database->sql;
    struct head *head = &database->head;
    bool changed = head->version.number != database->memory->version.number;
    if (changed) {
        catalog_save(sql, head->catalog, database->memory->sizes);
        SQL_RUN(sql, "UPDATE site SET version = ?, imprints = ?", SQL_INT(head->version.number),
                SQL_INT(head->version.imprints));
    }
    bool attempted = !sql->failure;
    SQL_RUN(sql, "COMMIT");
    /* A write that fails leaves no commit record. After any other failure there may be one. */
    int result = sqlite3_extended_errcode(sql->connection);
    if (sql->failure && attempted && result != SQLITE_FULL && result != SQLITE_IOERR_WRITE) {
        sql->failure->code = ENAD__V1__ERROR_CODE__ERROR_CODE_OUTCOME_UNKNOWN;
        g_prefix_error(&sql->failure, "outcome unknown: ");
    }
    if (!sql_finish(sql, error)) {
        roll_back(database);
        return false;
    }
    head_add_draft(head, g_steal_pointer(&database->draft));
    head_apply_revisions(head, database->memory->sizes.of[TABLE_REVISIONS]);
    if (changed)
        database_publish(database);
    return true;
}
