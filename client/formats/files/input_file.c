#include "client/formats/files/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "client/formats/files/file_kinds.h"
#include "proto/contract.h"

#define GZIP_MARK "\x1f\x8b"

bool fail_with_errno(const char *what, GError **error)
{
    int code = errno;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(code), "%s: %s", what,
                g_strerror(code));
    return false;
}

FILE *open_scratch_file(GError **error)
{
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp("enactl-XXXXXX", &path, error);
    if (fd < 0)
        return NULL;
    unlink(path);
    FILE *file = fdopen(fd, "w+");
    if (!file) {
        fail_with_errno("cannot open a temporary file", error);
        close(fd);
    }
    return file;
}

static bool check_size(size_t size, size_t max_bytes, GError **error)
{
    return size <= max_bytes ||
           FAIL(error, LIMIT_EXCEEDED, "it is larger than %zu MiB", max_bytes >> 20);
}

/* zlib passes on unchanged what is not gzip. */
static bool copy_unpacked(gzFile input, FILE *copy, size_t max_bytes, GError **error)
{
    char block[1 << 16];
    size_t size = 0;
    for (int count = 0; (count = gzread(input, block, sizeof block)) > 0;) {
        if (!check_size(size += (size_t)count, max_bytes, error))
            return false;
        if (fwrite(block, (size_t)count, 1, copy) != 1 || fflush(copy) != 0)
            return fail_with_errno("cannot write a temporary file", error);
    }
    int code = Z_OK;
    gzerror(input, &code);
    if (code == Z_ERRNO)
        return fail_with_errno("cannot read it", error);
    return code == Z_OK || FAIL(error, INVALID_ARGUMENT, "its gzip data is %s",
                                code == Z_BUF_ERROR ? "cut short" : "damaged");
}

/* Closes the descriptor. */
static int open_copy(int fd, size_t max_bytes, GError **error)
{
    gzFile input = gzdopen(fd, "r");
    if (!input)
        g_error("out of memory");
    g_autoptr(FILE) copy = open_scratch_file(error);
    bool copied = copy && copy_unpacked(input, copy, max_bytes, error);
    gzclose(input);
    if (!copied)
        return -1;
    rewind(copy);
    int kept = dup(fileno(copy));
    if (kept < 0)
        fail_with_errno("cannot open a temporary file", error);
    return kept;
}

static bool is_plain_file(int fd)
{
    struct stat info;
    char start[2] = "";
    return fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && pread(fd, start, 2, 0) >= 0 &&
           memcmp(start, GZIP_MARK, 2) != 0;
}

/* A ROS 2 bag is a folder. */
static bool check_is_no_folder(const char *path, GError **error)
{
    if (g_str_equal(path, "-") || !g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    g_autofree char *index = g_build_filename(path, "metadata.yaml", NULL);
    return FAIL(error, INVALID_ARGUMENT, "it is %s",
                g_file_test(index, G_FILE_TEST_EXISTS) ? "a ROS 2 bag: " READ_THE_BAG
                                                       : "a folder: give one of its files");
}

static bool check_content(int fd, size_t max_bytes, GError **error)
{
    char start[KIND_BYTES];
    struct stat info;
    ssize_t count = pread(fd, start, sizeof start, 0);
    if (count < 0 || fstat(fd, &info) != 0)
        return fail_with_errno("cannot read it", error);
    const char *kind = describe_unread_kind(start, (size_t)count);
    return kind ? FAIL(error, INVALID_ARGUMENT, "it is %s", kind)
                : check_size((size_t)info.st_size, max_bytes, error);
}

int open_input_file(const char *path, size_t max_bytes, GError **error)
{
    if (!check_is_no_folder(path, error))
        return -1;
    bool is_standard_input = g_str_equal(path, "-");
    int fd = is_standard_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        fail_with_errno("cannot open it", error);
    else if (is_standard_input || !is_plain_file(fd))
        fd = open_copy(fd, max_bytes, error);
    if (fd < 0 || check_content(fd, max_bytes, error))
        return fd;
    close(fd);
    return -1;
}
