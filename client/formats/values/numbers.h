/* Numbers, durations and flags as people and spreadsheets write them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "client/formats/values/units.h"

/* The duration of a step that was not timed. */
#define UNTIMED (-1)

/* -1, 0 or 1, for sorting. */
#define COMPARE(one, other) (((one) > (other)) - ((one) < (other)))

typedef struct {
    /* '.' or ',' once an option or an unambiguous number has shown it. */
    char decimal_mark;
    /* The mark to expect until then. */
    char likely_mark;
    /* The mark of a number such as 1.200 that was read as a decimal before then. */
    char assumed_mark;
} NumberStyle;

/* Spreadsheets separate cells by semicolons where the comma marks decimals. */
static inline char likely_decimal_mark(char separator)
{
    return separator == ';' ? ',' : '.';
}

/* Whatever the case. `words` ends in NULL, or is NULL. */
bool is_one_of(const char *word, const char *const *words);

/* Reads true, yes, 1 and their opposites. */
bool parse_flag(const char *text, bool *value);

/* An empty cell, or a word such as "n/a" or "none". */
bool is_missing_value(const char *text);

/* Reads the number at the start of the text. `rest` is what follows it. */
bool parse_number(NumberStyle *style, const char *text, double *value, const char **rest,
                  GError **error);

/* Reads a text that is one number, with or without a sign. */
bool parse_signed_number(NumberStyle *style, const char *text, double *value, GError **error);

/* The same in metres or metres a second. `unit` applies unless the text has its own, as "80 cm". */
bool parse_measure(NumberStyle *style, const char *text, Quantity quantity, double unit,
                   double *value, GError **error);

/* Converts a bare number from its column's unit. */
bool apply_unit(Quantity quantity, double unit, double *value, GError **error);

/* Reads "12.5", "12,5", "800 ms" or "0:01:05.2" as microseconds. A missing value is UNTIMED.
 * `unit` is the seconds that a bare number counts, and 0 means 1. */
bool parse_duration(NumberStyle *style, const char *text, double unit, int64_t *micros,
                    GError **error);

int64_t seconds_to_micros(double seconds);
