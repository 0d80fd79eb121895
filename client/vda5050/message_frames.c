#include "client/vda5050/message_frames.h"

#include <string.h>

enum {
    MAX_MESSAGE_BYTES = 4 << 20,
};

void framer_init(Framer *framer, FrameVisitor visit, void *data)
{
    *framer = (Framer){.visit = visit, .data = data, .message = g_string_new(NULL)};
}

void framer_clear(Framer *framer)
{
    g_string_free(framer->message, true);
}

void framer_flush(Framer *framer)
{
    GString *message = framer->message;
    if (message->len)
        framer->visit(framer->is_too_long ? NULL : message->str, message->len, framer->first_line,
                      framer->data);
    g_string_truncate(message, 0);
    framer->is_too_long = false;
}

/* An unindented line starts afresh, so a message that was cut off spoils no other. */
static void start_line(Framer *framer, char first)
{
    framer->line++;
    if (!g_ascii_isspace(first) && first != '}' && first != ']' && first != '"')
        framer_flush(framer);
    if (framer->message->len == 0)
        framer->first_line = framer->line;
    framer->line_may_end_message = framer->message->len == 0 || first == '}';
}

static void end_line(Framer *framer)
{
    GString *message = framer->message;
    size_t end = message->len;
    while (end > 0 && g_ascii_isspace(message->str[end - 1]))
        end--;
    g_string_truncate(message, end);
    if (framer->line_may_end_message && end > 0 && message->str[end - 1] == '}')
        framer_flush(framer);
}

void framer_feed(Framer *framer, const char *bytes, size_t size)
{
    for (const char *end = bytes + size; bytes < end;) {
        if (!framer->is_inside_line)
            start_line(framer, *bytes);
        const char *feed = memchr(bytes, '\n', (size_t)(end - bytes));
        const char *next = feed ? feed + 1 : end;
        framer->is_too_long |= framer->message->len > MAX_MESSAGE_BYTES;
        if (!framer->is_too_long)
            g_string_append_len(framer->message, bytes, next - bytes);
        framer->is_inside_line = !feed;
        if (feed)
            end_line(framer);
        bytes = next;
    }
}
