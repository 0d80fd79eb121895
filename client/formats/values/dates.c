#include "client/formats/values/dates.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "proto/contract.h"

enum {
    SECONDS_PER_DAY = 86400,
    SERIAL_OF_1970 = 25569,
    /* Serial numbers of the years 1982 to 2064. */
    FIRST_LIKELY_SERIAL = 30000,
    LAST_LIKELY_SERIAL = 60000,
    /* Three years. A smaller number of seconds is no Unix time. */
    MIN_UNIX_SECONDS = 100000000,
};

/* 9999-12-31. */
#define MAX_UNIX_SECONDS 253402300799.0

/* In each list, a pattern comes before any other that matches a prefix of the same text. */
static const char *const PLAIN_DATES[] = {
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y",     "%d-%b-%Y",         "%d-%b-%y", "%b %d, %Y",
    "%b %d %Y", "%d.%m.%Y", "%d.%m.%y", "%a, %d %b %Y", "%A, %B %d %Y, at", NULL};
static const char *const DAY_FIRST_DATES[] = {"%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y", NULL};
static const char *const MONTH_FIRST_DATES[] = {"%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y", NULL};
static const char *const CLOCK_TIMES[] = {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M", NULL};

bool date_style_init(DateStyle *style, const char *format, const char *zone, GError **error)
{
    static const char *const names[] = {"auto", "dmy", "mdy", "serial", "elapsed"};
    *style = (DateStyle){.format = format ? TIME_PATTERN : TIME_AUTO, .pattern = format};
    for (size_t i = 0; format && i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(format, names[i]))
            style->format = (TimeFormat)i;
    if (format && style->format == TIME_PATTERN && !strchr(format, '%')) {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "--time-format '%s' is not dmy, mdy, serial, elapsed or a strptime pattern",
                    format);
        return false;
    }
    style->zone = g_strcmp0(zone, "local") == 0 ? g_time_zone_new_local()
                                                : g_time_zone_new_identifier(zone ? zone : "UTC");
    if (!style->zone)
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "--timezone '%s' is not a zone such as Europe/Berlin, +02:00 or local", zone);
    return style->zone != NULL;
}

void date_style_clear(DateStyle *style)
{
    g_clear_pointer(&style->zone, g_time_zone_unref);
}

/* Returns the text after the date, or NULL. */
static const char *match_date(const char *text, const char *const *patterns, struct tm *date)
{
    for (; *patterns; patterns++) {
        *date = (struct tm){0};
        const char *rest = strptime(text, *patterns, date);
        /* %Y also takes a day or a two-digit year, as a year of the first century. */
        if (rest && date->tm_year >= 0 && !g_ascii_isdigit(*rest))
            return rest;
    }
    return NULL;
}

bool learn_date_order(DateStyle *style, const char *text)
{
    if (style->format != TIME_AUTO)
        return false;
    struct tm date;
    bool day_first = match_date(text, DAY_FIRST_DATES, &date);
    bool month_first = match_date(text, MONTH_FIRST_DATES, &date);
    if (day_first != month_first)
        style->format = day_first ? TIME_DAY_FIRST : TIME_MONTH_FIRST;
    return day_first && month_first;
}

static int64_t micros_of(GDateTime *time)
{
    return g_date_time_to_unix(time) * G_USEC_PER_SEC + g_date_time_get_microsecond(time);
}

static bool parse_iso(const DateStyle *style, const char *text, Moment *moment)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, style->zone);
    if (time)
        *moment = (Moment){MOMENT_INSTANT, micros_of(time)};
    return time != NULL;
}

/* `tail` is what followed the seconds: a fraction, a zone, both or nothing. */
static bool finish_time(const DateStyle *style, const struct tm *parts, const char *tail,
                        Moment *moment)
{
    g_autoptr(GString) iso = g_string_new(NULL);
    g_string_printf(iso, "%04d-%02d-%02dT%02d:%02d:%02d%s", parts->tm_year + 1900,
                    parts->tm_mon + 1, parts->tm_mday, parts->tm_hour, parts->tm_min, parts->tm_sec,
                    tail);
    g_string_replace(iso, " hours", "", 0);
    g_string_replace(iso, " ", "", 0);
    g_string_replace(iso, "UTC", "Z", 0);
    g_string_replace(iso, "GMT", "Z", 0);
    return !g_ascii_isdigit(*tail) && parse_iso(style, iso->str, moment);
}

static bool add_clock_time(const DateStyle *style, const struct tm *date, const char *text,
                           Moment *moment)
{
    text += strspn(text, " ,T");
    if (!*text) {
        bool valid = finish_time(style, date, "", moment);
        moment->kind = MOMENT_DAY;
        return valid;
    }
    for (const char *const *pattern = CLOCK_TIMES; *pattern; pattern++) {
        struct tm parts = *date;
        const char *tail = strptime(text, *pattern, &parts);
        if (tail)
            return finish_time(style, &parts, tail, moment);
    }
    return false;
}

static bool parse_by_pattern(const DateStyle *style, const char *text, Moment *moment)
{
    struct tm parts = {0};
    const char *tail = strptime(text, style->pattern, &parts);
    if (!tail || !strstr(style->pattern, "%z"))
        return tail && finish_time(style, &parts, tail, moment);
    if (*tail || !finish_time(style, &parts, "Z", moment))
        return false;
    moment->micros -= parts.tm_gmtoff * G_USEC_PER_SEC;
    return true;
}

