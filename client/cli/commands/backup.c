/* enactl backup and enactl check. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/cli/commands/commands.h"
#include "client/cli/output/print.h"
#include "client/formats/files/text.h"

enum {
    CHECK_TIMEOUT_SECONDS = 3600
};

static bool write_part(FILE *file, const Enad__V1__BackupResponse *part)
{
    for (size_t i = 0; i < part->n_extents; i++) {
        const Enad__V1__Extent *extent = part->extents[i];
        if (fseeko(file, (off_t)extent->offset, SEEK_SET) != 0 ||
            fwrite(extent->data.data, 1, extent->data.len, file) != extent->data.len)
            return false;
    }
    return fflush(file) == 0;
}

/* Returns the file's length, or 0. */
static uint64_t fetch_copy(EnadClient *client, FILE *file, const char *path, GError **error)
{
    Enad__V1__BackupRequest request = ENAD__V1__BACKUP_REQUEST__INIT;
    for (;;) {
        g_autoptr(Response) response =
            call_daemon(client, REQUEST(BACKUP, backup, &request), error);
        if (!response)
            return 0;
        uint64_t length = response->backup->total_bytes;
        if (!write_part(file, response->backup) ||
            (length && (ftruncate(fileno(file), (off_t)length) != 0 || fsync(fileno(file)) != 0)))
            return fail_with_errno(path, error);
        if (length)
            return length;
        request.backup_id = response->backup->backup_id;
    }
}

static bool sync_directory_of(const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path);
    int file = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = file >= 0 && (fsync(file) == 0 || errno == EINVAL);
    if (file >= 0)
        close(file);
    return synced;
}

/* The file is private, and gets its name only once it is whole and on the disk. */
static uint64_t save_copy(EnadClient *client, const char *path, GError **error)
{
    g_autofree char *draft_path = g_strconcat(path, ".partial-XXXXXX", NULL);
    int fd = g_mkstemp_full(draft_path, O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
    g_autoptr(FILE) file = fd < 0 ? NULL : fdopen(fd, "w");
    if (!file)
        return fail_with_errno(path, error);
    uint64_t length = fetch_copy(client, file, path, error);
    if (length && (rename(draft_path, path) != 0 || !sync_directory_of(path)))
        length = fail_with_errno(path, error);
    if (!length)
        unlink(draft_path);
    return length;
}

static bool check_target(const char *path, bool force, GError **error)
{
    g_autofree char *log = g_strconcat(path, "-wal", NULL);
    struct stat info;
    if (!*path || g_str_equal(path, "-"))
        return USAGE_ERROR(error, "a backup needs the name of a file");
    if (lstat(log, &info) == 0)
        return FAIL(error, CONFLICT,
                    "%s exists, so %s may be a database in use: choose another name", log, path);
    if (lstat(path, &info) != 0)
        return true;
    if (!S_ISREG(info.st_mode))
        return FAIL(error, CONFLICT, "%s is not a regular file", path);
    return force || FAIL(error, CONFLICT, "%s exists: --force replaces it", path);
}

bool run_backup(Invocation *invocation, GError **error)
{
    gboolean force = false;
    const GOptionEntry options[] = {FLAG_OPTION("force", &force, "Replace FILE if it exists"),
                                    G_OPTION_ENTRY_NULL};
    if (!parse_arguments(invocation, OPTION_TABLES(options), error) ||
        !check_target(invocation->operands[0], force, error))
        return false;
    Enad__V1__BackupResponse summary = ENAD__V1__BACKUP_RESPONSE__INIT;
    summary.total_bytes = save_copy(invocation->client, invocation->operands[0], error);
    if (summary.total_bytes && !print_if_json(invocation, &summary.base))
        say("Saved %.1f MB to %s.", (double)summary.total_bytes / 1e6, invocation->operands[0]);
    return summary.total_bytes > 0;
}

bool run_check(Invocation *invocation, GError **error)
{
    if (invocation->connection.timeout_seconds == connection_options_default().timeout_seconds)
        invocation->connection.timeout_seconds = CHECK_TIMEOUT_SECONDS;
    if (!parse_arguments(invocation, NULL, error))
        return false;
    Enad__V1__CheckRequest request = ENAD__V1__CHECK_REQUEST__INIT;
    g_autoptr(Response) response =
        call_daemon(invocation->client, REQUEST(CHECK, check, &request), error);
    if (!response)
        return false;
    const Enad__V1__CheckResponse *result = response->check;
    if (!print_if_json(invocation, &result->base) && !*result->damage)
        say("The database is sound: %s, %s of W, %s.", phrase_count(result->episodes, "episode"),
            phrase_count(result->w_segments, "stored segment"),
            phrase_count(result->decisions, "decision"));
    return !*result->damage || FAIL(error, STORAGE, "%s", result->damage);
}
