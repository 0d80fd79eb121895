/* What the cost model learns from: an action's passages, and which of them make its sample. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum ending {
    /* At another node. With a map, at the edge's end. */
    ENDING_MOVED_ON,
    /* The robot stayed, or strayed from its edge of the map, and did not try again. */
    ENDING_GAVE_UP,
    ENDING_LOST,
};

enum {
    STANDSTILL = 0
};

/* The actions just before and after a passage, or STANDSTILL. */
struct turn {
    uint32_t before;
    uint32_t after;
};

/* The consecutive tries of one action within one episode. */
struct passage {
    int64_t time_us;
    /* Of all its tries together; 0 if untimed. */
    double seconds;
    uint32_t tries;
    /* In the site's time zone, from 0 at Monday's midnight. */
    uint8_t hour_of_week;
    uint8_t ending;
    /* Whole seconds since its episode began, as far as they fit. */
    uint16_t seconds_in;
    struct turn turn;
};

enum {
    /* More tries than this are a blockage that the robot sat out. An action that works on one try
     * in five needs more on only one passage in a thousand. */
    MAX_SLIP_TRIES = 32,
};

static inline bool passage_failed(const struct passage *passage)
{
    return passage->ending != ENDING_MOVED_ON || passage->tries > MAX_SLIP_TRIES;
}

/* The newest passages show the present, one an hour shows the rhythm of over a week, and one a day
 * keeps in mind how quick the action was weeks ago. */
enum {
    SAMPLE_NEWEST = 64,
    SAMPLE_HOURLY_UNTIL = 224,
    SAMPLE_MAX = 256,
};

/* Offer an action's passages newest first, with the number kept so far and the last one kept. */
static inline bool sample_keeps(uint32_t kept, int64_t last_kept_us, int64_t time_us)
{
    int64_t period = kept < SAMPLE_HOURLY_UNTIL ? G_TIME_SPAN_HOUR : G_TIME_SPAN_DAY;
    return kept < SAMPLE_NEWEST || (kept < SAMPLE_MAX && time_us / period != last_kept_us / period);
}

/* In floating point, so that no date can overflow it. */
static inline double hours_between(int64_t earlier_us, int64_t later_us)
{
    return ((double)later_us - (double)earlier_us) / G_TIME_SPAN_HOUR;
}
