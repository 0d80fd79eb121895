/* enad's settings, from flags and from a configuration file with the same names. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "daemon/sync/settings.h"
#include "enad.pb-c.h"

struct options {
    char *listen;
    char *database;
    char *tls_certificate;
    char *tls_key;
    char *tokens;
    bool insecure;
    double max_decisions;
    double retain_episodes;
    double retain_days;
    Enad__V1__Rule default_rule;
    bool no_trials;
    double cache_mb;
    double max_connections;
    double max_memory_mb;
    struct sync_settings sync;
    /* Flags only. */
    gboolean check_config;
    gboolean version;
};

/* Call options_clear whether or not this succeeds. */
bool options_parse(struct options *options, int argc, char **argv, GError **error);
void options_clear(struct options *options);
