/* Arrays of integers as the JSON text that the schema stores. A general JSON library would spend
 * more time on these than all the rest of an imprint takes. */
#pragma once

#include "daemon/base/ids.h"
#include "daemon/base/pool.h"

/* Both replace the text of `out` and return it. No values give an empty text. */
const char *format_ids(GString *out, struct ids ids);
const char *format_numbers(GString *out, const int64_t *values, size_t count);

/* Both return false if the text is not such an array. An empty text has no values. */
bool parse_numbers(const char *text, struct pool *pool, int64_t **values, size_t *count);
/* Every ID must be at least `min` and below `bound`. */
bool parse_ids(const char *text, uint32_t min, uint64_t bound, struct pool *pool, struct ids *ids);
