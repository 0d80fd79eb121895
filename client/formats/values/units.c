#include "client/formats/values/units.h"

#include <glib.h>
#include <string.h>

typedef struct {
    /* Each has a space on both sides. */
    const char *words;
    double size;
} Unit;

static const Unit TIMES[] = {
    {" s sec secs second seconds ", 1},
    {" ms msec msecs millis millisecond milliseconds ", 1e-3},
    {" us µs μs usec micros microsecond microseconds ", 1e-6},
    {" ns nsec nanos nanosecond nanoseconds ", 1e-9},
    {" min mins minute minutes ", 60},
    {" h hr hrs hour hours ", 3600},
    {" days ", 86400},
    {NULL, 0},
};

static const Unit LENGTHS[] = {
    {" m metre metres meter meters ", 1},
    {" mm millimetre millimetres millimeter millimeters ", 1e-3},
    {" cm centimetre centimetres centimeter centimeters ", 1e-2},
    {" km kilometre kilometres kilometer kilometers ", 1e3},
    {" in inch inches ", 0.0254},
    {" ft foot feet ", 0.3048},
    {" yd yard yards ", 0.9144},
    {" mi mile miles ", 1609.344},
    {NULL, 0},
};

/* Those that are not written as a length and a time. */
static const Unit SPEEDS[] = {
    {" mps ", 1},       {" mmps ", 1e-3},  {" kph kmph ", 1 / 3.6},
    {" mph ", 0.44704}, {" fps ", 0.3048}, {" fpm ", 0.3048 / 60},
    {NULL, 0},
};

static double look_up(const Unit *units, const char *word, size_t size)
{
    g_autofree char *lower = g_ascii_strdown(word, (gssize)size);
    g_autofree char *spaced = g_strconcat(" ", lower, " ", NULL);
    for (; units->words && !strchr(lower, ' '); units++)
        if (strstr(units->words, spaced))
            return units->size;
    return 0;
}

/* As in "km/h", "km_h", "km per hour" or "kmh". */
static double find_length_per_time(const char *text)
{
    enum {
        LONGEST_LENGTH_WORD = 11
    };
    for (size_t size = 1; size <= LONGEST_LENGTH_WORD && text[size - 1]; size++) {
        const char *time = text + size + strspn(text + size, " /_");
        if (g_ascii_strncasecmp(time, "per", 3) == 0)
            time += 3 + strspn(time + 3, " _");
        double metres = look_up(LENGTHS, text, size);
        double seconds = look_up(TIMES, time, strlen(time));
        /* Nobody counts by the millisecond, and "mms" is mm/s. */
        if (metres > 0 && seconds >= 1)
            return metres / seconds;
    }
    return 0;
}

double find_unit(Quantity quantity, const char *text)
{
    static const Unit *const tables[] = {NULL, TIMES, LENGTHS, SPEEDS};
    double unit = quantity ? look_up(tables[quantity], text, strlen(text)) : 0;
    return unit == 0 && quantity == QUANTITY_SPEED ? find_length_per_time(text) : unit;
}

const char *usual_units(Quantity quantity)
{
    static const char *const lists[] = {"", "s, ms, min or h", "m, mm, cm, km or ft",
                                        "m/s, mm/s, m/min or km/h"};
    return lists[quantity];
}
