/* enactl import. */
#include "client/import/import.h"
#include "client/cli/commands/commands.h"
#include "client/cli/options/log_options.h"
#include "client/cli/output/import_summary.h"
#include "client/cli/output/log_session.h"
#include "client/cli/output/print.h"

static void print_columns(const Log *log)
{
    g_autoptr(GString) read = g_string_new(NULL);
    g_autoptr(GString) ignored = g_string_new(NULL);
    for (unsigned i = 0; i < log->columns->all->len; i++) {
        const Column *column = log->columns->all->pdata[i];
        if (!column->appeared || !*column->name)
            continue;
        GString *list = column->was_read || column->kept_as ? read : ignored;
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", column->name);
        const char *role = column->was_read ? LOG_SCHEMA.roles[column->role].name : column->name;
        if (g_ascii_strcasecmp(role, column->name) != 0)
            g_string_append_printf(list, " (as %s)", role);
        if (column->kept_as)
            g_string_append(list, " (as a tag)");
    }
    if (read->len)
        say("  columns read: %s", read->str);
    if (ignored->len)
        say("  ignored: %s", ignored->str);
}

static void print_summary(const LogSession *session, const Log *log, const ImportCounts *counts)
{
    say("Read %s of %s.", phrase_count(log->rows, "row"), SHAPE_NAMES[log->shape]);
    print_columns(log);
    print_counts(session->dry_run ? "Would add" : "Added", counts);
    if (log->bad_rows)
        say("Skipped %s.", phrase_count(log->bad_rows, "bad row"));
}

static void print_summary_as_json(const Log *log, const ImportCounts *counts)
{
    const NamedCount others[] = {
        {"rows", log->rows},
        {"skipped_rows", log->bad_rows},
        {"notes", log->notes->len},
        {NULL, 0},
    };
    print_counts_as_json(SHAPE_NAMES[log->shape], counts, others);
}

static void note_omissions(Import *import)
{
    if (import->split_episodes)
        log_note(import->log, "replaced, since late visits fall inside their steps: %s",
                 phrase_count(import->split_episodes, "episode"));
    if (import->withdrawn->len > import->split_episodes)
        log_note(
            import->log,
            "its last line was half written at an earlier import: what came from that is replaced");
    if (import->spool->skipped)
        log_note(import->log, "left out, as forgotten: %s; --restore-forgotten brings them back",
                 phrase_count(import->spool->skipped, "run"));
}

static bool store(Import *import, GError **error)
{
    bool dry_run = import->log->options->dry_run;
    size_t added = 0;
    /* In a dry run, what is to be withdrawn would be in the way. */
    if (dry_run && import->withdrawn->len)
        return true;
    if ((dry_run || renamings_send(import->renamed, import->client, import->log, error)) &&
        withdraw_episodes(import->client, import->withdrawn, error) &&
        spool_send(import->spool, import->client, import->log, &added, error)) {
        import->counts.new_episodes = added;
        import->counts.new_steps -= import->spool->skipped_steps;
        return true;
    }
    g_prefix_error(error, "stopped after %s of %zu; the same command will resume: ",
                   phrase_count(added, "episode"), import->counts.new_episodes);
    return false;
}

static bool import_log(const Invocation *invocation, LogSession *session, Log *log, GError **error)
{
    g_auto(Import) import;
    if (!import_prepare(&import, log, invocation->client, error))
        return false;
    if (log->bad_rows && !session->skip_bad_rows)
        return FAIL(error, INVALID_ARGUMENT,
                    "%s, so nothing was stored; --skip-bad-rows imports the rest",
                    phrase_count(log->bad_rows, "bad row"));
    if (log->bad_rows && log->bad_rows == log->rows)
        return FAIL(error, INVALID_ARGUMENT, "every row is bad, so nothing was stored");
    if (!store(&import, error))
        return false;
    note_omissions(&import);
    progress_hide(&session->progress);
    print_notes(session, log);
    if (invocation->json)
        print_summary_as_json(log, &import.counts);
    else
        print_summary(session, log, &import.counts);
    return true;
}

bool run_import(Invocation *invocation, GError **error)
{
    LogSession session = {.progress = progress_start()};
    LogArguments arguments;
    log_arguments_init(&arguments);
    const GOptionEntry options[] = {
        FLAG_OPTION("skip-bad-rows", &session.skip_bad_rows, "Report bad rows, and store the rest"),
        FLAG_OPTION("restore-forgotten", &arguments.log.restore_forgotten,
                    "Also import runs that were forgotten"),
        FLAG_OPTION("dry-run", &session.dry_run, "Show what would be added, and store nothing"),
        G_OPTION_ENTRY_NULL,
    };
    if (!parse_arguments(invocation, OPTION_TABLES(options, arguments.entries), error) ||
        !log_arguments_finish(&arguments, error))
        return false;
    arguments.log.dry_run = session.dry_run;
    g_autoptr(Log) log = log_session_open(&session, invocation->operands[0], &arguments.log, error);
    if (log && import_log(invocation, &session, log, error))
        return true;
    progress_hide(&session.progress);
    if ((*error)->domain != G_OPTION_ERROR)
        g_prefix_error(error, "%s: ", session.name);
    return false;
}
