#include "client/credentials/private_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "client/formats/files/output_file.h"
#include "client/formats/files/text.h"
#include "proto/contract.h"

static bool write_durably(int fd, const char *text)
{
    return dprintf(fd, "%s", text) == (int)strlen(text) && fsync(fd) == 0;
}

/* A revocation that a power cut undoes would let the token in again. */
static bool sync_directory_of(const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path);
    int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool synced = fsync(fd) == 0 || errno == EINVAL;
    close(fd);
    return synced;
}

static bool give_to(int fd, const struct stat *owner)
{
    return !owner || fchown(fd, owner->st_uid, owner->st_gid) == 0;
}

bool create_private_file(const char *path, const char *text, const struct stat *owner,
                         GError **error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0 && errno == EEXIST)
        return FAIL(error, CONFLICT, "%s exists already, and is not overwritten", path);
    if (fd < 0)
        return fail_with_errno(path, error);
    bool written = (give_to(fd, owner) && write_durably(fd, text) && sync_directory_of(path)) ||
                   fail_with_errno(path, error);
    close(fd);
    if (!written)
        unlink(path);
    return written;
}

static bool write_text(FILE *file, void *text, GError **error)
{
    return (fputs(text, file) >= 0 && fflush(file) == 0) ||
           fail_with_errno("cannot write the new file", error);
}

bool rewrite_private_file(const char *path, const char *text, GError **error)
{
    return replace_file(path, OWNER_MUST_STAY, write_text, (char *)text, error) &&
           (sync_directory_of(path) || fail_with_errno(path, error));
}
