/* An input file as UTF-8 lines. It can be read any number of times, even if it was a pipe. */
#pragma once

#include <stdint.h>

#include "client/formats/files/input_file.h"

typedef struct {
    GMappedFile *mapping;
    /* Set instead if the file was in another encoding. */
    char *converted;
    const char *start;
    size_t size;
} Text;

/* Starts zeroed. The bytes include the line's end, and are not NUL-terminated. */
typedef struct {
    const char *start;
    size_t size;
    size_t number;
    /* Where the next line starts. */
    size_t end_offset;
} Line;

/* Opens it as open_input_file does. The encoding NULL is UTF-8. */
Text *text_open_at_most(const char *path, const char *encoding, size_t max_bytes, GError **error);

static inline Text *text_open(const char *path, const char *encoding, GError **error)
{
    return text_open_at_most(path, encoding, SIZE_MAX, error);
}

void text_free(Text *text);

bool text_next_line(const Text *text, Line *line);

/* The first byte that is not white space, or 0 for a blank line. */
char line_first_byte(const Line *line);

/* Why the line is not text, or NULL. */
const char *line_problem(const Line *line);
