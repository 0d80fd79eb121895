/* The options by which enactl and enad-web reach the daemon. */
#pragma once

#include "client/common/calls.h"

typedef struct {
    char *server;
    char *ca_file;
    char *token_file;
    gboolean tls;
    gboolean cleartext_token;
    double timeout_seconds;
} ConnectionOptions;

ConnectionOptions connection_options_default(void);
void connection_options_clear(ConnectionOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ConnectionOptions, connection_options_clear)

void add_connection_options(GOptionContext *context, ConnectionOptions *options);

/* GOption overwrites a text without freeing it. So before a second parse the texts are taken out,
 * and afterwards those that were not given again are put back. */
ConnectionOptions connection_options_take_texts(ConnectionOptions *options);
void connection_options_restore_texts(ConnectionOptions *options, ConnectionOptions *earlier);

/* Returns NULL for wrong usage. The environment stands in for options that were not given. */
EnadClient *connection_options_client(const ConnectionOptions *options, GError **error);

/* An empty variable counts as unset. */
const char *given_or_environment(const char *given, const char *variable);
