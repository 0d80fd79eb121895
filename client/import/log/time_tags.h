/* Tags for times of day, such as shifts. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct TimeTags TimeTags;

/* Each period is TAG=HH:MM-HH:MM on the zone's clocks. `periods` may be NULL. */
TimeTags *time_tags_new(char **periods, GTimeZone *zone, GError **error);
void time_tags_free(TimeTags *tags);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TimeTags, time_tags_free)

/* Appends the tag of each period that holds this time. The names stay with `tags`. */
void time_tags_add(const TimeTags *tags, int64_t micros, GPtrArray *names);
