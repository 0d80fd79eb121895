/* Cuts the output of mosquitto_sub into messages: JSON objects, each perhaps after its topic.
 * A message is one line, or is pretty-printed with every line but the first and last indented. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* `text` is NULL for a message that was too long to hold. It may be altered. */
typedef void (*FrameVisitor)(char *text, size_t size, size_t line, void *data);

typedef struct {
    FrameVisitor visit;
    void *data;
    GString *message;
    bool is_too_long;
    bool is_inside_line;
    bool line_may_end_message;
    size_t first_line;
    size_t line;
} Framer;

void framer_init(Framer *framer, FrameVisitor visit, void *data);
void framer_clear(Framer *framer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Framer, framer_clear)

void framer_feed(Framer *framer, const char *bytes, size_t size);

/* Passes on what is left, whole or not. */
void framer_flush(Framer *framer);
