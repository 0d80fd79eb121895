#include "client/credentials/private_file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "client/formats/text.h"
#include "proto/contract.h"

#define ACCESS_LIST "system.posix_acl_access"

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

static bool copy_permissions(const char *path, int fd)
{
    struct stat old;
    if (stat(path, &old) != 0 || !give_to(fd, &old))
        return false;
    g_autofree char *list = g_malloc(XATTR_SIZE_MAX);
    ssize_t size = getxattr(path, ACCESS_LIST, list, XATTR_SIZE_MAX);
    if (size <= 0)
        fremovexattr(fd, ACCESS_LIST);
    else if (fsetxattr(fd, ACCESS_LIST, list, (size_t)size, 0) != 0)
        return false;
    return fchmod(fd, old.st_mode & 0777) == 0;
}

bool rewrite_private_file(const char *path, const char *text, GError **error)
{
    g_autofree char *failure = g_strdup_printf("cannot replace %s", path);
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0600);
    if (fd < 0)
        return fail_with_errno(failure, error);
    bool replaced =
        (copy_permissions(path, fd) && write_durably(fd, text) && rename(draft, path) == 0) ||
        fail_with_errno(failure, error);
    close(fd);
    if (!replaced)
        unlink(draft);
    return replaced && (sync_directory_of(path) || fail_with_errno(failure, error));
}
