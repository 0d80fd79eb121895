#include <stdio.h>

#include "client/cli/arguments/command.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output/print.h"
#include "client/formats/files/text.h"

/* An entry that does not run is a heading in the help. A name may have two words. */
static const Command COMMANDS[] = {
    {.name = "Planning"},
    {"plan", "FROM [GOAL...]", 1, UINT_MAX, "Choose the next action toward a goal", run_plan},
    {"route", "FROM [GOAL...]", 1, UINT_MAX, "Show the whole way to a goal", run_route},
    {"order", "FROM [GOAL...]", 1, UINT_MAX, "Write it as a VDA 5050 order", run_order},
    {"order-update", "FILE|- [GOAL...]", 1, UINT_MAX, "Replan an order past its released nodes",
     run_order_update},
    {"estimate", "NODE...", 1, UINT_MAX, "Time a route of your own", run_estimate},
    {"matrix", "START...", 1, UINT_MAX, "Time the ways from many starts to many goals", run_matrix},
    {"trips", "", 0, 0, "List the trips that named robots are on", run_trips},
    {"decisions", "", 0, 0, "Search past decisions by robot, node and time", run_decisions},
    {"explain", "DECISION", 1, 1, "Show why a decision came out as it did", run_explain},
    {"replay", "LOG|-", 1, 1, "Compare enad with plain routers on a log", run_replay},
    {.name = "Memory"},
    {"imprint", "NODE...", 1, UINT_MAX, "Remember one run", run_imprint},
    {"import", "FILE|-", 1, 1, "Remember the runs of a CSV or JSON Lines log", run_import},
    {"vda5050", "[FILE]", 0, 1, "Remember the runs in VDA 5050 state messages", run_vda5050},
    {"export", "[FILE]", 0, 1, "Write episodes as JSON Lines or CSV", run_export},
    {"episodes", "[ID...]", 0, UINT_MAX, "List episodes, or show some in full", run_episodes},
    {"annotate", "ID...", 1, UINT_MAX, "Re-tag or rate episodes", run_annotate},
    {"forget", "[ID...]", 0, UINT_MAX, "Delete episodes by ID, tag or age", run_forget},
    {"cognitive-map", "", 0, 0, "Lay the nodes out on a sphere", run_cognitive_map},
    {"status", "", 0, 0, "Show the daemon's counters", run_status},
    {"backup", "FILE", 1, 1, "Copy the database while enad serves", run_backup},
    {"check", "", 0, 0, "Verify the database and its stored W", run_check},
    {.name = "Closures"},
    {"inhibit", "[NODE]", 0, 1, "Close a node, an edge or a region", run_inhibit},
    {"renew", "INHIBITION SPAN", 2, 2, "Keep it for this long from now", run_renew},
    {"release", "INHIBITION", 1, 1, "End an inhibition", run_release},
    {"inhibitions", "", 0, 0, "List the inhibitions in force", run_inhibitions},
    {"watch", "", 0, 0, "List them whenever they change", run_watch},
    {.name = "The site"},
    {"report", "[NODE [TO]]", 0, 2, "Show where it loses time, and what has changed", run_report},
    {"map", "", 0, 0, "Short for map show", run_map_show},
    {"map show", "", 0, 0, "Show the site map", run_map_show},
    {"map load", "FILE|-", 1, 1, "Replace it, and show the difference", run_map_load},
    {"map clear", "", 0, 0, "Remove it, and every limit that it sets", run_map_clear},
    {"map export", "[FILE]", 0, 1, "Write learnt times for Nav2, openTCS or as CSV",
     run_map_export},
    {"time-zone", "[NAME]", 0, 1, "Show or set the clock of its rush hours", run_time_zone},
    {"rename", "NODE [NAME]", 1, 2, "Rename a node, or merge two", run_rename},
    {"attributes", "", 0, 0, "List the nodes' numbers, such as risk", run_attributes},
    {"attributes set", "NAME VALUE NODE...", 3, UINT_MAX, "Give nodes one", run_attributes_set},
    {"attributes unset", "NAME NODE...", 2, UINT_MAX, "Take it away", run_attributes_unset},
    {"attributes load", "FILE [NAME...]", 1, UINT_MAX, "Set them from a table",
     run_attributes_load},
    {"arena", "", 0, 0, "Show the space in which poses lie", run_arena},
    {"arena define", "FILE", 1, 1, "Define it from JSON", run_arena_define},
    {.name = "Access"},
    {"credentials init", "DIR", 1, 1, "Make a key, a certificate and a first token",
     run_credentials_init},
    {"token add", "NAME", 1, 1, "Make a token for a robot or a person", run_token_add},
    {"token list", "", 0, 0, "List the tokens' names and roles", run_token_list},
    {"token revoke", "NAME", 1, 1, "Shut one out, without a restart", run_token_revoke},
    {"whoami", "", 0, 0, "Show your token's name and role", run_whoami},
};

