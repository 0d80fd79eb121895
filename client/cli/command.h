/* What every enactl command gets, and how it reads its arguments. */
#pragma once

#include "client/calls.h"
#include "client/connection_options.h"
#include "client/options.h"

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

/* --all, --any, --none and the limits on rating and age, for a table of options. */
typedef struct {
    Enad__V1__Context context;
    char *min_rating;
    char *since;
    char *before;
    char *max_age;
    GOptionEntry entries[9];
} ContextOptions;

void context_options_init(ContextOptions *options);
bool context_options_are_set(const ContextOptions *options);

/* Returns NULL for wrong usage. */
Enad__V1__Context *context_options_finish(ContextOptions *options, GError **error);

bool run_imprint(Invocation *invocation, GError **error);
bool run_import(Invocation *invocation, GError **error);
bool run_vda5050(Invocation *invocation, GError **error);
bool run_export(Invocation *invocation, GError **error);
bool run_episodes(Invocation *invocation, GError **error);
bool run_plan(Invocation *invocation, GError **error);
bool run_route(Invocation *invocation, GError **error);
bool run_explain(Invocation *invocation, GError **error);
bool run_decisions(Invocation *invocation, GError **error);
bool run_inhibit(Invocation *invocation, GError **error);
bool run_release(Invocation *invocation, GError **error);
bool run_inhibitions(Invocation *invocation, GError **error);
bool run_renew(Invocation *invocation, GError **error);
bool run_watch(Invocation *invocation, GError **error);
bool run_annotate(Invocation *invocation, GError **error);
bool run_forget(Invocation *invocation, GError **error);
bool run_rename(Invocation *invocation, GError **error);
bool run_attributes(Invocation *invocation, GError **error);
bool run_attributes_set(Invocation *invocation, GError **error);
bool run_attributes_unset(Invocation *invocation, GError **error);
bool run_attributes_load(Invocation *invocation, GError **error);
bool run_arena(Invocation *invocation, GError **error);
bool run_arena_define(Invocation *invocation, GError **error);
bool run_cognitive_map(Invocation *invocation, GError **error);
bool run_backup(Invocation *invocation, GError **error);
bool run_check(Invocation *invocation, GError **error);
bool run_status(Invocation *invocation, GError **error);
bool run_map_load(Invocation *invocation, GError **error);
bool run_map_show(Invocation *invocation, GError **error);
bool run_map_clear(Invocation *invocation, GError **error);
bool run_map_export(Invocation *invocation, GError **error);
bool run_replay(Invocation *invocation, GError **error);
bool run_credentials_init(Invocation *invocation, GError **error);
bool run_token_add(Invocation *invocation, GError **error);
bool run_token_list(Invocation *invocation, GError **error);
bool run_token_revoke(Invocation *invocation, GError **error);
bool run_whoami(Invocation *invocation, GError **error);
