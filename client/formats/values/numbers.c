#include "client/formats/values/numbers.h"

#include <math.h>
#include <string.h>

#include "proto/contract.h"

bool is_one_of(const char *word, const char *const *words)
{
    for (; words && *words; words++)
        if (g_ascii_strcasecmp(word, *words) == 0)
            return true;
    return false;
}

bool parse_flag(const char *text, bool *value)
{
    *value = is_one_of(text, (const char *const[]){"true", "yes", "y", "1", "1.0", NULL});
    return *value || is_one_of(text, (const char *const[]){"false", "no", "n", "0", "0.0", NULL});
}

bool is_missing_value(const char *text)
{
    static const char *const words[] = {"", "-", "?", "n/a", "na", "none", "null", "unknown", NULL};
    return is_one_of(text, words);
}

int64_t seconds_to_micros(double seconds)
{
    return llround(seconds * G_USEC_PER_SEC);
}

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

/* The digits at the start of a text, before and after a point or a comma. */
typedef struct {
    size_t whole;
    size_t decimals;
    /* 0 if there is none. */
    char mark;
} Digits;

static Digits scan_digits(const char *text)
{
    size_t whole = count_digits(text);
    if (text[whole] != '.' && text[whole] != ',')
        return (Digits){.whole = whole};
    return (Digits){whole, count_digits(text + whole + 1), text[whole]};
}

/* Fails if the mark may be separating thousands. */
static bool check_mark(NumberStyle *style, const char *text, const Digits *digits, GError **error)
{
    char mark = digits->mark;
    if (!mark || mark == style->decimal_mark)
        return true;
    if (digits->whole == 0 || digits->whole > 3 || *text == '0' || digits->decimals != 3) {
        if (style->decimal_mark)
            return true;
        if (style->assumed_mark && style->assumed_mark != mark)
            return FAIL(error, INVALID_ARGUMENT,
                        "'%s' has the decimal mark '%c', so the '%c' in an earlier number may "
                        "separate thousands: remove that, or give --decimal",
                        text, mark, style->assumed_mark);
        style->decimal_mark = mark;
        return true;
    }
    if (style->decimal_mark)
        return FAIL(error, INVALID_ARGUMENT,
                    "'%s' seems to have a thousands separator, as the decimal mark is '%c': "
                    "remove it",
                    text, style->decimal_mark);
    if (mark == '.' || mark == style->likely_mark) {
        style->assumed_mark = mark;
        return true;
    }
    return FAIL(error, INVALID_ARGUMENT,
                "the comma in '%s' may mark decimals or thousands: give --decimal comma, or "
                "remove it",
                text);
}

bool parse_number(NumberStyle *style, const char *text, double *value, const char **rest,
                  GError **error)
{
    Digits digits = scan_digits(text);
    if (!check_mark(style, text, &digits, error))
        return false;
    size_t whole = digits.whole;
    g_autofree char *with_point = text[whole] == ',' ? g_strdup(text) : NULL;
    if (with_point)
        with_point[whole] = '.';
    const char *start = with_point ? with_point : text;
    char *end = NULL;
    *value = g_ascii_strtod(start, &end);
    *rest = text + (end - start);
    if (end == start || !isfinite(*value) || g_ascii_tolower(text[whole]) == 'x')
        return FAIL(error, INVALID_ARGUMENT, "'%s' is not a number", text);
    return true;
}

bool apply_unit(Quantity quantity, double unit, double *value, GError **error)
{
    if (unit == UNKNOWN_UNIT)
        return FAIL(error, INVALID_ARGUMENT,
                    "its unit is not known: rename the column, with a unit such as %s",
                    usual_units(quantity));
    *value *= unit > 0 ? unit : 1;
    return true;
}

bool parse_measure(NumberStyle *style, const char *text, Quantity quantity, double unit,
                   double *value, GError **error)
{
    size_t minus = g_str_has_prefix(text, "−") ? strlen("−") : *text == '-';
    const char *digits = text + minus + (*text == '+');
    const char *rest = digits;
    bool is_numeric = g_ascii_isdigit(*digits) || *digits == '.' || *digits == ',';
    if (is_numeric && !parse_number(style, digits, value, &rest, error))
        return false;
    if (*rest)
        unit = find_unit(quantity, rest + strspn(rest, " "));
    if (!is_numeric || (*rest && unit == 0))
        return FAIL(error, INVALID_ARGUMENT, "'%s' is not a number%s%s", text,
                    quantity ? " of " : "", usual_units(quantity));
    *value = minus ? -*value : *value;
    return apply_unit(quantity, unit, value, error);
}

bool parse_signed_number(NumberStyle *style, const char *text, double *value, GError **error)
{
    return parse_measure(style, text, QUANTITY_NONE, 0, value, error);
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
        unit = find_unit(QUANTITY_TIME, rest);
    if (*rest && unit == 0)
        return FAIL(error, INVALID_ARGUMENT,
                    "'%s' is not a duration such as 1234.5, 800 ms or 0:01:05", text);
    if (!apply_unit(QUANTITY_TIME, unit, &seconds, error) ||
        !check_range("the duration", seconds, 0, MAX_STEP_SECONDS, error))
        return false;
    *micros = seconds_to_micros(seconds);
    return true;
}
