#include "client/cli/drawings/svg.h"

#include "client/formats/files/output_file.h"
#include "client/formats/files/text.h"

void svg_add(GString *svg, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append_c(g_string_append(svg, line), '\n');
}

GString *svg_begin(double height, const char *title, const char *caption)
{
    GString *svg = g_string_new(NULL);
    svg_add(svg,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%.0f' viewBox='0 0 %d %.0f'"
            " font-family='sans-serif' font-size='12' fill='#1e293b' stroke-linecap='round'"
            " stroke-linejoin='round'>",
            SVG_WIDTH, height, SVG_WIDTH, height);
    svg_add(svg, "<title>%s</title>", title);
    svg_add(svg, "<rect width='100%%' height='100%%' fill='white'/>");
    svg_add(svg, "<text x='%d' y='44' font-size='20' font-weight='bold'>%s</text>", SVG_MARGIN,
            title);
    svg_add(svg, "<text x='%d' y='68' font-size='13' fill='#64748b'>%s</text>", SVG_MARGIN,
            caption);
    return svg;
}

static bool write_text(FILE *file, void *text, GError **error)
{
    return (fputs(text, file) >= 0 && fflush(file) == 0) ||
           fail_with_errno("cannot write the drawing", error);
}

bool svg_finish(GString *svg, const char *path, GError **error)
{
    g_autofree char *text = g_string_free(g_string_append(svg, "</svg>\n"), false);
    return is_standard_output(path) ? write_text(stdout, text, error)
                                    : write_to_path(path, write_text, text, error);
}
