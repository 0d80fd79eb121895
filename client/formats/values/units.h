/* Units of measure, as the names of columns and values spell them. */
#pragma once

/* Seconds per unit for a word such as "ms" or "minutes", or 0. */
double time_unit(const char *word);
