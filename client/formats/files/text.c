#include "client/formats/files/text.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    RELEASE_BYTES = 8 << 20,
};

Text *text_open_at_most(const char *path, const char *encoding, size_t max_bytes, GError **error)
{
    int fd = open_input_file(path, max_bytes, error);
    if (fd < 0)
        return NULL;
    Text text = {.mapping = g_mapped_file_new_from_fd(fd, false, error)};
    close(fd);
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
