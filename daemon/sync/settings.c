#include "daemon/sync/settings.h"

#include <arpa/inet.h>
#include <errno.h>
#include <unistd.h>

#include "proto/contract.h"

enum {
    MAX_WORD_BYTES = 64,
    MAX_DOMAINS = 4,
};

/* It becomes a part of subjects and of the names of streams. */
static bool check_word(const char *setting, const char *word, GError **error)
{
    size_t length = strspn(word, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-");
    return (length > 0 && length <= MAX_WORD_BYTES && !word[length]) ||
           FAIL(error, INVALID_ARGUMENT,
                "%s must be 1 to %d ASCII letters, digits and hyphens, not '%s'", setting,
                MAX_WORD_BYTES, word);
}

static bool is_loopback(const char *host)
{
    struct in_addr v4;
    struct in6_addr v6;
    return g_str_equal(host, "localhost") ||
           (inet_pton(AF_INET, host, &v4) &&
            ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET) ||
           (inet_pton(AF_INET6, host, &v6) && IN6_IS_ADDR_LOOPBACK(&v6));
}

static bool check_url(const struct sync_settings *settings, const char *url, GError **error)
{
    if (strchr(url, '@'))
        return FAIL(
            error, INVALID_ARGUMENT,
            "nats must not hold a user or a password, which anyone could see: use nats-user "
            "and nats-secret");
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    const char *host = uri ? g_uri_get_host(uri) : NULL;
    bool tls = g_str_has_prefix(url, "tls://");
    if (!host || !*host || (!tls && !g_str_has_prefix(url, "nats://")) || *g_uri_get_path(uri) ||
        g_uri_get_query(uri) || g_uri_get_fragment(uri))
        return FAIL(error, INVALID_ARGUMENT,
                    "nats must be nats://HOST:PORT or tls://HOST:PORT, or a list of them");
    return sync_settings_want_tls(settings) || is_loopback(host) || settings->insecure ||
           FAIL(error, INVALID_ARGUMENT,
                "the broker at %s is not on loopback, so it needs tls://. To do without, pass "
                "--nats-insecure",
                host);
}

static bool check_urls(const struct sync_settings *settings, GError **error)
{
    g_auto(GStrv) urls = g_strsplit(settings->urls, ",", -1);
    for (char **url = urls; *url; url++)
        if (!check_url(settings, *url, error))
            return false;
    return true;
}

static bool check_domains(const struct sync_settings *settings, GError **error)
{
    g_auto(GStrv) domains = sync_settings_domains(settings);
    for (char **domain = domains; settings->domains && *domain; domain++) {
        if (!check_word("each of nats-domains", *domain, error))
            return false;
        if (g_strv_contains((const char *const *)domain + 1, *domain))
            return FAIL(error, INVALID_ARGUMENT, "nats-domains has '%s' twice", *domain);
    }
    return check_count("nats-domains", g_strv_length(domains), MAX_DOMAINS, error);
}

static bool check_access(const struct sync_settings *settings, GError **error)
{
    if (settings->user && !settings->secret)
        return FAIL(error, INVALID_ARGUMENT,
                    "nats-user needs nats-secret, a file with the password");
    if (!settings->certificate != !settings->key)
        return FAIL(error, INVALID_ARGUMENT, "nats-cert and nats-key go together");
    const char *paths[] = {settings->secret, settings->credentials, settings->authority,
                           settings->certificate, settings->key};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        if (paths[i] && access(paths[i], R_OK) != 0)
            return FAIL(error, INVALID_ARGUMENT, "%s: %s", paths[i], g_strerror(errno));
    g_autofree char *secret = settings->secret ? sync_settings_read_secret(settings, error) : NULL;
    return secret || !settings->secret;
}

bool sync_settings_check(const struct sync_settings *settings, GError **error)
{
    return (!settings->site || check_word("site", settings->site, error)) &&
           check_urls(settings, error) && check_domains(settings, error) &&
           check_access(settings, error);
}

bool sync_settings_want_tls(const struct sync_settings *settings)
{
    return strstr(settings->urls, "tls://") || settings->authority || settings->certificate;
}

char **sync_settings_domains(const struct sync_settings *settings)
{
    return settings->domains ? g_strsplit(settings->domains, ",", -1)
                             : g_strdupv((char *[]){"", NULL});
}

char *sync_settings_read_secret(const struct sync_settings *settings, GError **error)
{
    g_autofree char *secret = NULL;
    if (!g_file_get_contents(settings->secret, &secret, NULL, error))
        return NULL;
    secret[strcspn(secret, "\r\n")] = '\0';
    /* libnats puts it into JSON as it is. */
    bool plain = *secret && g_utf8_validate(secret, -1, NULL);
    for (const char *at = secret; *at; at++)
        plain &= *at != '"' && *at != '\\' && !g_ascii_iscntrl(*at);
    if (plain)
        return g_steal_pointer(&secret);
    (void)FAIL(error, INVALID_ARGUMENT,
               "%s must begin with a line of text without double quotes and backslashes",
               settings->secret);
    return NULL;
}
