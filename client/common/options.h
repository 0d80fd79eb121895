/* What the command lines of enactl and enad-web have in common. */
#pragma once

#include <glib.h>

typedef enum {
    EXIT_OK = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_NO_ROUTE = 3,
} ExitCode;

/* Text options are declared as file names, which GOption does not convert from the locale. */
#define TEXT_OPTION(name, target, label, help)                                                     \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_FILENAME, target, help, label                                     \
    }
#define LIST_OPTION(name, target, label, help)                                                     \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, target, help, label                               \
    }
#define FLAG_OPTION(name, target, help)                                                            \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_NONE, target, help, NULL                                          \
    }
#define INT_OPTION(name, target, help)                                                             \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_INT, target, help, "N"                                            \
    }
#define SECONDS_OPTION(name, target, help)                                                         \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_DOUBLE, target, help, "SECONDS"                                   \
    }
#define METRES_OPTION(name, target, help)                                                          \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_DOUBLE, target, help, "METRES"                                    \
    }

#define USAGE_ERROR(error, ...)                                                                    \
    (g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, __VA_ARGS__), false)