static char *describe_commands(void)
{
    GString *text = g_string_new("Talks to enad, a route memory for robot fleets.");
    for (const Command *one = COMMANDS; one < COMMANDS + G_N_ELEMENTS(COMMANDS); one++) {
        if (one->run)
            g_string_append_printf(text, "\n  %-35s%s", phrase("%s %s", one->name, one->operands),
                                   one->summary);
        else
            g_string_append_printf(text, "\n\n%s:", one->name);
    }
    return g_string_free(text, false);
}

static const Command *find_command(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        if (COMMANDS[i].run && g_str_equal(COMMANDS[i].name, name))
            return &COMMANDS[i];
    return NULL;
}

/* Leaves a name of two words as one argument. */
static const Command *take_command(char **arguments)
{
    const Command *command =
        arguments[1] ? find_command(phrase("%s %s", arguments[0], arguments[1])) : NULL;
    if (!command)
        return find_command(arguments[0]);
    g_free(arguments[1]);
    for (char **word = arguments + 1; (word[0] = word[1]); word++)
        continue;
    return command;
}

/* Returns false. */
static bool reject_command(const char *word, GError **error)
{
    const char *prefix = phrase("%s ", word);
    const char *longer = NULL;
    for (const Command *one = COMMANDS; one < COMMANDS + G_N_ELEMENTS(COMMANDS); one++)
        if (one->run && g_str_has_prefix(one->name, prefix))
            longer = longer ? phrase("%s, %s", longer, one->name) : one->name;
    if (longer)
        return USAGE_ERROR(error, "'%s' needs a second word: %s", word, longer);
    return USAGE_ERROR(error, "there is no command '%s'", word);
}

static bool dispatch(Invocation *invocation, int argc, char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new("COMMAND [ARGUMENT...]");
    g_autofree char *summary = describe_commands();
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context,
                                     "'enactl COMMAND --help' lists a command's options.\n"
                                     "Exit codes: 0 done, 1 failed, 2 wrong usage, 3 no route.");
    g_option_context_set_strict_posix(context, true);
    gboolean version = false;
    const GOptionEntry options[] = {FLAG_OPTION("version", &version, "Print the version"),
                                    G_OPTION_ENTRY_NULL};
    add_common_options(context, invocation, &invocation->arguments);
    g_option_context_add_main_entries(context, options, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return false;
    if (version) {
        say("enactl " ENAD_VERSION);
        return true;
    }
    if (!invocation->arguments)
        return USAGE_ERROR(error, "no command given");
    if (g_str_equal(invocation->arguments[0], "help") && !invocation->arguments[1]) {
        g_autofree char *help = g_option_context_get_help(context, true, NULL);
        fputs(help, stdout);
        return true;
    }
    invocation->command = take_command(invocation->arguments);
    if (!invocation->command)
        return reject_command(invocation->arguments[0], error);
    return invocation->command->run(invocation, error);
}

/* GLib's own handler would turn the help's ellipses into question marks in the C locale. */
static void print_unconverted(const char *text)
{
    fputs(text, stdout);
}

int main(int argc, char **argv)
{
    g_set_prgname("enactl");
    g_set_print_handler(print_unconverted);
    g_auto(Invocation) invocation = invocation_new();
    g_autoptr(GError) error = NULL;
    if (dispatch(&invocation, argc, argv, &error) && (fflush(stdout) != 0 || ferror(stdout)))
        fail_with_errno("cannot write the output", &error);
    if (error) {
        complain("%s", error->message);
        if (g_error_matches(error, ENAD_ERROR, ENAD__V1__ERROR_CODE__ERROR_CODE_UNAUTHENTICATED))
            complain("--ca FILE turns TLS on and --token-file FILE gives a token, as do "
                     "ENAD_CA and ENAD_TOKEN_FILE");
        invocation.exit_code = error->domain == G_OPTION_ERROR ? EXIT_USAGE : EXIT_FAILED;
    }
    if (invocation.exit_code == EXIT_USAGE)
        fprintf(stderr, "Try 'enactl %s%s--help'.\n",
                invocation.command ? invocation.command->name : "", invocation.command ? " " : "");
    release_phrases();
    return (int)invocation.exit_code;
}
