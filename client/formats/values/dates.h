/* Dates and times as logs and spreadsheets write them. Nothing depends on TZ or the locale. */
#pragma once

#include "client/formats/values/numbers.h"

typedef enum {
    TIME_AUTO,
    TIME_DAY_FIRST,
    TIME_MONTH_FIRST,
    /* Days since 1899-12-30, as spreadsheets count. */
    TIME_SERIAL,
    /* Seconds on a clock of the log's own. */
    TIME_ELAPSED,
    TIME_PATTERN,
} TimeFormat;

typedef struct {
    TimeFormat format;
    /* For TIME_PATTERN, in strptime's notation. */
    const char *pattern;
    /* For times that name no zone. */
    GTimeZone *zone;
    NumberStyle numbers;
} DateStyle;

typedef enum {
    MOMENT_NONE,
    MOMENT_ELAPSED,
    MOMENT_DAY,
    MOMENT_INSTANT,
} MomentKind;

typedef struct {
    MomentKind kind;
    /* Since 1970-01-01 UTC, unless elapsed. */
    int64_t micros;
} Moment;

/* Takes the values of --time-format and --timezone, which may be NULL. */
bool date_style_init(DateStyle *style, const char *format, const char *zone, GError **error);
void date_style_clear(DateStyle *style);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DateStyle, date_style_clear)

/* Settles the order of day and month if this date shows it. Returns whether it is still open. */
bool learn_date_order(DateStyle *style, const char *text);

/* `unit` is the seconds that a bare number counts, or 0 to tell from its size. */
bool parse_moment(DateStyle *style, const char *text, double unit, Moment *moment, GError **error);

/* ISO 8601 in UTC, with microseconds if there are any. */
char *format_time(int64_t micros);

int zone_offset_seconds(GTimeZone *zone, int64_t micros);
/* By the zone's clocks. */
unsigned zone_minute_of_day(int64_t micros, GTimeZone *zone);
