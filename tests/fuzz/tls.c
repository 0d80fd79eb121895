/* Plays a client of a real TLS server on loopback. The input's first byte chooses the mode, and
 * seeds how the bytes are cut up, so that the server reads records and handshakes in pieces. The
 * server must close once the client has, and leave nothing behind. */
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/credentials/certificate.h"
#include "daemon/net/server.h"
#include "tests/fuzz/scratch_service.h"
#include "tests/fuzz/target.h"

enum mode {
    /* The rest of the input is sent as it is, in place of a handshake. */
    MODE_RAW,
    /* It is sent through TLS 1.2 or 1.3; in the last mode with a bit flipped on the way. */
    MODE_TLS_1_2,
    MODE_TLS_1_3,
    MODE_DAMAGED,
    MODE_COUNT,
};

struct client {
    int socket;
    GRand *random;
    int longest_piece;
    /* NULL in MODE_RAW. */
    SSL *tls;
    /* After so many more bytes one is damaged. Negative for none. */
    int64_t damage_in;
    size_t bytes_understood;
    bool is_closed;
};

static struct scratch scratch;
static struct server server;
static SSL_CTX *client_context;

static void stop_server(void)
{
    server_stop(&server);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    SSL_CTX_free(server.options.tls);
    SSL_CTX_free(client_context);
    scratch_close(&scratch);
}

static SSL_CTX *make_server_context(void)
{
    g_auto(KeyPair) pair = {0};
    g_assert(key_pair_make(&pair, (char *[]){NULL}, 1, NULL));
    g_autofree char *path = g_build_filename(scratch.directory, "tls.pem", NULL);
    g_autofree char *text = g_strconcat(pair.key, pair.certificate, NULL);
    g_assert(g_file_set_contents(path, text, -1, NULL));
    SSL_CTX *context = tls_context_new(path, path, NULL);
    g_remove(path);
    g_assert(context);
    return context;
}

static void start_server(void)
{
    (void)signal(SIGPIPE, SIG_IGN);
    scratch = scratch_open();
    client_context = SSL_CTX_new(TLS_client_method());
    struct server_options options = {{.socket = -1}, make_server_context(), .max_connections = 4};
    uv_ip4_addr("127.0.0.1", 0, (struct sockaddr_in *)&options.endpoint.address);
    g_assert(server_start(&server, scratch.service, options, NULL));
    (void)atexit(stop_server);
}

static int connect_to_server(void)
{
    struct sockaddr_in address;
    int length = sizeof(address);
    uv_tcp_getsockname(&server.listener, (struct sockaddr *)&address, &length);
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    g_assert(connect(connection, (struct sockaddr *)&address, sizeof(address)) == 0);
    setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return connection;
}

/* Gives the server a turn, and takes what it has sent. */
static void listen_once(struct client *client, int patience_ms)
{
    uv_run(uv_default_loop(), UV_RUN_NOWAIT);
    if (client->is_closed ||
        poll(&(struct pollfd){client->socket, .events = POLLIN}, 1, patience_ms) <= 0)
        return;
    uint8_t bytes[1 << 14];
    ssize_t length = recv(client->socket, bytes, sizeof(bytes), 0);
    client->is_closed = length <= 0;
    if (!client->tls || client->is_closed)
        return;
    BIO_write(SSL_get_rbio(client->tls), bytes, (int)length);
    for (int got; (got = SSL_read(client->tls, bytes, sizeof(bytes))) > 0;)
        client->bytes_understood += (size_t)got;
    ERR_clear_error();
}

static size_t draw_length(struct client *client, size_t left)
{
    size_t length = (size_t)g_rand_int_range(client->random, 1, client->longest_piece + 1);
    return MIN(length, left);
}

static void send_in_pieces(struct client *client, const uint8_t *bytes, size_t size)
{
    for (size_t at = 0, length; at < size && !client->is_closed; at += length) {
        length = draw_length(client, size - at);
        (void)send(client->socket, bytes + at, length, 0);
        listen_once(client, 0);
    }
}

static void send_sealed(struct client *client)
{
    uint8_t bytes[1 << 14];
    for (int length; (length = BIO_read(SSL_get_wbio(client->tls), bytes, sizeof(bytes))) > 0;) {
        if (client->damage_in >= 0 && client->damage_in < length)
            bytes[client->damage_in] ^= 1 << g_rand_int_range(client->random, 0, 8);
        client->damage_in -= length;
        send_in_pieces(client, bytes, (size_t)length);
    }
}

static void talk_tls(struct client *client, enum mode mode, const uint8_t *bytes, size_t size)
{
    enum {
        HANDSHAKE_BYTES = 500,
        /* After damage, each side may wait for the other. */
        DAMAGED_HANDSHAKE_TURNS = 10,
    };
    client->tls = SSL_new(client_context);
    SSL_set_bio(client->tls, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    SSL_set_max_proto_version(client->tls, mode == MODE_TLS_1_2 ? TLS1_2_VERSION : TLS1_3_VERSION);
    SSL_set_connect_state(client->tls);
    if (mode == MODE_DAMAGED)
        client->damage_in = g_rand_int_range(client->random, 0, HANDSHAKE_BYTES + (int)size);
    for (int turns = 0; SSL_do_handshake(client->tls) != 1; turns++) {
        ERR_clear_error();
        g_assert(mode == MODE_DAMAGED || !client->is_closed);
        if (mode == MODE_DAMAGED && turns == DAMAGED_HANDSHAKE_TURNS)
            return;
        send_sealed(client);
        listen_once(client, 1);
    }
    for (size_t at = 0, length; at < size; at += length) {
        length = draw_length(client, size - at);
        length = MIN(16 * length, size - at);
        SSL_write(client->tls, bytes + at, (int)length);
        if (g_rand_boolean(client->random))
            send_sealed(client);
    }
    /* An HTTP/2 client that has hung up gets no answer. */
    while (mode != MODE_DAMAGED && g_getenv("ENAD_FUZZ_EXPECT_VALID") &&
           !client->bytes_understood) {
        g_assert(!client->is_closed);
        send_sealed(client);
        listen_once(client, 1);
    }
    if (g_rand_boolean(client->random))
        SSL_shutdown(client->tls);
    send_sealed(client);
    ERR_clear_error();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    if (!scratch.service)
        start_server();
    enum mode mode = data[0] % MODE_COUNT;
    struct client client = {connect_to_server(), g_rand_new_with_seed(data[0]), .damage_in = -1};
    client.longest_piece = 1 << g_rand_int_range(client.random, 1, 13);
    if (mode == MODE_RAW)
        send_in_pieces(&client, data + 1, size - 1);
    else
        talk_tls(&client, mode, data + 1, size - 1);
    shutdown(client.socket, SHUT_WR);
    while (!client.is_closed || server.connections.length || scratch.service->sessions.length)
        listen_once(&client, 1);
    g_assert(!server.buffered_bytes && !scratch.service->connection_count);
    close(client.socket);
    SSL_free(client.tls);
    g_rand_free(client.random);
    return 0;
}
