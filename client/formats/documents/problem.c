#include "client/formats/documents/problem.h"

void fail_at(GError **problem, FilePlace place, const char *format, ...)
{
    if (*problem)
        return;
    va_list arguments;
    va_start(arguments, format);
    *problem = g_error_new_valist(ENAD_ERROR, ENAD__V1__ERROR_CODE__ERROR_CODE_INVALID_ARGUMENT,
                                  format, arguments);
    va_end(arguments);
    if (place.column)
        g_prefix_error(problem, "line %u, column %u: ", place.line, place.column);
    else
        g_prefix_error(problem, "line %u: ", place.line);
}
