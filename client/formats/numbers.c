#include "client/formats/numbers.h"

#include <math.h>
#include <string.h>

#include "client/formats/columns.h"
#include "proto/contract.h"

bool is_missing_value(const char *text)
{
    static const char *const words[] = {"", "-", "?", "n/a", "na", "none", "null", "unknown"};
    if (g_ascii_isdigit(*text))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(text, words[i]) == 0)
            return true;
    return false;
}

int64_t seconds_to_micros(double seconds)
{
    return llround(seconds * G_USEC_PER_SEC);
}

static size_t count_digits(const char *text)
{
    size_t count = 0;
    while (g_ascii_isdigit(text[count]))
        count++;
    return count;
}

/* Fails if the mark after the first `whole` digits may be separating thousands. */
static bool check_mark(NumberStyle *style, const char *text, size_t whole, GError **error)
{
    char mark = text[whole];
    if (mark == style->decimal_mark)
        return true;
    if (whole == 0 || whole > 3 || *text == '0' || count_digits(text + whole + 1) != 3) {
        if (!style->decimal_mark)
            style->decimal_mark = mark;
        return true;
    }
    if (style->decimal_mark)
        return FAIL(error, INVALID_ARGUMENT,
                    "'%s' seems to have a thousands separator, as the decimal mark is '%c': "
                    "remove it",
                    text, style->decimal_mark);
    if (mark == '.' || mark == style->likely_mark)
        return true;
    return FAIL(error, INVALID_ARGUMENT,
                "the comma in '%s' may mark decimals or thousands: give --decimal comma, or "
                "remove it",
                text);
}

bool parse_number(NumberStyle *style, const char *text, double *value, const char **rest,
                  GError **error)
{
    size_t whole = count_digits(text);
    char mark = text[whole];
    if ((mark == '.' || mark == ',') && !check_mark(style, text, whole, error))
        return false;
    g_autofree char *with_point = mark == ',' ? g_strdup(text) : NULL;
    if (with_point)
        with_point[whole] = '.';
    const char *start = with_point ? with_point : text;
    char *end = NULL;
    *value = g_ascii_strtod(start, &end);
    *rest = text + (end - start);
    if (end == start || !isfinite(*value) || g_ascii_tolower(mark) == 'x')
        return FAIL(error, INVALID_ARGUMENT, "'%s' is not a number", text);
    return true;
}

bool parse_signed_number(NumberStyle *style, const char *text, double *value, GError **error)
{
    size_t minus = g_str_has_prefix(text, "−") ? strlen("−") : *text == '-';
    const char *digits = text + minus + (*text == '+');
    const char *rest = digits;
    bool is_numeric = g_ascii_isdigit(*digits) || *digits == '.' || *digits == ',';
    if (is_numeric && !parse_number(style, digits, value, &rest, error))
        return false;
    if (!is_numeric || *rest)
        return FAIL(error, INVALID_ARGUMENT, "'%s' is not a number", text);
    *value = minus ? -*value : *value;
    return true;
}

/* The rest of H:MM:SS, from the first colon. */
static bool add_clock_parts(NumberStyle *style, const char **rest, double *seconds)
{
    const char *text = *rest;
    if (count_digits(text + 1) != 2 || text[3] != ':' || count_digits(text + 4) != 2)
        return false;
    double last = 0;
    if (!parse_number(style, text + 4, &last, rest, NULL))
        return false;
    *seconds = *seconds * 3600 + g_ascii_strtod(text + 1, NULL) * 60 + last;
    return true;
}

bool parse_duration(NumberStyle *style, const char *text, double unit, int64_t *micros,
                    GError **error)
{
    *micros = UNTIMED;
    if (is_missing_value(text))
        return true;
    double seconds = 0;
    const char *rest = NULL;
    if (!parse_number(style, text, &seconds, &rest, error))
        return false;
    if (*rest == ':' && add_clock_parts(style, &rest, &seconds))
        unit = 1;
    while (*rest == ' ')
        rest++;
    if (*rest)
        unit = time_unit(rest);
    if (*rest && unit == 0)
        return FAIL(error, INVALID_ARGUMENT,
                    "'%s' is not a duration such as 1234.5, 800 ms or 0:01:05", text);
    seconds *= unit > 0 ? unit : 1;
    if (!check_range("the duration", seconds, 0, MAX_STEP_SECONDS, error))
        return false;
    *micros = seconds_to_micros(seconds);
    return true;
}
