#include "daemon/writer/number_list.h"

enum {
    MAX_NUMBER_CHARACTERS = sizeof("-9223372036854775808,"),
    SHORT_BOUND = 100000000,
};

/* The eight decimal digits of a number below 10^8, one in each byte and the first in the lowest.
 * Each round halves all the groups at once, and divides by multiplying. */
static inline uint64_t eight_digits(uint32_t number)
{
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
    return tens | (twos - 10 * tens) << 8;
}

/* Writes eight bytes, of which the digits but for the first `skipped` count. */
static inline char *write_digits(char *at, uint64_t digits, unsigned skipped)
{
    uint64_t text = GUINT64_TO_LE((digits | 0x3030303030303030) >> 8 * skipped);
    memcpy(at, &text, sizeof(text));
    return at + sizeof(text) - skipped;
}

static inline char *write_short(char *at, uint32_t number)
{
    uint64_t digits = eight_digits(number);
    return write_digits(at, digits, (unsigned)__builtin_ctzll(digits | 1ULL << 56) / 8);
}

static char *write_long(char *at, uint64_t number)
{
    if (number < SHORT_BOUND)
        return write_short(at, (uint32_t)number);
    return write_digits(write_long(at, number / SHORT_BOUND), eight_digits(number % SHORT_BOUND),
                        0);
}

static inline char *write_number(char *at, int64_t value)
{
    if ((uint64_t)value < SHORT_BOUND) {
        at = write_short(at, (uint32_t)value);
    } else {
        *at = '-';
        at = write_long(at + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
    }
    *at++ = ',';
    return at;
}

static char *open_list(GString *out, size_t count)
{
    g_string_set_size(out, 1 + count * MAX_NUMBER_CHARACTERS);
    out->str[0] = '[';
    return out->str + 1;
}

static const char *close_list(GString *out, char *end)
{
    end[-1] = ']';
    return g_string_truncate(out, end == out->str + 1 ? 0 : (size_t)(end - out->str))->str;
}

const char *format_ids(GString *out, struct ids ids)
{
    char *at = open_list(out, ids.count);
    FOR_EACH_ID (id, ids)
        at = write_number(at, id);
    return close_list(out, at);
}

const char *format_numbers(GString *out, const int64_t *values, size_t count)
{
    char *at = open_list(out, count);
    for (size_t i = 0; i < count; i++)
        at = write_number(at, values[i]);
    return close_list(out, at);
}

bool parse_numbers(const char *text, struct pool *pool, int64_t **values, size_t *count)
{
    size_t capacity = 1;
    for (const char *at = text; *at; at++)
        capacity += *at == ',';
    *values = POOL_ARRAY(pool, int64_t, capacity);
    *count = 0;
    if (*text != '[')
        return !*text;
    do {
        bool negative = *++text == '-';
        text += negative;
        if (!g_ascii_isdigit(*text))
            return false;
        uint64_t value = 0;
        for (; g_ascii_isdigit(*text); text++)
            value = value * 10 + (uint64_t)(*text - '0');
        (*values)[(*count)++] = (int64_t)(negative ? -value : value);
    } while (*text == ',');
    return g_str_equal(text, "]");
}

bool parse_ids(const char *text, uint32_t min, uint64_t bound, struct pool *pool, struct ids *ids)
{
    int64_t *values;
    size_t count;
    if (!parse_numbers(text, pool, &values, &count))
        return false;
    uint32_t *narrow = POOL_ARRAY(pool, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        if (values[i] < min || (uint64_t)values[i] >= bound)
            return false;
        narrow[i] = (uint32_t)values[i];
    }
    *ids = (struct ids){narrow, (uint32_t)count};
    return true;
}
