/* enad and enactl must agree on where the lines of a tokens file end. */
#pragma once

#include <glib.h>

/* At LF, CR LF or CR. */
static inline GStrv split_token_lines(const char *text)
{
    g_autoptr(GString) uniform = g_string_new(text);
    g_string_replace(uniform, "\r\n", "\n", 0);
    return g_strsplit_set(uniform->str, "\r\n", -1);
}
