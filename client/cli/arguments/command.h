/* What every enactl command gets, and how it reads its arguments. */
#pragma once

#include "client/common/calls.h"
#include "client/common/connection_options.h"
#include "client/common/options.h"

typedef struct Invocation Invocation;

typedef struct {
    const char *name;
    const char *operands;
    unsigned min_operands;
    unsigned max_operands;
    const char *summary;
    /* Returns false with an error, whose domain is G_OPTION_ERROR for wrong usage. */
    bool (*run)(Invocation *invocation, GError **error);
} Command;

struct Invocation {
    const Command *command;
    /* The command's name and all that follows it. */
    char **arguments;
    ConnectionOptions connection;
    gboolean json;

    /* Set by parse_arguments. */
    char **operands;
    size_t operand_count;
    EnadClient *client;
    GPtrArray *option_texts;
    GPtrArray *option_lists;

    /* For a command that succeeds with something other than EXIT_OK. */
    ExitCode exit_code;
};

Invocation invocation_new(void);
void invocation_clear(Invocation *invocation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Invocation, invocation_clear)

/* Adds the options that may stand before or after the command, and collects the operands. */
void add_common_options(GOptionContext *context, Invocation *invocation, char ***operands);

#define OPTION_TABLES(...) ((const GOptionEntry *const[]){__VA_ARGS__, NULL})

/* `tables` is OPTION_TABLES(...) or NULL. On success the invocation has its operands and its
 * client. The invocation owns the options' text and lists. */
bool parse_arguments(Invocation *invocation, const GOptionEntry *const *tables, GError **error);

bool parse_id(const char *what, const char *text, uint64_t *id, GError **error);

/* Finds the text among the choices. NULL gives 0. */
bool parse_choice(const char *option, const char *text, const char *const *choices, size_t count,
                  int *index, GError **error);

/* --limit and --page-token. */
typedef struct {
    int limit;
    char *token;
    GOptionEntry entries[3];
} PageOptions;

void page_options_init(PageOptions *options);

/* A limit of 0 is none. */
bool page_options_limit(const PageOptions *options, const Invocation *invocation, size_t *limit,
                        GError **error);

static inline size_t count_of(char **list)
{
    return list ? g_strv_length(list) : 0;
}

static inline char *or_empty(char *text)
{
    return text ? text : "";
}
