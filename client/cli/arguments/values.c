#include "client/cli/arguments/values.h"

#include <math.h>
#include <string.h>

#include "client/formats/values/dates.h"
#include "client/formats/values/units.h"

enum {
    SECONDS_PER_DAY = 24 * 3600,
    MAX_SPAN_DAYS = 1000 * 365,
};

static void *keep(Invocation *invocation, void *block)
{
    g_ptr_array_add(invocation->option_texts, block);
    return block;
}

void *new_messages(Invocation *invocation, const ProtobufCMessageDescriptor *type, size_t count)
{
    void **messages = keep(invocation, g_new(void *, count));
    for (size_t i = 0; i < count; i++) {
        messages[i] = keep(invocation, g_malloc(type->sizeof_message));
        protobuf_c_message_init(type, messages[i]);
    }
    return messages;
}

static bool read_numbers(const char *text, double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char *end = NULL;
        values[i] = g_ascii_strtod(text, &end);
        if (end == text || !isfinite(values[i]) || *end != (i + 1 < count ? ',' : '\0'))
            return false;
        text = end + 1;
    }
    return true;
}

bool parse_finite(const char *what, const char *text, double *value, GError **error)
{
    return read_numbers(text, value, 1) ||
           USAGE_ERROR(error, "%s '%s' is not a number such as 0.25", what, text);
}

static double span_unit(const char *word)
{
    if (g_strv_contains((const char *const[]){"d", "day", NULL}, word))
        return SECONDS_PER_DAY;
    return *word ? find_unit(QUANTITY_TIME, word) : 1;
}

bool parse_count(const char *what, const char *text, uint32_t max, uint32_t *count, GError **error)
{
    guint64 number = 0;
    if (text && !g_ascii_string_to_unsigned(text, 10, 1, max, &number, NULL))
        return USAGE_ERROR(error, "%s takes a whole number from 1 to %u, not '%s'", what, max,
                           text);
    *count = (uint32_t)number;
    return true;
}

bool parse_span(const char *what, const char *text, double *seconds, GError **error)
{
    char *rest = NULL;
    double number = g_ascii_strtod(text, &rest);
    double unit = span_unit(rest + strspn(rest, " "));
    *seconds = number * unit;
    if (rest == text || unit == 0 || !(*seconds >= 0))
        return USAGE_ERROR(error, "%s '%s' is not a length of time such as 90s, 10min, 8h or 30d",
                           what, text);
    return *seconds <= (double)MAX_SPAN_DAYS * SECONDS_PER_DAY ||
           USAGE_ERROR(error, "%s '%s' is too long", what, text);
}

bool parse_time(const char *what, const char *text, int64_t *micros, GError **error)
{
    return parse_time_in(NULL, what, text, micros, error);
}

bool parse_time_in(const char *zone, const char *what, const char *text, int64_t *micros,
                   GError **error)
{
    g_auto(DateStyle) style;
    Moment moment = {0};
    if (!date_style_init(&style, NULL, zone, error))
        return false;
    if (!parse_moment(&style, text, 0, &moment, NULL) || moment.kind < MOMENT_DAY)
        return USAGE_ERROR(error, "%s '%s' is not a time such as 2024-03-31T14:05:00Z", what, text);
    *micros = moment.micros ? moment.micros : 1;
    return true;
}

bool parse_episode_ids(Invocation *invocation, char **texts, uint64_t **ids, size_t *count,
                       GError **error)
{
    *count = count_of(texts);
    *ids = keep(invocation, g_new(uint64_t, *count));
    for (size_t i = 0; texts && texts[i]; i++)
        if (!parse_id("an episode", texts[i], &(*ids)[i], error))
            return false;
    return true;
}

bool parse_poses(Invocation *invocation, char **texts, Enad__V1__Pose ***poses, size_t *count,
                 GError **error)
{
    *count = count_of(texts);
    *poses = new_messages(invocation, &enad__v1__pose__descriptor, *count);
    for (size_t i = 0; texts && texts[i]; i++) {
        double position[2];
        if (!read_numbers(texts[i], position, G_N_ELEMENTS(position)))
            return USAGE_ERROR(error, "'%s' is not a pose X,Y such as 1.5,0.25", texts[i]);
        (*poses)[i]->x = position[0];
        (*poses)[i]->y = position[1];
    }
    return true;
}

static bool parse_code(Invocation *invocation, const char *text, Enad__V1__Code *code,
                       GError **error)
{
    g_auto(GStrv) words = g_strsplit(text, ",", 0);
    code->bits = keep(invocation, g_new(uint32_t, count_of(words)));
    for (char **word = words; *word; word++) {
        guint64 bit = 0;
        if (!g_ascii_string_to_unsigned(g_strstrip(*word), 10, 0, UINT32_MAX, &bit, NULL))
            return USAGE_ERROR(error, "'%s' is not a code such as 3,17,40", text);
        size_t at = code->n_bits++;
        for (; at > 0 && code->bits[at - 1] > bit; at--)
            code->bits[at] = code->bits[at - 1];
        code->bits[at] = (uint32_t)bit;
    }
    return true;
}

bool parse_codes(Invocation *invocation, char **texts, Enad__V1__Code ***codes, size_t *count,
                 GError **error)
{
    *count = count_of(texts);
    *codes = new_messages(invocation, &enad__v1__code__descriptor, *count);
    for (size_t i = 0; texts && texts[i]; i++)
        if (!parse_code(invocation, texts[i], (*codes)[i], error))
            return false;
    return true;
}

bool parse_region(const char *text, Enad__V1__Region *region, GError **error)
{
    double corners[4];
    if (!read_numbers(text, corners, G_N_ELEMENTS(corners)))
        return USAGE_ERROR(error, "'%s' is not a region X0,Y0,X1,Y1 such as 1,1,2.5,3", text);
    region->min_x = MIN(corners[0], corners[2]);
    region->max_x = MAX(corners[0], corners[2]);
    region->min_y = MIN(corners[1], corners[3]);
    region->max_y = MAX(corners[1], corners[3]);
    return true;
}

bool parse_regions(Invocation *invocation, char **texts, Enad__V1__Region ***regions, size_t *count,
                   GError **error)
{
    *count = count_of(texts);
    *regions = new_messages(invocation, &enad__v1__region__descriptor, *count);
    for (size_t i = 0; texts && texts[i]; i++)
        if (!parse_region(texts[i], (*regions)[i], error))
            return false;
    return true;
}

bool parse_ceilings(Invocation *invocation, char **texts, Enad__V1__Ceiling ***ceilings,
                    size_t *count, GError **error)
{
    *count = count_of(texts);
    *ceilings = new_messages(invocation, &enad__v1__ceiling__descriptor, *count);
    for (size_t i = 0; texts && texts[i]; i++) {
        /* The last, since a name may hold one too. */
        const char *equals = strrchr(texts[i], '=');
        if (!equals || !read_numbers(equals + 1, &(*ceilings)[i]->max, 1))
            return USAGE_ERROR(error, "--ceiling '%s' is not ATTRIBUTE=MAX, such as risk=0.2",
                               texts[i]);
        (*ceilings)[i]->attribute =
            keep(invocation, g_strndup(texts[i], (size_t)(equals - texts[i])));
    }
    return true;
}

bool parse_decimal_mark(const char *text, char *mark, GError **error)
{
    static const char *const names[] = {"auto", "point", "comma"};
    int index = 0;
    if (!parse_choice("--decimal", text, names, G_N_ELEMENTS(names), &index, error))
        return false;
    *mark = "\0.,"[index];
    return true;
}
