#include "client/import/log/time_tags.h"

#include "client/formats/values/dates.h"
#include "proto/contract.h"

enum {
    MINUTES_PER_DAY = 24 * 60,
};

typedef struct {
    char *tag;
    int first_minute;
    int minutes;
} Period;

struct TimeTags {
    GTimeZone *zone;
    size_t count;
    Period periods[];
};

/* Reads the hours and minutes that start at this group of the match. */
static int minute_of_day(const GMatchInfo *match, int group)
{
    g_autofree char *hours = g_match_info_fetch(match, group);
    g_autofree char *minutes = g_match_info_fetch(match, group + 1);
    return (int)(g_ascii_strtoll(hours, NULL, 10) * 60 +
                 (minutes ? g_ascii_strtoll(minutes, NULL, 10) : 0));
}

static bool parse_period(const char *text, Period *period)
{
    g_autoptr(GRegex) form = g_regex_new(
        "^(.+)=(\\d\\d?)(?::([0-5]\\d))?-(\\d\\d?)(?::([0-5]\\d))?$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, text, 0, &match))
        return false;
    int first = minute_of_day(match, 2);
    int end = minute_of_day(match, 4);
    *period = (Period){g_match_info_fetch(match, 1), first,
                       end > first ? end - first : end - first + MINUTES_PER_DAY};
    return first < MINUTES_PER_DAY && end <= MINUTES_PER_DAY && first != end &&
           check_name("", period->tag, NULL);
}

TimeTags *time_tags_new(char **periods, GTimeZone *zone, GError **error)
{
    size_t count = periods ? g_strv_length(periods) : 0;
    g_autoptr(TimeTags) tags = g_malloc0(sizeof *tags + count * sizeof(Period));
    tags->zone = g_time_zone_ref(zone);
    tags->count = count;
    for (size_t i = 0; i < count; i++) {
        if (!parse_period(periods[i], &tags->periods[i])) {
            g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                        "--tag-time '%s' is not a tag and a period, such as night=22:00-06:00",
                        periods[i]);
            return NULL;
        }
    }
    return g_steal_pointer(&tags);
}

void time_tags_free(TimeTags *tags)
{
    for (size_t i = 0; i < tags->count; i++)
        g_free(tags->periods[i].tag);
    g_time_zone_unref(tags->zone);
    g_free(tags);
}

void time_tags_add(const TimeTags *tags, int64_t micros, GPtrArray *names)
{
    if (tags->count == 0)
        return;
    int64_t minute = zone_minute_of_day(micros, tags->zone);
    for (size_t i = 0; i < tags->count; i++) {
        const Period *period = &tags->periods[i];
        int64_t into = (minute - period->first_minute) % MINUTES_PER_DAY;
        if ((into + MINUTES_PER_DAY) % MINUTES_PER_DAY < period->minutes)
            g_ptr_array_add(names, period->tag);
    }
}
