#include "client/formats/files/markup.h"

enum {
    LINES_LOOKED_AT = 20,
};

bool looks_like_yaml(const Text *text)
{
    g_autoptr(GRegex) yaml =
        g_regex_new("^\\s*+(-|---|%YAML|[\\w\"'./-]++:)(\\s|$)", G_REGEX_RAW, 0, NULL);
    size_t count = 0;
    for (Line line = {0}; count < LINES_LOOKED_AT && text_next_line(text, &line);) {
        if (!line_first_byte(&line) || line_first_byte(&line) == '#')
            continue;
        if (!g_regex_match_full(yaml, line.start, (gssize)line.size, 0, 0, NULL, NULL))
            return false;
        count++;
    }
    return count > 0;
}

const char *markup_language(const Text *text)
{
    Line line = text_first_line(text);
    return line_first_byte(&line) == '<' ? "XML" : looks_like_yaml(text) ? "YAML" : NULL;
}
