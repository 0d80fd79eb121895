/* Output for a person. Names come from other people's robots and files, so every line is escaped
 * before it reaches the terminal. */
#pragma once

#include "client/cli/arguments/command.h"

/* One line on standard output, or on standard error after "enactl: ". */
G_GNUC_PRINTF(1, 2) void say(const char *format, ...);
G_GNUC_PRINTF(1, 2) void complain(const char *format, ...);
void say_blank_line(void);
void say_how_to_page(const char *next_page_token);

/* Prints the message as one line of JSON if --json was given, and returns whether it was. */
bool print_if_json(const Invocation *invocation, const ProtobufCMessage *message);

/* Parts of lines. They live until release_phrases, so they can be passed on without ceremony. */
G_GNUC_PRINTF(1, 2) const char *phrase(const char *format, ...);
const char *phrase_names(char *const *names, size_t count, const char *separator);
const char *phrase_ids(const uint64_t *ids, size_t count);
const char *phrase_id(uint64_t id);
const char *phrase_count(uint64_t count, const char *noun);
const char *phrase_seconds(double seconds);
/* Blank for 0, which stands for no time at all. */
const char *phrase_known_seconds(double seconds);
/* The same for a time that may be promised, and so must not be rounded down by minutes. */
const char *phrase_trip_time(double seconds);
/* Blank if it is named after its end. */
const char *phrase_action(const char *action, const char *to_node);
const char *phrase_time(int64_t micros);
const char *phrase_time_zone(const Enad__V1__GetStatusResponse *status);

/* Quoted, if a shell would need that. */
const char *phrase_shell_word(const char *text);

/* With control characters spelled out, as say and tables do by themselves. */
const char *phrase_printable(const char *text);
void release_phrases(void);

/* In the columns of a terminal. */
size_t display_width(const char *text);

/* Rows of cells, printed in columns. A column with nothing below its heading is left out. */
typedef struct {
    size_t column_count;
    GPtrArray *cells;
} Table;

/* The headings are separated by |. */
Table table_new(const char *headings);
G_GNUC_NULL_TERMINATED void table_add(Table *table, ...);

/* Also frees the table. */
void table_print(Table *table);

void warn_of_unknown_tags(char *const *tags, size_t count);
void warn_of_unknown_node(const Enad__V1__UnknownNode *node);
