#include "client/lib/connection.h"

#include <unistd.h>

#include "client/lib/token.h"

void enad_response_free(Enad__V1__Response *response)
{
    enad__v1__response__free_unpacked(response, NULL);
}

void client_disconnect(EnadClient *client)
{
    if (client->fd >= 0)
        close(client->fd);
    client->fd = -1;
    g_clear_pointer(&client->tls, tls_free);
    g_clear_pointer(&client->identity, enad_response_free);
    client->has_had_reply = false;
    client->responses_due = 0;
    client->input_used = 0;
    g_string_truncate(client->input, 0);
}

EnadResult client_fail(EnadClient *client, EnadResult result, const char *message)
{
    g_string_assign(client->error, message);
    return result;
}

EnadResult client_fail_connection(EnadClient *client, EnadResult result, const char *what,
                                  const char *cause)
{
    g_string_printf(client->error, "%s %s: %s", what, client->address, cause);
    client_disconnect(client);
    return result;
}

EnadResult client_reject_reply(EnadClient *client)
{
    return client_fail_connection(client, ENAD_BAD_REPLY, "bad reply from",
                                  "is it an enad daemon?");
}

Security security_copy(const Security *security)
{
    Security copy = *security;
    copy.ca_file = g_strdup(security->ca_file);
    copy.token = g_strdup(security->token);
    copy.token_file = g_strdup(security->token_file);
    return copy;
}

void security_clear(Security *security)
{
    g_free(security->ca_file);
    token_free(security->token);
    g_free(security->token_file);
}
