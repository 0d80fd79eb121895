#include "client/cli/arguments/command.h"

enum {
    /* A person gets a screenful, and a script everything. */
    DEFAULT_LIMIT = 20,
    LIMIT_UNSET = INT_MIN,
};

Invocation invocation_new(void)
{
    return (Invocation){
        .connection = connection_options_default(),
        .option_texts = g_ptr_array_new_with_free_func(g_free),
        .option_lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
    };
}

void invocation_clear(Invocation *invocation)
{
    enad_client_free(invocation->client);
    g_ptr_array_unref(invocation->option_texts);
    g_ptr_array_unref(invocation->option_lists);
    g_strfreev(invocation->operands);
    g_strfreev(invocation->arguments);
    connection_options_clear(&invocation->connection);
}

static void adopt_values(Invocation *invocation, const GOptionEntry *entry)
{
    for (; entry->long_name; entry++) {
        if (entry->arg == G_OPTION_ARG_FILENAME)
            g_ptr_array_add(invocation->option_texts, *(char **)entry->arg_data);
        if (entry->arg == G_OPTION_ARG_FILENAME_ARRAY)
            g_ptr_array_add(invocation->option_lists, *(char ***)entry->arg_data);
    }
}

void add_common_options(GOptionContext *context, Invocation *invocation, char ***operands)
{
    const GOptionEntry options[] = {
        FLAG_OPTION("json", &invocation->json, "Print JSON, for scripts"),
        LIST_OPTION(G_OPTION_REMAINING, operands, NULL, NULL),
        G_OPTION_ENTRY_NULL,
    };
    add_connection_options(context, &invocation->connection);
    g_option_context_add_main_entries(context, options, NULL);
}

/* GOption takes an operand such as -1.5,2 for an option. Returns false. */
static bool explain_negative_number(GError **error)
{
    if (error && g_error_matches(*error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION) &&
        g_regex_match_simple(" -[0-9.]", (*error)->message, G_REGEX_RAW, 0))
        g_prefix_error(error, "put the options first, and -- before a negative number: ");
    return false;
}

bool parse_arguments(Invocation *invocation, const GOptionEntry *const *tables, GError **error)
{
    const Command *command = invocation->command;
    g_autofree char *usage = g_strjoin(" ", command->name, command->operands, NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(usage);
    g_option_context_set_summary(context, command->summary);
    for (int i = 0; tables && tables[i]; i++)
        g_option_context_add_main_entries(context, tables[i], NULL);
    g_auto(ConnectionOptions) earlier = connection_options_take_texts(&invocation->connection);
    add_common_options(context, invocation, &invocation->operands);
    if (!g_option_context_parse_strv(context, &invocation->arguments, error))
        return explain_negative_number(error);
    for (int i = 0; tables && tables[i]; i++)
        adopt_values(invocation, tables[i]);
    connection_options_restore_texts(&invocation->connection, &earlier);

    size_t count = invocation->operand_count = count_of(invocation->operands);
    if (count < command->min_operands || count > command->max_operands)
        return USAGE_ERROR(error, "too %s arguments: the form is enactl %s",
                           count < command->min_operands ? "few" : "many", g_strchomp(usage));
    invocation->client = connection_options_client(&invocation->connection, error);
    return invocation->client != NULL;
}

bool parse_id(const char *what, const char *text, uint64_t *id, GError **error)
{
    guint64 value = 0;
    if (!g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, &value, NULL))
        return USAGE_ERROR(error, "'%s' is not %s ID", text, what);
    *id = value;
    return true;
}

bool parse_choice(const char *option, const char *text, const char *const *choices, size_t count,
                  int *index, GError **error)
{
    *index = 0;
    if (!text)
        return true;
    g_autofree char *dashed = g_strdelimit(g_strdup(text), "_", '-');
    g_autoptr(GString) known = g_string_new(NULL);
    for (; *index < (int)count; ++*index) {
        if (g_ascii_strcasecmp(dashed, choices[*index]) == 0)
            return true;
        g_string_append_printf(known, "%s%s", *index ? ", " : "", choices[*index]);
    }
    return USAGE_ERROR(error, "%s '%s' is not one of: %s", option, text, known->str);
}

void page_options_init(PageOptions *options)
{
    *options = (PageOptions){
        .limit = LIMIT_UNSET,
        .entries =
            {
                INT_OPTION("limit", &options->limit,
                           "How many to show (default: 20, all with --json; 0: all)"),
                TEXT_OPTION("page-token", &options->token, "TOKEN",
                            "Go on where a listing stopped"),
            },
    };
}

bool page_options_limit(const PageOptions *options, const Invocation *invocation, size_t *limit,
                        GError **error)
{
    int given = options->limit;
    if (given == LIMIT_UNSET)
        given = invocation->json ? 0 : DEFAULT_LIMIT;
    *limit = (size_t)given;
    return given >= 0 || USAGE_ERROR(error, "--limit cannot be negative");
}
