#include "client/formats/files/markup.h"

enum {
    /* More than a table's title has. */
    YAML_LINES = 20,
    XML_LINES = 2,
};

/* Passes over blank lines and comments. */
static bool first_lines_match(const Text *text, size_t wanted, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    size_t count = 0;
    for (Line line = {0}; count < wanted && text_next_line(text, &line);) {
        if (!line_first_byte(&line) || line_first_byte(&line) == '#')
            continue;
        if (!g_regex_match_full(regex, line.start, (gssize)line.size, 0, 0, NULL, NULL))
            return false;
        count++;
    }
    return count > 0;
}

bool looks_like_yaml(const Text *text)
{
    return first_lines_match(text, YAML_LINES, "^\\s*+(-|---|%YAML|[\\w\"'./-]++:)(\\s|$)");
}

const char *markup_language(const Text *text)
{
    if (first_lines_match(text, XML_LINES, "^\\s*+<"))
        return "XML";
    return looks_like_yaml(text) ? "YAML" : NULL;
}
