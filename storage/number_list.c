#include "storage/number_list.h"

#include <glib.h>

enum {
    MAX_NUMBER_CHARACTERS = sizeof("-9223372036854775808,")
};

/* With printf, a bulk imprint takes about 40% more processor time. */
static char *write_number(char *at, int64_t value)
{
    char digits[MAX_NUMBER_CHARACTERS];
    size_t count = 0;
    for (uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value; rest || !count; rest /= 10)
        digits[count++] = (char)('0' + rest % 10);
    if (value < 0)
        *at++ = '-';
    while (count > 0)
        *at++ = digits[--count];
    return at;
}

char *number_list_format(const void *values, size_t count, size_t width)
{
    char *text = g_malloc(count * MAX_NUMBER_CHARACTERS + sizeof("]"));
    char *at = text;
    for (size_t i = 0; i < count; i++) {
        *at++ = i ? ',' : '[';
        at = write_number(at, width == sizeof(int64_t) ? ((const int64_t *)values)[i]
                                                       : ((const uint32_t *)values)[i]);
    }
    g_stpcpy(at, count ? "]" : "");
    return text;
}

bool number_list_parse(const char *text, ProtobufCAllocator *allocator, struct number_list *list)
{
    *list = (struct number_list){0};
    if (*text != '[')
        return !*text;
    size_t capacity = 1;
    for (const char *at = text; *at; at++)
        capacity += *at == ',';
    int64_t *values = allocator->alloc(allocator->allocator_data, capacity * sizeof(*values));
    list->at = values;
    do {
        bool negative = *++text == '-';
        text += negative;
        if (!g_ascii_isdigit(*text))
            return false;
        uint64_t value = 0;
        for (; g_ascii_isdigit(*text); text++)
            value = value * 10 + (uint64_t)(*text - '0');
        values[list->count++] = (int64_t)(negative ? -value : value);
    } while (*text == ',');
    return g_str_equal(text, "]");
}

bool number_list_parse_ids(const char *text, ProtobufCAllocator *allocator, struct id_list *list)
{
    struct number_list numbers;
    bool valid = number_list_parse(text, allocator, &numbers);
    uint32_t *ids = allocator->alloc(allocator->allocator_data, numbers.count * sizeof(*ids));
    for (uint32_t i = 0; i < numbers.count; i++) {
        ids[i] = (uint32_t)numbers.at[i];
        valid &= ids[i] == numbers.at[i];
    }
    *list = (struct id_list){ids, numbers.count};
    return valid;
}
