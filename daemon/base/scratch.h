/* Work that needs much memory for a short while takes turns, if the process lacks room for it all.
 * For any thread, which may hold one reservation at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Without a gauge nothing waits. Set it while nothing is reserved. */
void scratch_set_gauge(bool (*has_room)(const void *data, size_t bytes), const void *data);

void scratch_reserve(size_t bytes);
void scratch_release(size_t bytes);

/* Whether anything is reserved or waits. */
bool scratch_is_in_use(void);
