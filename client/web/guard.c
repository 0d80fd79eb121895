#include "client/web/guard.h"

#include <gio/gio.h>
#include <openssl/crypto.h>
#include <stdbool.h>
#include <string.h>

const char *request_header(struct MHD_Connection *connection, const char *name)
{
    const char *value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
    return value ? value : "";
}

/* A stranger's DNS can point the stranger's name here, which makes their page our origin. It cannot
 * do so with an address or with localhost. */
static bool is_our_host(const Guard *guard, const char *host_and_port)
{
    g_autoptr(GSocketConnectable) address = g_network_address_parse(host_and_port, 0, NULL);
    if (!address)
        return false;
    const char *host = g_network_address_get_hostname(G_NETWORK_ADDRESS(address));
    for (char **name = guard->hosts; name && *name; name++)
        if (g_ascii_strcasecmp(host, *name) == 0)
            return true;
    return g_ascii_strcasecmp(host, "localhost") == 0 || g_hostname_is_ip_address(host);
}

/* Programs such as Prometheus send neither header. */
static bool is_from_elsewhere(struct MHD_Connection *connection, const char *host)
{
    const char *site = request_header(connection, "Sec-Fetch-Site");
    if (*site && !g_str_equal(site, "same-origin") && !g_str_equal(site, "none"))
        return true;
    /* A proxy that ends TLS changes the scheme. */
    const char *origin = request_header(connection, "Origin");
    const char *authority = strstr(origin, "://");
    return *origin && (!authority || g_ascii_strcasecmp(authority + strlen("://"), host) != 0);
}

static bool follows_a_link(struct MHD_Connection *connection, const char *path)
{
    return g_str_equal(path, "/") &&
           g_str_equal(request_header(connection, "Sec-Fetch-Dest"), "document");
}

/* Digests are of one length, so the time taken says nothing of the password. */
static bool knows_password(struct MHD_Connection *connection, const char *password)
{
    char *given = NULL;
    MHD_free(MHD_basic_auth_get_username_password(connection, &given));
    g_autofree char *theirs =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, given ? given : "", -1);
    g_autofree char *ours = g_compute_checksum_for_string(G_CHECKSUM_SHA256, password, -1);
    MHD_free(given);
    return CRYPTO_memcmp(theirs, ours, strlen(ours)) == 0;
}

Reply guard_check(const Guard *guard, struct MHD_Connection *connection, const char *path)
{
    const char *host = request_header(connection, MHD_HTTP_HEADER_HOST);
    if (!is_our_host(guard, host))
        return refusal(MHD_HTTP_MISDIRECTED_REQUEST,
                       "enad-web does not answer to this name: start it with --host NAME");
    if (is_from_elsewhere(connection, host) && !follows_a_link(connection, path))
        return refusal(MHD_HTTP_FORBIDDEN, "pages of other origins may not use enad-web");
    if (guard->password && !knows_password(connection, guard->password))
        return refusal(MHD_HTTP_UNAUTHORIZED, "give enad-web's password, with any user name");
    return (Reply){0};
}

void guard_add_headers(struct MHD_Response *response)
{
    static const char *const HEADERS[][2] = {
        {"Cache-Control", "no-store"},
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
         "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
         "require-trusted-types-for 'script'; trusted-types 'none'"},
        {"Cross-Origin-Opener-Policy", "same-origin"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"},
        {"X-Frame-Options", "DENY"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(HEADERS); i++)
        MHD_add_response_header(response, HEADERS[i][0], HEADERS[i][1]);
}
