#include "client/formats/files/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "client/formats/files/file_kinds.h"
#include "proto/contract.h"

#define GZIP_MARK "\x1f\x8b"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    RELEASE_BYTES = 8 << 20,
};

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
static GMappedFile *map_copy(int fd, size_t max_bytes, GError **error)
{
    gzFile input = gzdopen(fd, "r");
    if (!input)
        g_error("out of memory");
    g_autoptr(FILE) copy = open_scratch_file(error);
    bool copied = copy && copy_unpacked(input, copy, max_bytes, error);
    gzclose(input);
    return copied ? g_mapped_file_new_from_fd(fileno(copy), false, error) : NULL;
}

static bool is_plain_file(int fd)
{
    struct stat info;
    char start[2] = "";
    return fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && pread(fd, start, 2, 0) >= 0 &&
           memcmp(start, GZIP_MARK, 2) != 0;
}

static GMappedFile *map_path(const char *path, size_t max_bytes, GError **error)
{
    bool is_standard_input = g_str_equal(path, "-");
    int fd = is_standard_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        fail_with_errno("cannot open it", error);
        return NULL;
    }
    if (is_standard_input || !is_plain_file(fd))
        return map_copy(fd, max_bytes, error);
    GMappedFile *mapping = g_mapped_file_new_from_fd(fd, false, error);
    close(fd);
    return mapping;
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

static bool check_kind(const Text *text, GError **error)
{
    const char *kind = describe_unread_kind(text->start, text->size);
    return !kind || FAIL(error, INVALID_ARGUMENT, "it is %s", kind);
}

Text *text_open_at_most(const char *path, const char *encoding, size_t max_bytes, GError **error)
{
    Text text = {.mapping =
                     check_is_no_folder(path, error) ? map_path(path, max_bytes, error) : NULL};
    if (!text.mapping)
        return NULL;
    text.size = g_mapped_file_get_length(text.mapping);
    text.start = text.size ? g_mapped_file_get_contents(text.mapping) : "";
    if (!check_kind(&text, error) || !check_size(text.size, max_bytes, error)) {
        g_mapped_file_unref(text.mapping);
        return NULL;
    }
    if (encoding) {
        text.start = text.converted =
            g_convert(text.start, (gssize)text.size, "UTF-8", encoding, NULL, &text.size, error);
        g_clear_pointer(&text.mapping, g_mapped_file_unref);
    }
    return text.start ? g_memdup2(&text, sizeof text) : NULL;
}

void text_free(Text *text)
{
    if (text->mapping)
        g_mapped_file_unref(text->mapping);
    g_free(text->converted);
    g_free(text);
}

static size_t line_size(const char *start, size_t left)
{
    for (size_t size = 1; size < left; size++)
        if (start[size - 1] == '\n' || (start[size - 1] == '\r' && start[size] != '\n'))
            return size;
    return left;
}

bool text_next_line(const Text *text, Line *line)
{
    size_t offset = line->end_offset;
    if (offset == text->size)
        return false;
    line->start = text->start + offset;
    line->size = line_size(line->start, text->size - offset);
    line->end_offset += line->size;
    line->number++;
    /* On any line, since files get joined end to end. */
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (line->size >= mark && memcmp(line->start, BYTE_ORDER_MARK, mark) == 0) {
        line->start += mark;
        line->size -= mark;
    }
    /* Pages already read would otherwise stay resident. They come back if needed. */
    if (!text->converted && offset / RELEASE_BYTES != line->end_offset / RELEASE_BYTES)
        madvise(g_mapped_file_get_contents(text->mapping), offset, MADV_DONTNEED);
    return true;
}

Line text_first_line(const Text *text)
{
    Line line = {0};
    while (text_next_line(text, &line) && !line_first_byte(&line))
        continue;
    return line;
}

char line_first_byte(const Line *line)
{
    for (size_t i = 0; i < line->size; i++)
        if (!g_ascii_isspace(line->start[i]))
            return (char)(line->start[i] ? line->start[i] : '?');
    return 0;
}

const char *line_problem(const Line *line)
{
    const char *bad = NULL;
    if (g_utf8_validate_len(line->start, line->size, &bad))
        return NULL;
    if (*bad == '\0')
        return "holds a NUL byte: it is not text, or needs an --encoding such as UTF-16LE";
    return "is not UTF-8 text: give its --encoding, such as WINDOWS-1252 or UTF-16";
}
