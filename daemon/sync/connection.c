#include "daemon/sync/connection.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "proto/contract.h"

enum {
    UNANSWERED_PINGS = 2,
    CONNECT_SECONDS = 3,
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(natsOptions, natsOptions_Destroy)

bool connection_succeeded(natsConnection *connection, natsStatus status, const char *attempt,
                          GError **error)
{
    if (status == NATS_OK)
        return true;
    natsStatus last;
    const char *text = nats_GetLastError(&last);
    /* The text begins with a place in the library's source. */
    text = text && last == status ? strstr(text, "): ") : NULL;
    text = text ? text + strlen("): ") : natsStatus_GetText(status);
    /* A call that the server forbids merely times out. */
    const char *complaint = NULL;
    if (connection && natsConnection_GetLastError(connection, &complaint) != NATS_OK && *complaint)
        text = complaint;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return FAIL(error, UNSPECIFIED, "cannot %s: %s", attempt, valid);
}

/* Otherwise libnats prints them. They come out through connection_succeeded. */
static void ignore_error(G_GNUC_UNUSED natsConnection *connection,
                         G_GNUC_UNUSED natsSubscription *subscription,
                         G_GNUC_UNUSED natsStatus status, G_GNUC_UNUSED void *data)
{
}

static natsStatus set_tls(natsOptions *options, const struct sync_settings *settings)
{
    natsStatus status = natsOptions_SetSecure(options, sync_settings_want_tls(settings));
    if (status == NATS_OK && settings->authority)
        status = natsOptions_LoadCATrustedCertificates(options, settings->authority);
    if (status == NATS_OK && settings->certificate)
        status = natsOptions_LoadCertificatesChain(options, settings->certificate, settings->key);
    return status;
}

static natsOptions *make_options(const struct sync_settings *settings, GError **error)
{
    g_autofree char *secret = settings->secret ? sync_settings_read_secret(settings, error) : NULL;
    if (settings->secret && !secret)
        return NULL;
    g_autoptr(natsOptions) options = NULL;
    g_auto(GStrv) urls = g_strsplit(settings->urls, ",", -1);
    natsStatus status = natsOptions_Create(&options);
    if (status == NATS_OK)
        status = natsOptions_SetServers(options, (const char **)urls, (int)g_strv_length(urls));
    if (status == NATS_OK && secret)
        status = settings->user ? natsOptions_SetUserInfo(options, settings->user, secret)
                                : natsOptions_SetToken(options, secret);
    if (status == NATS_OK && settings->credentials)
        status = natsOptions_SetUserCredentialsFromFiles(options, settings->credentials, NULL);
    if (status == NATS_OK)
        status = set_tls(options, settings);
    return connection_succeeded(NULL, status, "use the settings for NATS", error)
               ? g_steal_pointer(&options)
               : NULL;
}

bool connection_check(const struct sync_settings *settings, GError **error)
{
    g_autoptr(natsOptions) options = make_options(settings, error);
    return options;
}

static void interrupt(G_GNUC_UNUSED int number)
{
}

/* The timeout of libnats does not cover the TLS handshake, which would wait for ever for a server
 * that went out of reach. A signal to this thread ends the wait. */
static natsStatus connect_in_time(natsConnection **connection, natsOptions *options)
{
    natsOptions_SetTimeout(options, CONNECT_SECONDS * 1000);
    sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = interrupt}, NULL);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMIN};
    event._sigev_un._tid = gettid();
    timer_t timer;
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
        return NATS_SYS_ERROR;
    struct timespec limit = {.tv_sec = CONNECT_SECONDS};
    timer_settime(timer, 0, &(struct itimerspec){limit, limit}, NULL);
    natsStatus status = natsConnection_Connect(connection, options);
    timer_delete(timer);
    return status;
}

natsConnection *connection_open(const struct sync_settings *settings, const char *name,
                                int64_t patience_ms, GError **error)
{
    g_autoptr(natsOptions) options = make_options(settings, error);
    if (!options)
        return NULL;
    natsOptions_SetName(options, name);
    natsOptions_SetAllowReconnect(options, false);
    natsOptions_SetErrorHandler(options, ignore_error, NULL);
    natsOptions_SetSendAsap(options, true);
    natsOptions_SetWriteDeadline(options, patience_ms);
    natsOptions_SetPingInterval(options, patience_ms / UNANSWERED_PINGS);
    natsOptions_SetMaxPingsOut(options, UNANSWERED_PINGS);
    natsConnection *connection = NULL;
    connection_succeeded(NULL, connect_in_time(&connection, options), "connect", error);
    return connection;
}
