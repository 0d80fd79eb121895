/* How to reach the broker. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* What is not given is NULL. */
struct sync_settings {
    /* Both are lists with commas between the entries. */
    char *urls;
    char *domains;
    char *site;
    char *user;
    /* Paths. */
    char *secret;
    char *credentials;
    char *authority;
    char *certificate;
    char *key;
    bool insecure;
};

/* No message repeats a URL, which might hold a password. */
bool sync_settings_check(const struct sync_settings *settings, GError **error);

/* The rest is for settings that have passed. */

bool sync_settings_want_tls(const struct sync_settings *settings);

/* The caller frees both. An empty domain is that of the server. */
char **sync_settings_domains(const struct sync_settings *settings);
char *sync_settings_read_secret(const struct sync_settings *settings, GError **error);
