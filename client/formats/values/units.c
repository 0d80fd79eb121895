#include "client/formats/values/units.h"

#include <glib.h>

double time_unit(const char *word)
{
    static const struct {
        const char *word;
        double seconds;
    } units[] = {
        {"s", 1},        {"sec", 1},       {"secs", 1},      {"seconds", 1},
        {"ms", 1e-3},    {"msec", 1e-3},   {"millis", 1e-3}, {"milliseconds", 1e-3},
        {"us", 1e-6},    {"micros", 1e-6}, {"ns", 1e-9},     {"microseconds", 1e-6},
        {"min", 60},     {"mins", 60},     {"minutes", 60},  {"h", 3600},
        {"hours", 3600},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_ascii_strcasecmp(word, units[i].word) == 0)
            return units[i].seconds;
    return 0;
}
