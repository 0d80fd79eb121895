#include "client/formats/files/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    RELEASE_BYTES = 8 << 20,
    SCAN_BYTES = 4096,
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

static GMappedFile *map_copy(int fd, GError **error)
{
    g_autoptr(FILE) copy = open_scratch_file(error);
    if (!copy)
        return NULL;
    char block[1 << 16];
    ssize_t count = 0;
    while ((count = read(fd, block, sizeof block)) > 0)
        if (fwrite(block, (size_t)count, 1, copy) != 1)
            break;
    if (count == 0 && fflush(copy) == 0)
        return g_mapped_file_new_from_fd(fileno(copy), false, error);
    fail_with_errno(count < 0 ? "cannot read it" : "cannot write a temporary file", error);
    return NULL;
}

static GMappedFile *map_path(const char *path, GError **error)
{
    if (g_str_equal(path, "-"))
        return map_copy(STDIN_FILENO, error);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        fail_with_errno("cannot open it", error);
        return NULL;
    }
    struct stat info;
    GMappedFile *mapping = fstat(fd, &info) == 0 && S_ISREG(info.st_mode)
                               ? g_mapped_file_new_from_fd(fd, false, error)
                               : map_copy(fd, error);
    close(fd);
    return mapping;
}

Text *text_open(const char *path, const char *encoding, GError **error)
{
    Text text = {.mapping = map_path(path, error)};
    if (!text.mapping)
        return NULL;
    text.size = g_mapped_file_get_length(text.mapping);
    text.start = text.size ? g_mapped_file_get_contents(text.mapping) : "";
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

/* Scans in blocks, so that a file with only CRs is not searched to its end for every line. */
static size_t line_size(const char *start, size_t left)
{
    for (size_t at = 0; at < left; at += SCAN_BYTES) {
        size_t block = MIN(left - at, SCAN_BYTES);
        const char *feed = memchr(start + at, '\n', block);
        const char *carriage = memchr(start + at, '\r', feed ? (size_t)(feed - start) - at : block);
        if (carriage) {
            size_t size = (size_t)(carriage - start) + 1;
            return size < left && start[size] == '\n' ? size + 1 : size;
        }
        if (feed)
            return (size_t)(feed - start) + 1;
    }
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

char line_first_byte(const Line *line)
{
    for (size_t i = 0; i < line->size; i++)
        if (!g_ascii_isspace(line->start[i]))
            return (char)(line->start[i] ? line->start[i] : '?');
    return 0;
}

/* Without a branch, so that the compiler checks many bytes at once. */
static bool is_ascii_without_nul(const Line *line)
{
    unsigned char bits = 0;
    for (size_t i = 0; i < line->size; i++)
        bits |= (unsigned char)(line->start[i] | (line->start[i] - 1));
    return bits < 0x80;
}

const char *line_problem(const Line *line)
{
    const char *bad = NULL;
    if (is_ascii_without_nul(line) || g_utf8_validate_len(line->start, line->size, &bad))
        return NULL;
    if (*bad == '\0')
        return "holds a NUL byte: it is not text, or needs an --encoding such as UTF-16LE";
    return "is not UTF-8 text: give its --encoding, such as WINDOWS-1252 or UTF-16";
}
