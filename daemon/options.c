#include "daemon/options.h"

#include <math.h>

#include "proto/contract.h"

#define GROUP "enad"

enum kind {
    TEXT,
    PATH,
    SWITCH,
    COUNT,
    NUMBER,
    RULE,
};

#define AT(member) offsetof(struct options, member)

static const struct setting {
    const char *name;
    enum kind kind;
    size_t offset;
    const char *placeholder;
    const char *help;
    const char *fallback;
    double min;
    double max;
} SETTINGS[] = {
    {"listen", TEXT, AT(listen), "HOST:PORT", "Address to serve on",
     .fallback = ENAD_DEFAULT_ADDRESS},
    {"db", PATH, AT(database), "FILE", .help = "The site's database, created if missing"},
    {"tls-cert", PATH, AT(tls_certificate), "FILE", .help = "Serve TLS with this PEM certificate"},
    {"tls-key", PATH, AT(tls_key), "FILE", .help = "The certificate's private key"},
    {"tokens", PATH, AT(tokens), "FILE", .help = "Admit only clients with a token from this file"},
    {"insecure", SWITCH, AT(insecure),
     .help = "Allow an address other than loopback without TLS and tokens"},
    {"max-decisions", COUNT, AT(max_decisions), "COUNT", "Decisions kept for explain", "1000000", 1,
     1e12},
    {"retain-episodes", COUNT, AT(retain_episodes), "COUNT",
     "Forget the oldest episodes beyond this number", .max = 1e12},
    {"retain-days", NUMBER, AT(retain_days), "DAYS", "Forget episodes older than this", .max = 1e6},
    {"default-rule", RULE, AT(default_rule), "RULE", "The rule for requests that name none",
     .fallback = "guided"},
    {"no-trials", SWITCH, AT(no_trials),
     .help = "Never send a robot to see whether a bad way has recovered"},
    {"cache-mb", COUNT, AT(cache_mb), "MIB", "Memory for the planner's cache", "48", 1, 1e6},
    {"max-connections", COUNT, AT(max_connections), "COUNT", "Clients at one time", "4096", 1, 1e6},
    {"max-memory-mb", COUNT, AT(max_memory_mb), "MIB",
     "Refuse to learn more beyond this (default: three quarters of what there is)", .min = 16,
     .max = 1e9},
    {"nats", TEXT, AT(sync.urls), "URL",
     .help = "Share the memory with the site's other gateways through this NATS server"},
    {"site", TEXT, AT(sync.site), "NAME", .help = "The site that the database joins, for good"},
    {"nats-domains", TEXT, AT(sync.domains), "NAMES",
     .help = "The JetStream domains to use, with commas between them (default: the server's)"},
    {"nats-user", TEXT, AT(sync.user), "NAME", .help = "The user to be at the NATS server"},
    {"nats-secret", PATH, AT(sync.secret), "FILE",
     .help = "That user's password, or else the NATS server's token"},
    {"nats-creds", PATH, AT(sync.credentials), "FILE", .help = "A NATS credentials file"},
    {"nats-ca", PATH, AT(sync.authority), "FILE",
     .help = "Trust this PEM certificate for the NATS server"},
    {"nats-cert", PATH, AT(sync.certificate), "FILE",
     .help = "Show the NATS server this PEM certificate"},
    {"nats-key", PATH, AT(sync.key), "FILE", .help = "That certificate's private key"},
    {"nats-insecure", SWITCH, AT(sync.insecure),
     .help = "Allow a NATS server other than on loopback without TLS"},
};

enum {
    SETTING_COUNT = G_N_ELEMENTS(SETTINGS)
};

static bool read_rule(const char *text, Enad__V1__Rule *rule, GError **error)
{
    g_autofree char *upper = g_strdelimit(g_ascii_strup(text, -1), "-", '_');
    g_autofree char *name = g_strconcat("RULE_", upper, NULL);
    const ProtobufCEnumValue *value =
        protobuf_c_enum_descriptor_get_value_by_name(&enad__v1__rule__descriptor, name);
    *rule = value ? value->value : ENAD__V1__RULE__RULE_UNSPECIFIED;
    return *rule || FAIL(error, INVALID_ARGUMENT,
                         "default-rule must be guided, outcome, graded, action-occurred, "
                         "first-action or pair-count, not '%s'",
                         text);
}

static bool apply(struct options *options, const struct setting *setting, const char *text,
                  GError **error)
{
    void *place = (char *)options + setting->offset;
    if (setting->kind == TEXT || setting->kind == PATH) {
        *(char **)place = g_strdup(text);
        return *text || FAIL(error, INVALID_ARGUMENT, "%s is empty", setting->name);
    }
    if (setting->kind == RULE)
        return read_rule(text, place, error);
    if (setting->kind == SWITCH) {
        *(bool *)place = g_ascii_strcasecmp(text, "true") == 0;
        return *(bool *)place || g_ascii_strcasecmp(text, "false") == 0 ||
               FAIL(error, INVALID_ARGUMENT, "%s must be true or false, not '%s'", setting->name,
                    text);
    }
    char *end;
    double number = *(double *)place = g_ascii_strtod(text, &end);
    /* 1.000 is a thousand to many people. */
    if (end == text || *end || (setting->kind == COUNT && text[strspn(text, "0123456789")]))
        return FAIL(error, INVALID_ARGUMENT, "%s must be a %s, not '%s'", setting->name,
                    setting->kind == COUNT ? "whole number in plain digits" : "number", text);
    return check_range(setting->name, number, setting->min, setting->max, error);
}

