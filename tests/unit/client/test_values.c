/* Dates and durations, in the spellings that logs have. */
#include "client/formats/values/dates.h"
#include "tests/unit/suite.h"

static const struct {
    const char *text;
    const char *format;
    const char *zone;
    /* NULL if it must be refused. */
    const char *expected;
} DATES[] = {
    {"2024-03-14T18:05:09Z", NULL, NULL, "2024-03-14T18:05:09Z"},
    {"2024-03-14 18:05:09.25", NULL, NULL, "2024-03-14T18:05:09.250000Z"},
    {"2024-03-14 18:05:09.000001", NULL, NULL, "2024-03-14T18:05:09.000001Z"},
    {"2024-03-14 18:05:59.999999", NULL, NULL, "2024-03-14T18:05:59.999999Z"},
    {"2024-03-14 18:05:09 +0100", NULL, NULL, "2024-03-14T17:05:09Z"},
    {"2024-03-14 18:05:09 UTC", NULL, "+02:00", "2024-03-14T18:05:09Z"},
    {"2024-03-14 18:05", NULL, "+02:00", "2024-03-14T16:05:00Z"},
    {"2024/3/14 6:05:09 pm", NULL, NULL, "2024-03-14T18:05:09Z"},
    {"14.03.24 18:05:09", NULL, NULL, "2024-03-14T18:05:09Z"},
    {"14-Mar-24 18:05", NULL, NULL, "2024-03-14T18:05:00Z"},
    {"March 14, 2024 12:05 AM", NULL, NULL, "2024-03-14T00:05:00Z"},
    {"Thursday, March 14 2024, at 18:05:09 hours", NULL, NULL, "2024-03-14T18:05:09Z"},
    {"01/02/2024", "dmy", NULL, "2024-02-01T00:00:00Z"},
    {"01/02/24", "mdy", NULL, "2024-01-02T00:00:00Z"},
    {"20240314180509", NULL, NULL, "2024-03-14T18:05:09Z"},
    {"1710439509.5", NULL, NULL, "2024-03-14T18:05:09.500000Z"},
    {"1710439509250", NULL, NULL, "2024-03-14T18:05:09.250000Z"},
    {"1710439509000000000", NULL, NULL, "2024-03-14T18:05:09Z"},
    {"45365.75", "serial", "+01:00", "2024-03-14T17:00:00Z"},
    {"14|03|2024 18h05 -0200", "%d|%m|%Y %Hh%M %z", NULL, "2024-03-14T20:05:00Z"},
    {"01/02/2024", NULL, NULL, NULL},
    {"45365.75", NULL, NULL, NULL},
    {"2024-02-30 10:00:00", NULL, NULL, NULL},
    {"2024-03-14 25:00:00", NULL, NULL, NULL},
    {"2024-03-14 18:05:09 CET", NULL, NULL, NULL},
    {"18:05:09", NULL, NULL, NULL},
    {"-5", NULL, NULL, NULL},
};

START_TEST(reads_or_refuses_a_date)
{
    g_auto(DateStyle) style;
    ck_assert(date_style_init(&style, DATES[_i].format, DATES[_i].zone, NULL));
    Moment moment;
    bool parsed = parse_moment(&style, DATES[_i].text, 0, &moment, NULL);
    g_autofree char *written = parsed ? format_time(moment.micros) : NULL;
    ck_assert_pstr_eq(written, DATES[_i].expected);
}
END_TEST

START_TEST(learns_the_date_order_from_a_day_after_the_twelfth)
{
    g_auto(DateStyle) style;
    ck_assert(date_style_init(&style, NULL, NULL, NULL));
    ck_assert(learn_date_order(&style, "03/04/2024 10:00"));
    ck_assert_int_eq(style.format, TIME_AUTO);
    ck_assert(!learn_date_order(&style, "03/14/2024 10:00"));
    ck_assert_int_eq(style.format, TIME_MONTH_FIRST);
}
END_TEST

enum {
    REFUSED = -2,
};

static const struct {
    const char *text;
    NumberStyle style;
    int64_t micros;
} DURATIONS[] = {
    {"12.5", {0, '.', 0}, 12500000},
    {"12,5", {0, '.', 0}, 12500000},
    {"1.25E+1", {0, '.', 0}, 12500000},
    {"0.000001", {0, '.', 0}, 1},
    {"800 ms", {0, '.', 0}, 800000},
    {"1:01:05.5", {0, '.', 0}, 3665500000},
    {"0", {0, '.', 0}, 0},
    {"", {0, '.', 0}, UNTIMED},
    {"N/A", {0, '.', 0}, UNTIMED},
    {"1,234", {0, ',', 0}, 1234000},
    {"1,234", {',', '.', 0}, 1234000},
    {"1,234", {0, '.', 0}, REFUSED},
    {"1.234", {',', ',', 0}, REFUSED},
    {"2,5", {0, '.', '.'}, REFUSED},
    {"2.5", {0, ',', '.'}, 2500000},
    {"1,234.5", {0, ',', 0}, REFUSED},
    {"1 234", {0, '.', 0}, REFUSED},
    {"1:05", {0, '.', 0}, REFUSED},
    {"NaN", {0, '.', 0}, REFUSED},
    {"-1", {0, '.', 0}, REFUSED},
    {"0x10", {0, '.', 0}, REFUSED},
    {"1e7", {0, '.', 0}, REFUSED},
};

START_TEST(reads_or_refuses_a_duration)
{
    NumberStyle style = DURATIONS[_i].style;
    int64_t micros = 0;
    bool parsed = parse_duration(&style, DURATIONS[_i].text, 0, &micros, NULL);
    ck_assert_int_eq(parsed ? micros : REFUSED, DURATIONS[_i].micros);
}
END_TEST

START_TEST(reads_a_decimal_exactly_as_strtod_does)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        char text[24] = "";
        int length = g_rand_int_range(random, 1, sizeof text);
        for (int at = 0; at < length; at++)
            text[at] = (char)g_rand_int_range(random, '0', '9' + 1);
        text[g_rand_int_range(random, 1, length + 1)] = length + 1 < (int)sizeof text ? '.' : 0;
        double value = 0;
        ck_assert(parse_signed_number(&(NumberStyle){0}, text, &value, NULL));
        ck_assert_double_eq(value, g_ascii_strtod(text, NULL));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, reads_a_decimal_exactly_as_strtod_does);
    tcase_add_loop_test(tests, reads_or_refuses_a_date, 0, G_N_ELEMENTS(DATES));
    tcase_add_test(tests, learns_the_date_order_from_a_day_after_the_twelfth);
    tcase_add_loop_test(tests, reads_or_refuses_a_duration, 0, G_N_ELEMENTS(DURATIONS));
}
