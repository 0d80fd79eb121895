/* drive enad|redis[+tls] PORT CONNECTIONS DEPTH RATE SECONDS REQUESTS TIMES [REPLIES]
 *
 * Sends ready-made requests to a server on loopback, so that enad and Redis meet the same client.
 * REQUESTS holds each as a 32-bit length and its bytes. Each connection keeps up to DEPTH under
 * way. With a RATE they fall due at random times, and their latency counts from then. TIMES gets
 * each one's start and end as 64-bit nanoseconds, and REPLIES its number, length and bytes. */
#include <arpa/inet.h>
#include <glib.h>
#include <hiredis/hiredis.h>
#include <math.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Field 2 of a Response, which comes first because these requests have the ID 0. */
enum {
    ERROR_TAG = 2 << 3 | 2
};

struct connection {
    int socket;
    GQueue waiting;
    GByteArray *input;
    GByteArray *output;
    redisReader *redis;
    /* The socket, or TLS over it. */
    BIO *stream;
};

struct timing {
    int64_t start;
    int64_t end;
};

struct run {
    const char *next_request;
    const char *end_of_requests;
    GArray *timings;
    uint64_t under_way;
    FILE *replies;
};

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void open_connection(struct connection *connection, uint16_t port, const char *protocol,
                            int poller)
{
    bool redis = g_str_has_prefix(protocol, "redis");
    *connection = (struct connection){
        socket(AF_INET, SOCK_STREAM, 0),    G_QUEUE_INIT, g_byte_array_new(), g_byte_array_new(),
        redis ? redisReaderCreate() : NULL, NULL};
    struct sockaddr_in address = {AF_INET, htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (connect(connection->socket, (struct sockaddr *)&address, sizeof(address)) != 0)
        g_error("cannot connect: %s", g_strerror(errno));
    setsockopt(connection->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    connection->stream = BIO_new_socket(connection->socket, BIO_CLOSE);
    if (g_str_has_suffix(protocol, "+tls")) {
        SSL_CTX *context = SSL_CTX_new(TLS_client_method());
        SSL_CTX_set_read_ahead(context, true);
        connection->stream = BIO_push(BIO_new_ssl(context, true), connection->stream);
        SSL_CTX_free(context);
    }
    epoll_ctl(poller, EPOLL_CTL_ADD, connection->socket,
              &(struct epoll_event){EPOLLIN, {.ptr = connection}});
}

static void queue_request(struct run *run, struct connection *connection, int64_t start)
{
    uint32_t length;
    memcpy(&length, run->next_request, sizeof(length));
    g_byte_array_append(connection->output, (const uint8_t *)run->next_request + sizeof(length),
                        length);
    run->next_request += sizeof(length) + length;
    g_queue_push_tail(&connection->waiting, GUINT_TO_POINTER(run->timings->len));
    g_array_append_vals(run->timings, &(struct timing){start, 0}, 1);
    run->under_way++;
}

static void flush(struct connection *connection)
{
    if (connection->output->len &&
        BIO_write(connection->stream, connection->output->data, (int)connection->output->len) !=
            (int)connection->output->len)
        g_error("cannot send: %s", g_strerror(errno));
    g_byte_array_set_size(connection->output, 0);
}

static uint32_t complete(struct run *run, struct connection *connection, int64_t end)
{
    uint32_t number = GPOINTER_TO_UINT(g_queue_pop_head(&connection->waiting));
    g_array_index(run->timings, struct timing, number).end = end;
    run->under_way--;
    return number;
}

static void take_frames(struct run *run, struct connection *connection, int64_t end)
{
    GByteArray *input = connection->input;
    uint32_t used = 0;
    for (uint32_t length; input->len - used > sizeof(length);
         used += (uint32_t)sizeof(length) + length) {
        memcpy(&length, input->data + used, sizeof(length));
        length = ntohl(length);
        const uint8_t *reply = input->data + used + sizeof(length);
        if (input->len - used - sizeof(length) < length)
            break;
        if (reply[0] == ERROR_TAG)
            g_error("enad refused a request: %.*s", (int)length, reply);
        uint32_t header[] = {complete(run, connection, end), length};
        if (run->replies && fwrite(header, sizeof(header), 1, run->replies))
            fwrite(reply, length, 1, run->replies);
    }
    g_byte_array_remove_range(input, 0, used);
}

static void receive(struct run *run, struct connection *connection)
{
    static char bytes[1 << 16];
    int length = BIO_read(connection->stream, bytes, sizeof(bytes));
    int64_t end = now_ns();
    if (length <= 0)
        g_error("the server closed the connection");
    if (!connection->redis) {
        g_byte_array_append(connection->input, (uint8_t *)bytes, (guint)length);
        take_frames(run, connection, end);
        return;
    }
    redisReaderFeed(connection->redis, bytes, (size_t)length);
    for (redisReply *reply;
         redisReaderGetReply(connection->redis, (void **)&reply) == REDIS_OK && reply;
         freeReplyObject(reply)) {
        if (reply->type == REDIS_REPLY_ERROR)
            g_error("Redis refused a request: %s", reply->str);
        complete(run, connection, end);
    }
}

static void receive_any(struct run *run, int poller, int64_t wait_ns)
{
    struct epoll_event events[256];
    struct timespec timeout = {wait_ns / 1000000000, wait_ns % 1000000000};
    int count = epoll_pwait2(poller, events, G_N_ELEMENTS(events), &timeout, NULL);
    for (int i = 0; i < count; i++)
        receive(run, events[i].data.ptr);
}

struct settings {
    size_t connections;
    size_t depth;
    double rate;
    double seconds;
};

static void drive(struct run *run, struct connection *connections, struct settings settings,
                  int poller)
{
    if (settings.connections == 0)
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int64_t due = now_ns();
    int64_t deadline = due + (int64_t)(settings.seconds * 1e9);
    for (size_t turn = 0;;) {
        int64_t now = now_ns();
        for (size_t i = 0; i < settings.connections && settings.rate == 0 && now < deadline; i++) {
            while (connections[i].waiting.length < settings.depth &&
                   run->next_request < run->end_of_requests)
                queue_request(run, &connections[i], now_ns());
            flush(&connections[i]);
        }
        for (; settings.rate > 0 && due <= MIN(now, deadline) &&
               run->next_request < run->end_of_requests;
             turn++) {
            queue_request(run, &connections[turn % settings.connections], due);
            flush(&connections[turn % settings.connections]);
            due += (int64_t)(-log(1 - g_rand_double(random)) * 1e9 / settings.rate);
        }
        bool more =
            run->next_request < run->end_of_requests && (settings.rate > 0 ? due : now) < deadline;
        if (!more && run->under_way == 0)
            return;
        if (settings.connections == 1 && settings.rate == 0)
            receive(run, connections);
        else
            receive_any(run, poller,
                        settings.rate > 0 && more ? MAX(due - now_ns(), 0) : 1000000000);
    }
}

int main(int argc, char **argv)
{
    if (argc < 9)
        g_error("see the top of drive.c for the arguments");
    prctl(PR_SET_TIMERSLACK, 1);
    struct settings settings = {strtoul(argv[3], NULL, 10), strtoul(argv[4], NULL, 10),
                                strtod(argv[5], NULL), strtod(argv[6], NULL)};
    g_autoptr(GMappedFile) requests = g_mapped_file_new(argv[7], false, NULL);
    g_autoptr(GArray) timings = g_array_new(false, false, sizeof(struct timing));
    const char *first = g_mapped_file_get_contents(requests);
    struct run run = {first, first + g_mapped_file_get_length(requests), timings, 0,
                      argc > 9 ? fopen(argv[9], "w") : NULL};
    int poller = epoll_create1(0);
    static struct connection connections[4096];
    g_assert(settings.connections <= G_N_ELEMENTS(connections));
    for (size_t i = 0; i < settings.connections; i++)
        open_connection(&connections[i], (uint16_t)strtoul(argv[2], NULL, 10), argv[1], poller);
    drive(&run, connections, settings, poller);
    return (run.replies && fclose(run.replies) != 0) ||
           !g_file_set_contents_full(argv[8], timings->data,
                                     (gssize)(timings->len * sizeof(struct timing)),
                                     G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}
