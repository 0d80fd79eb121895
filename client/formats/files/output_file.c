#include "client/formats/files/output_file.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "client/formats/files/text.h"

#define ACCESS_LIST "system.posix_acl_access"

/* The mode alone would give its group's rights to another group. */
static bool copy_permissions(const char *path, const struct stat *old, Ownership ownership, int fd)
{
    if (fchown(fd, old->st_uid, old->st_gid) != 0 &&
        (ownership == OWNER_MUST_STAY || fchown(fd, (uid_t)-1, old->st_gid) != 0))
        return false;
    g_autofree char *list = g_malloc(XATTR_SIZE_MAX);
    ssize_t size = getxattr(path, ACCESS_LIST, list, XATTR_SIZE_MAX);
    if (size <= 0)
        fremovexattr(fd, ACCESS_LIST);
    else if (fsetxattr(fd, ACCESS_LIST, list, (size_t)size, 0) != 0)
        return false;
    return fchmod(fd, old->st_mode & 0777) == 0;
}

bool replace_file(const char *path, Ownership ownership, FileWriter writer, void *data,
                  GError **error)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    g_autofree char *failure = g_strdup_printf("cannot %s %s", exists ? "replace" : "write", path);
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    bool is_private = exists || ownership == OWNER_MUST_STAY;
    int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, is_private ? 0600 : 0666);
    g_autoptr(FILE) file = fd < 0 ? NULL : fdopen(fd, "w");
    if (!file)
        return fail_with_errno(failure, error);
    bool is_ready =
        !exists || copy_permissions(path, &old, ownership, fd) || fail_with_errno(failure, error);
    if (is_ready && writer(file, data, error) &&
        ((fsync(fd) == 0 && rename(draft, path) == 0) || fail_with_errno(failure, error)))
        return true;
    unlink(draft);
    return false;
}

bool write_to_path(const char *path, FileWriter writer, void *data, GError **error)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return replace_file(path, OWNER_MAY_CHANGE, writer, data, error);
    g_autofree char *target = S_ISREG(info.st_mode) ? realpath(path, NULL) : NULL;
    if (target)
        return replace_file(target, OWNER_MAY_CHANGE, writer, data, error);
    g_autoptr(FILE) file = fopen(path, "we");
    return file ? writer(file, data, error) : fail_with_errno(path, error);
}
