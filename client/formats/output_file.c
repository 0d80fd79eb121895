#include "client/formats/output_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/formats/text.h"

/* An export that fails half-way must not replace the last good one. */
static bool replace_file(const char *path, mode_t mode, FileWriter writer, void *data,
                         GError **error)
{
    g_autofree char *draft_path = g_strconcat(path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(draft_path, O_WRONLY | O_CLOEXEC, (int)mode);
    g_autoptr(FILE) file = fd < 0 ? NULL : fdopen(fd, "w");
    if (!file)
        return fail_with_errno(path, error);
    if (writer(file, data, error) &&
        ((fsync(fd) == 0 && rename(draft_path, path) == 0) || fail_with_errno(path, error)))
        return true;
    unlink(draft_path);
    return false;
}

bool write_to_path(const char *path, FileWriter writer, void *data, GError **error)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return replace_file(path, 0666, writer, data, error);
    g_autofree char *target = S_ISREG(info.st_mode) ? realpath(path, NULL) : NULL;
    if (target)
        return replace_file(target, info.st_mode & 0777, writer, data, error);
    g_autoptr(FILE) file = fopen(path, "we");
    return file ? writer(file, data, error) : fail_with_errno(path, error);
}
