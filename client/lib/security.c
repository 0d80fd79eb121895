/* A client's settings for TLS and its token. */
#include "client/lib/connection.h"

/* Connections made under the earlier settings must not be used any more. */
static void change_security(EnadClient *client, Security changed)
{
    enad_unwatch(client);
    client_disconnect(client);
    Security copy = security_copy(&changed);
    security_clear(&client->security);
    client->security = copy;
}

void enad_use_tls(EnadClient *client, const char *ca_file)
{
    Security changed = client->security;
    changed.uses_tls = true;
    changed.ca_file = (char *)ca_file;
    change_security(client, changed);
}

static void change_token(EnadClient *client, const char *token, const char *path)
{
    Security changed = client->security;
    changed.token = (char *)token;
    changed.token_file = (char *)path;
    change_security(client, changed);
}

void enad_set_token(EnadClient *client, const char *token)
{
    change_token(client, token, NULL);
}

void enad_set_token_file(EnadClient *client, const char *path)
{
    change_token(client, NULL, path);
}

void enad_allow_cleartext_token(EnadClient *client)
{
    Security changed = client->security;
    changed.allows_cleartext_token = true;
    change_security(client, changed);
}