static bool parse_spelled_date(const DateStyle *style, const char *text, Moment *moment,
                               GError **error)
{
    struct tm date;
    const char *rest = match_date(text, PLAIN_DATES, &date);
    if (!rest) {
        rest = match_date(
            text, style->format == TIME_MONTH_FIRST ? MONTH_FIRST_DATES : DAY_FIRST_DATES, &date);
        if (rest && style->format == TIME_AUTO && date.tm_mday != date.tm_mon + 1)
            return FAIL(error, INVALID_ARGUMENT,
                        "'%s' may have the day or the month first: give --time-format dmy or mdy",
                        text);
    }
    if (rest && add_clock_time(style, &date, rest, moment))
        return true;
    return FAIL(error, INVALID_ARGUMENT,
                "'%s' is not a date such as 2024-03-31 14:05:00: correct it, or give its "
                "--time-format",
                text);
}

/* A serial number is a wall-clock time, and a double holds it to about a millisecond. */
static int64_t serial_to_micros(const DateStyle *style, double serial)
{
    int64_t millis = llround((serial - SERIAL_OF_1970) * SECONDS_PER_DAY * 1000);
    int64_t local = millis / 1000;
    int interval = g_time_zone_adjust_time(style->zone, G_TIME_TYPE_STANDARD, &local);
    return (millis - g_time_zone_get_offset(style->zone, interval) * 1000LL) * 1000;
}

/* Unix times in seconds, milli-, micro- and nanoseconds are a thousandfold apart. */
static double unit_from_size(double value)
{
    double unit = 1;
    while (value * unit >= MIN_UNIX_SECONDS * 1000.0 && unit > 2e-9)
        unit /= 1000;
    return unit;
}

static bool number_to_moment(const DateStyle *style, const char *text, double value, double unit,
                             Moment *moment, GError **error)
{
    if (style->format == TIME_SERIAL) {
        if (!check_range("the serial date", value, 1, 2958465, error))
            return false;
        *moment = (Moment){MOMENT_INSTANT, serial_to_micros(style, value)};
        return true;
    }
    bool automatic = style->format != TIME_ELAPSED;
    /* Under a name such as "time (UTC)", a Unix time still shows its unit by its size. */
    if (unit == UNKNOWN_UNIT && !(automatic && value >= MIN_UNIX_SECONDS))
        return apply_unit(QUANTITY_TIME, unit, &value, error);
    if (automatic && unit == 0 && value >= FIRST_LIKELY_SERIAL && value <= LAST_LIKELY_SERIAL)
        return FAIL(error, INVALID_ARGUMENT,
                    "'%s' may be a spreadsheet's date or a count of seconds: give --time-format "
                    "serial or elapsed",
                    text);
    if (unit <= 0)
        unit = automatic ? unit_from_size(value) : 1;
    if (!check_range("the time", value * unit, 0, MAX_UNIX_SECONDS, error))
        return false;
    *moment =
        (Moment){!automatic || value * unit < MIN_UNIX_SECONDS ? MOMENT_ELAPSED : MOMENT_INSTANT,
                 llround(value * (unit * G_USEC_PER_SEC))};
    return true;
}

/* 20240331 and 20240331140500 are dates, not counts. */
static bool parse_compact_date(const DateStyle *style, const char *text, Moment *moment)
{
    size_t length = strlen(text);
    if ((length != 8 && length != 14) || !g_str_has_prefix(text, "20"))
        return false;
    g_autofree char *iso = g_strdup_printf("%.8sT%s", text, length == 8 ? "000000" : text + 8);
    if (style->format != TIME_AUTO || !parse_iso(style, iso, moment))
        return false;
    moment->kind = length == 8 ? MOMENT_DAY : MOMENT_INSTANT;
    return true;
}

bool parse_moment(DateStyle *style, const char *text, double unit, Moment *moment, GError **error)
{
    *moment = (Moment){MOMENT_NONE, 0};
    if (is_missing_value(text))
        return true;
    if (style->format == TIME_PATTERN)
        return parse_by_pattern(style, text, moment) ||
               FAIL(error, INVALID_ARGUMENT, "'%s' is not a whole date of the form '%s'", text,
                    style->pattern);
    if (parse_iso(style, text, moment) || parse_compact_date(style, text, moment))
        return true;
    double value = 0;
    const char *rest = NULL;
    NumberStyle numbers = style->numbers;
    if (!parse_number(&numbers, text, &value, &rest, NULL) || *rest)
        return parse_spelled_date(style, text, moment, error);
    style->numbers = numbers;
    return number_to_moment(style, text, value, unit, moment, error);
}

char *format_time(int64_t micros)
{
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
    g_autoptr(GDateTime) time = g_date_time_add(epoch, micros);
    if (!time)
        return g_strdup_printf("%" G_GINT64_FORMAT, micros);
    return g_date_time_format(time, micros % G_USEC_PER_SEC ? "%C%y-%m-%dT%H:%M:%S.%fZ"
                                                            : "%C%y-%m-%dT%H:%M:%SZ");
}

int zone_offset_seconds(GTimeZone *zone, int64_t micros)
{
    return g_time_zone_get_offset(
        zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, micros / G_USEC_PER_SEC));
}

unsigned zone_minute_of_day(int64_t micros, GTimeZone *zone)
{
    int64_t local = micros + zone_offset_seconds(zone, micros) * G_TIME_SPAN_SECOND;
    return (unsigned)((local % G_TIME_SPAN_DAY + G_TIME_SPAN_DAY) % G_TIME_SPAN_DAY /
                      G_TIME_SPAN_MINUTE);
}
