#include "daemon/writer/transaction.h"

#include "daemon/writer/decisions/decisions.h"
#include "daemon/writer/episodes/removal.h"
#include "daemon/writer/inhibitions/stored_inhibitions.h"
#include "daemon/writer/stored_catalog.h"
#include "proto/contract.h"
#include "storage/schema.h"
#include "storage/site_tables.h"

static bool has_changed(const struct writer *writer)
{
    return writer->working.version.number != writer->memory->version.number;
}

void transaction_publish(struct writer *writer)
{
    memory_unref(writer->memory);
    writer->memory = working_copy_publish(&writer->working);
}

void transaction_begin(struct writer *writer)
{
    writer->transaction.draft = draft_new();
    sql_begin(&writer->sql);
    if (writer->inhibitions->unstored)
        stored_inhibitions_catch_up(writer);
}

static void save_version(struct writer *writer)
{
    struct sql *sql = &writer->sql;
    struct version version = writer->working.version;
    stored_catalog_save(sql, writer->working.catalog, writer->memory->sizes);
    site_table_set(sql, COUNTER_VERSION, version.number);
    site_table_set(sql, COUNTER_IMPRINTS, version.imprints);
    site_table_add(sql, COUNTER_EPISODES, version.imprints - writer->memory->version.imprints);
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

static bool commit_or_roll_back(struct writer *writer, GError **error)
{
    struct sql *sql = &writer->sql;
    bool attempted = !sql->failure;
    sql_commit(sql);
    int cause = sql->cause;
    GError *failure = NULL;
    if (sql_finish(sql, &failure))
        return true;
    sql_roll_back(sql);
    failure_log_note_failure(&writer->failures, failure->message);
    if (attempted)
        settle_failed_commit(sql, cause, failure);
    g_propagate_error(error, failure);
    return false;
}

bool transaction_commit(struct writer *writer, GError **error)
{
    struct working_copy *working = &writer->working;
    if (has_changed(writer))
        save_version(writer);
    g_autoptr(GArray) removed = g_steal_pointer(&writer->transaction.removed);
    if (writer->listener)
        writer->listener->before_commit(writer);
    bool committed = commit_or_roll_back(writer, error);
    if (writer->listener)
        writer->listener->after_transaction(writer, committed);
    decisions_end_transaction(writer->decisions, committed);
    struct draft *draft = g_steal_pointer(&writer->transaction.draft);
    if (!committed) {
        g_ptr_array_unref(draft_finish(draft));
        working_copy_revert(working, writer->memory);
        return false;
    }
    /* A commit of nothing says nothing about the disk. */
    if (sql_has_written(&writer->sql))
        failure_log_note_success(&writer->failures);
    writer->inhibitions->unstored = false;
    working_copy_add_draft(working, draft);
    working_copy_apply_revisions(working, writer->memory->sizes.of[TABLE_REVISIONS]);
    removal_finish(writer, removed);
    if (has_changed(writer))
        transaction_publish(writer);
    return true;
}

void transaction_begin_diskless(struct writer *writer)
{
    writer->transaction.diskless = true;
    (void)FAIL(&writer->sql.failure, STORAGE, "the disk is not in use");
}

void transaction_end_diskless(struct writer *writer)
{
    writer->transaction.diskless = false;
    g_clear_error(&writer->sql.failure);
    if (!has_changed(writer))
        return;
    writer->inhibitions->unstored = true;
    transaction_publish(writer);
}
