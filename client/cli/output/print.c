#include "client/cli/output/print.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "client/formats/files/json_writer.h"
#include "client/formats/values/dates.h"

static GPtrArray *phrases;

static const char *keep(char *text)
{
    if (!phrases)
        phrases = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(phrases, text);
    return text;
}

void release_phrases(void)
{
    g_clear_pointer(&phrases, g_ptr_array_unref);
}

/* Format characters include those that reverse the direction of the text around them. */
static bool is_harmless(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    bool is_joiner = character == 0x200c || character == 0x200d;
    /* XML forbids these two. */
    if (character == 0xfffe || character == 0xffff)
        return false;
    return is_joiner || (type != G_UNICODE_CONTROL && type != G_UNICODE_FORMAT &&
                         type != G_UNICODE_LINE_SEPARATOR && type != G_UNICODE_PARAGRAPH_SEPARATOR);
}

static char *escape(const char *text)
{
    GString *escaped = g_string_new(NULL);
    while (*text) {
        gunichar character = g_utf8_get_char_validated(text, -1);
        bool is_valid = g_unichar_validate(character);
        if (is_valid && is_harmless(character))
            g_string_append_unichar(escaped, character);
        else if (is_valid && character >= 0x80)
            g_string_append_printf(escaped, "\\u%04x", character);
        else
            g_string_append_printf(escaped, "\\x%02x", (unsigned char)*text);
        text = is_valid ? g_utf8_next_char(text) : text + 1;
    }
    return g_string_free(escaped, false);
}

G_GNUC_PRINTF(3, 0)
static void print_line(FILE *file, const char *prefix, const char *format, va_list arguments)
{
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    g_autofree char *escaped = escape(line);
    fprintf(file, "%s%s\n", prefix, escaped);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(stdout, "", format, arguments);
    va_end(arguments);
}

void complain(const char *format, ...)
{
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    print_line(stderr, "enactl: ", format, arguments);
    va_end(arguments);
}

void say_blank_line(void)
{
    putchar('\n');
}

void say_how_to_page(const char *next_page_token)
{
    if (*next_page_token)
        say("There may be more: --limit 0 shows all, and --page-token %s the next.",
            next_page_token);
}

bool print_if_json(const Invocation *invocation, const ProtobufCMessage *message)
{
    if (!invocation->json)
        return false;
    yajl_gen json = yajl_gen_alloc(NULL);
    json_message(json, message);
    json_write_line(json, stdout);
    yajl_gen_free(json);
    return true;
}

const char *phrase(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = keep(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    return text;
}

const char *phrase_names(char *const *names, size_t count, const char *separator)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append(g_string_append(text, i ? separator : ""), names[i]);
    return keep(g_string_free(text, false));
}

const char *phrase_shell_word(const char *text)
{
    size_t plain = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-:");
    return plain && !text[plain] ? text : keep(g_shell_quote(text));
}

const char *phrase_printable(const char *text)
{
    return keep(escape(text));
}

const char *phrase_id(uint64_t id)
{
    return phrase("%" PRIu64, id);
}

const char *phrase_ids(const uint64_t *ids, size_t count)
{
    g_autofree const char **texts = g_new(const char *, count);
    for (size_t i = 0; i < count; i++)
        texts[i] = phrase_id(ids[i]);
    return phrase_names((char *const *)texts, count, ", ");
}

const char *phrase_count(uint64_t count, const char *noun)
{
    return phrase("%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

const char *phrase_seconds(double seconds)
{
    if (seconds < 1)
        return phrase("%.2g s", seconds);
    if (seconds < 600)
        return phrase("%.1f s", seconds);
    if (seconds < 3 * 3600)
        return phrase("%.0f min", seconds / 60);
    double hours = seconds / 3600;
    return hours < 72 ? phrase("%.1f h", hours) : phrase("%.1f days", hours / 24);
}

const char *phrase_known_seconds(double seconds)
{
    return seconds > 0 ? phrase_seconds(seconds) : "";
}

const char *phrase_trip_time(double seconds)
{
    if (seconds < 600)
        return phrase_known_seconds(seconds);
    bool is_long = seconds >= 3 * 3600;
    double units = ceil(is_long ? seconds / 60 : seconds);
    return phrase(is_long ? "%.0f h %.0f min" : "%.0f min %.0f s", floor(units / 60),
                  fmod(units, 60));
}

const char *phrase_action(const char *action, const char *to_node)
{
    return g_str_equal(action, to_node) ? "" : action;
}

const char *phrase_time(int64_t micros)
{
    return keep(format_time(micros - micros % G_USEC_PER_SEC));
}

const char *phrase_time_zone(const Enad__V1__GetStatusResponse *status)
{
    if (status->time_zone_missing)
        return phrase("%s, but the daemon's tzdata lacks it, so UTC stands in", status->time_zone);
    return time_zone_in_use(status);
}

Table table_new(const char *headings)
{
    g_autofree char **cells = g_strsplit(headings, "|", 0);
    Table table = {g_strv_length(cells), g_ptr_array_new_with_free_func(g_free)};
    for (size_t i = 0; i < table.column_count; i++)
        g_ptr_array_add(table.cells, cells[i]);
    return table;
}

void table_add(Table *table, ...)
{
    va_list cells;
    va_start(cells, table);
    for (const char *cell = NULL; (cell = va_arg(cells, const char *));)
        g_ptr_array_add(table->cells, escape(cell));
    va_end(cells);
    g_assert(table->cells->len % table->column_count == 0);
}

size_t display_width(const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(character) ? 0 : 1 + (size_t)g_unichar_iswide(character);
    }
    return width;
}

void table_print(Table *table)
{
    size_t columns = table->column_count;
    char **cells = (char **)table->cells->pdata;
    size_t *widths = g_new0(size_t, columns);
    for (size_t i = columns; i < table->cells->len; i++)
        if (*cells[i])
            widths[i % columns] = MAX(MAX(widths[i % columns], display_width(cells[i])),
                                      display_width(cells[i % columns]));
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < table->cells->len; i++) {
        size_t width = widths[i % columns];
        if (width)
            g_string_append_printf(line, "  %s%*s", cells[i],
                                   (int)(width - display_width(cells[i])), "");
        if ((i + 1) % columns == 0) {
            puts(g_strchomp(line->str));
            g_string_truncate(line, 0);
        }
    }
    g_free(widths);
    g_ptr_array_unref(table->cells);
}

void warn_of_unknown_tags(char *const *tags, size_t count)
{
    for (size_t i = 0; i < count; i++)
        complain("warning: no episode has the tag '%s'", tags[i]);
}

void warn_of_unknown_node(const Enad__V1__UnknownNode *node)
{
    const char *near = phrase_names(node->near_names, node->n_near_names, "' or '");
    complain("warning: no episode visited '%s'%s", node->name,
             *near ? phrase("; did you mean '%s'?", near) : "");
}
