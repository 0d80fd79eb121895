#include "storage/number_list.h"

enum {
    MAX_NUMBER_CHARACTERS = sizeof("-9223372036854775808,")
};

static inline char *write_number(char *at, int64_t value)
{
    *at = '-';
    at += value < 0;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    char digits[2 * MAX_NUMBER_CHARACTERS];
    char *end = digits + MAX_NUMBER_CHARACTERS;
    char *first = end;
    do {
        *--first = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    memcpy(at, first, MAX_NUMBER_CHARACTERS - 2);
    at += end - first;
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

bool parse_numbers(const char *text, struct arena *arena, int64_t **values, size_t *count)
{
    size_t capacity = 1;
    for (const char *at = text; *at; at++)
        capacity += *at == ',';
    *values = ARENA_ARRAY(arena, int64_t, capacity);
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

bool parse_ids(const char *text, uint32_t min, uint64_t bound, struct arena *arena, struct ids *ids)
{
    int64_t *values;
    size_t count;
    if (!parse_numbers(text, arena, &values, &count))
        return false;
    uint32_t *narrow = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        if (values[i] < min || (uint64_t)values[i] >= bound)
            return false;
        narrow[i] = (uint32_t)values[i];
    }
    *ids = (struct ids){narrow, (uint32_t)count};
    return true;
}