static bool read_key(GKeyFile *file, const char *path, const char *key, char **texts,
                     GError **error)
{
    size_t i = 0;
    while (i < SETTING_COUNT && g_ascii_strcasecmp(SETTINGS[i].name, key) != 0)
        i++;
    if (i == SETTING_COUNT)
        return FAIL(error, INVALID_ARGUMENT, "there is no setting '%s'", key);
    g_autofree char *text = g_strstrip(g_key_file_get_value(file, GROUP, key, NULL));
    g_autofree char *directory = g_path_get_dirname(path);
    if (texts[i])
        return true;
    if (*text == '"' || *text == '\'' || strstr(text, " #"))
        return FAIL(error, INVALID_ARGUMENT,
                    "write the value of %s without quotes or a comment after it", key);
    bool relative = SETTINGS[i].kind == PATH && *text && !g_path_is_absolute(text);
    texts[i] = relative ? g_build_filename(directory, text, NULL) : g_steal_pointer(&text);
    return true;
}

/* Fills in the texts that no flag has given. */
static bool read_config(const char *path, char **texts, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, error))
        return false;
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    for (char **group = groups; *group; group++)
        if (!g_str_equal(*group, GROUP))
            return FAIL(error, INVALID_ARGUMENT, "there is no section [%s], only [" GROUP "]",
                        *group);
    g_auto(GStrv) keys = g_key_file_get_keys(file, GROUP, NULL, NULL);
    for (char **key = keys; key && *key; key++)
        if (!read_key(file, path, *key, texts, error))
            return false;
    return true;
}

static bool read_flags(struct options *options, char **texts, char **config, int argc, char **argv,
                       GError **error)
{
    gboolean switches[SETTING_COUNT] = {0};
    g_autoptr(GPtrArray) helps = g_ptr_array_new_with_free_func(g_free);
    GOptionEntry entries[SETTING_COUNT + 4] = {
        [SETTING_COUNT] = {"config", 0, 0, G_OPTION_ARG_FILENAME, config,
                           "Read settings from the [" GROUP "] section of this file; flags win",
                           "FILE"},
        {"check-config", 0, 0, G_OPTION_ARG_NONE, &options->check_config,
         "Check the settings and exit", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &options->version, "Print the version", NULL},
    };
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        const struct setting *setting = &SETTINGS[i];
        g_ptr_array_add(helps, setting->fallback ? g_strdup_printf("%s (default %s)", setting->help,
                                                                   setting->fallback)
                                                 : g_strdup(setting->help));
        entries[i] = (GOptionEntry){setting->name,         0,         0,
                                    G_OPTION_ARG_FILENAME, &texts[i], helps->pdata[i],
                                    setting->placeholder};
        if (setting->kind == SWITCH) {
            entries[i].arg = G_OPTION_ARG_NONE;
            entries[i].arg_data = &switches[i];
        }
    }
    g_autoptr(GOptionContext) context = g_option_context_new("- route memory for robot fleets");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return false;
    for (size_t i = 0; i < SETTING_COUNT; i++)
        texts[i] = switches[i] ? g_strdup("true") : texts[i];
    return argc <= 1 || FAIL(error, INVALID_ARGUMENT, "unexpected argument '%s'", argv[1]);
}

bool options_parse(struct options *options, int argc, char **argv, GError **error)
{
    *options = (struct options){0};
    char *texts[SETTING_COUNT] = {0};
    g_autofree char *config = NULL;
    bool valid = read_flags(options, texts, &config, argc, argv, error);
    bool flagged[SETTING_COUNT];
    for (size_t i = 0; i < SETTING_COUNT; i++)
        flagged[i] = texts[i];
    if (valid && config && !(valid = read_config(config, texts, error)))
        g_prefix_error(error, "%s: ", config);
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        const char *text = texts[i] ? texts[i] : SETTINGS[i].fallback;
        if (valid && text && !(valid = apply(options, &SETTINGS[i], text, error)))
            g_prefix_error(error, "%s%s", flagged[i] ? "--" : config, flagged[i] ? "" : ": ");
        g_free(texts[i]);
    }
    if (!valid || options->version)
        return valid;
    if (!options->database)
        return FAIL(error, INVALID_ARGUMENT, "--db FILE is required");
    return !options->tls_certificate == !options->tls_key ||
           FAIL(error, INVALID_ARGUMENT, "tls-cert and tls-key go together");
}

void options_clear(struct options *options)
{
    for (const struct setting *setting = SETTINGS; setting < SETTINGS + SETTING_COUNT; setting++)
        if (setting->kind == TEXT || setting->kind == PATH)
            g_free(G_STRUCT_MEMBER(char *, options, setting->offset));
}
