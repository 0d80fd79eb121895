/* Values written on the command line. `what` names the option or operand in a usage error. Lists
 * may be NULL, and what is made from them lives as long as the invocation. */
#pragma once

#include "client/cli/arguments/command.h"

bool parse_finite(const char *what, const char *text, double *value, GError **error);

/* From 1 to `max`. NULL gives 0. */
bool parse_count(const char *what, const char *text, uint32_t max, uint32_t *count, GError **error);

/* Seconds, or a number with a unit such as 10min, 8h or 30d. */
bool parse_span(const char *what, const char *text, double *seconds, GError **error);

/* In UTC unless it names a zone. Never gives 0, which the daemon reads as "no time given". */
bool parse_time(const char *what, const char *text, int64_t *micros, GError **error);
/* The same, with `zone` in place of UTC. */
bool parse_time_in(const char *zone, const char *what, const char *text, int64_t *micros,
                   GError **error);

bool parse_episode_ids(Invocation *invocation, char **texts, uint64_t **ids, size_t *count,
                       GError **error);

/* X,Y */
bool parse_poses(Invocation *invocation, char **texts, Enad__V1__Pose ***poses, size_t *count,
                 GError **error);

/* BIT,BIT,... in any order. */
bool parse_codes(Invocation *invocation, char **texts, Enad__V1__Code ***codes, size_t *count,
                 GError **error);

/* X0,Y0,X1,Y1: two opposite corners. */
bool parse_region(const char *text, Enad__V1__Region *region, GError **error);
bool parse_regions(Invocation *invocation, char **texts, Enad__V1__Region ***regions, size_t *count,
                   GError **error);

/* ATTRIBUTE=MAX */
bool parse_ceilings(Invocation *invocation, char **texts, Enad__V1__Ceiling ***ceilings,
                    size_t *count, GError **error);

/* The value of --decimal as '.' or ',', or 0 if the numbers are to show it. Accepts NULL. */
bool parse_decimal_mark(const char *text, char *mark, GError **error);

#define ENCODING_OPTION(target)                                                                    \
    TEXT_OPTION("encoding", target, "NAME", "The file's encoding (default: UTF-8)")
#define CEILING_OPTION(target)                                                                     \
    LIST_OPTION("ceiling", target, "ATTRIBUTE=MAX", "Treat nodes above this value as closed")
#define ROWS_OPTION(target) TEXT_OPTION("rows", target, "COUNT", "Rows of each table (default: 10)")
#define AVOID_OPTION(target) LIST_OPTION("avoid", target, "NODE", "Treat this node as closed")

/* An array of `count` initialised messages. */
void *new_messages(Invocation *invocation, const ProtobufCMessageDescriptor *type, size_t count);
