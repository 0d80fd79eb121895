/* The frame that enactl's drawings share. */
#pragma once

#include "client/cli/output/print.h"

enum {
    SVG_WIDTH = 900,
    SVG_MARGIN = 40,
    /* Where the drawing may start, below the title and the caption. */
    SVG_TOP = 96,
};

GString *svg_begin(double height, const char *title, const char *caption);

/* Appends a line. Strings among the arguments are escaped for XML, and must be free of control
 * characters: pass names through phrase_printable. */
G_GNUC_PRINTF(2, 3) void svg_add(GString *svg, const char *format, ...);

/* Ends, writes and frees the drawing. */
bool svg_finish(GString *svg, const char *path, GError **error);

/* Accepts NULL. */
static inline bool is_standard_output(const char *path)
{
    return g_strcmp0(path, "-") == 0;
}
