#include "client/web/server.h"

#include <string.h>

#include "client/web/api.h"
#include "client/web/assets.h"
#include "client/web/metrics.h"
#include "client/web/request_timer.h"

#define API_PREFIX "/api/"

enum {
    MAX_CONNECTIONS = 128,
    MAX_HEADER_BYTES = 32 << 10,
    MAX_BODY_BYTES = 1 << 20,
    IDLE_SECONDS = 15,
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EnadClient, enad_client_free)

static enum MHD_Result send_reply(struct MHD_Connection *connection, Reply reply)
{
    size_t size = 0;
    const void *data = g_bytes_get_data(reply.body, &size);
    struct MHD_Response *response = MHD_create_response_from_buffer_with_free_callback_cls(
        size, (void *)data, (MHD_ContentReaderFreeCallback)g_bytes_unref, reply.body);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, reply.content_type);
    if (reply.status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE,
                                "Basic realm=\"enad-web\"");
    guard_add_headers(response);
    enum MHD_Result result = MHD_queue_response(connection, reply.status, response);
    MHD_destroy_response(response);
    return result;
}

static bool is_call(const char *path)
{
    return g_str_has_prefix(path, API_PREFIX);
}

/* Refuses what can be refused before any of the body is read. */
static Reply check_request(const Server *server, struct MHD_Connection *connection,
                           const char *method, const char *path)
{
    Reply refused = guard_check(&server->guard, connection, path);
    if (refused.status)
        return refused;
    if (is_call(path) ? !g_str_equal(method, "POST")
                      : !g_str_equal(method, "GET") && !g_str_equal(method, "HEAD"))
        return refusal(MHD_HTTP_BAD_REQUEST, "this path takes %s", is_call(path) ? "POST" : "GET");
    if (*request_header(connection, MHD_HTTP_HEADER_TRANSFER_ENCODING))
        return refusal(MHD_HTTP_LENGTH_REQUIRED, "a body needs a Content-Length");
    if (g_ascii_strtoull(request_header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH), NULL, 10) >
        MAX_BODY_BYTES)
        return refusal(MHD_HTTP_CONTENT_TOO_LARGE, "a request holds at most %d bytes",
                       MAX_BODY_BYTES);
    if (!is_call(path))
        return (Reply){0};
    if (!api_find(path + strlen(API_PREFIX)))
        return refusal(MHD_HTTP_FORBIDDEN, "enad-web only reads, and does not make this call");
    /* No form can send this type, and no script of another origin without asking first. */
    if (!g_str_has_prefix(request_header(connection, MHD_HTTP_HEADER_CONTENT_TYPE),
                          "application/json"))
        return refusal(MHD_HTTP_UNSUPPORTED_MEDIA_TYPE, "the body must be application/json");
    return (Reply){0};
}

static Reply answer(const Server *server, const char *path, const GString *body)
{
    if (!is_call(path) && !g_str_equal(path, "/metrics"))
        return asset_at(path);
    g_autoptr(EnadClient) client = connection_options_client(server->daemon, NULL);
    return is_call(path) ? api_call(client, api_find(path + strlen(API_PREFIX)), body)
                         : metrics_scrape(client);
}

/* Called for the headers, for each piece of the body, and at its end. */
static enum MHD_Result on_request(void *server, struct MHD_Connection *connection, const char *path,
                                  const char *method, G_GNUC_UNUSED const char *version,
                                  const char *piece, size_t *piece_size, void **body)
{
    if (!*body) {
        Reply refused = check_request(server, connection, method, path);
        *body = g_string_new(NULL);
        return refused.status ? send_reply(connection, refused) : MHD_YES;
    }
    if (!*piece_size) {
        request_timer_stop(connection);
        return send_reply(connection, answer(server, path, *body));
    }
    g_string_append_len(*body, piece, (gssize)*piece_size);
    *piece_size = 0;
    return MHD_YES;
}

static void on_request_end(G_GNUC_UNUSED void *data, struct MHD_Connection *connection, void **body,
                           G_GNUC_UNUSED enum MHD_RequestTerminationCode how)
{
    request_timer_restart(connection);
    if (*body)
        g_string_free(g_steal_pointer(body), true);
}

struct MHD_Daemon *server_start(Server *server, int listener, GError **error)
{
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, MAX_HEADER_BYTES, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)on_request_end, NULL},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)request_timer_on_connection, NULL},
        {server->certificate ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, server->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, server->key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC |
                     (server->certificate ? MHD_USE_TLS : 0);
    struct MHD_Daemon *http = MHD_start_daemon(flags, 0, NULL, NULL, on_request, server,
                                               MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (!http)
        (void)FAIL(error, UNSPECIFIED, "cannot serve%s",
                   server->certificate ? ": are --tls-cert and --tls-key a pair of PEM files?"
                                       : "");
    return http;
}
