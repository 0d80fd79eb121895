/* Plays a connection without a socket. The input's first byte seeds how the rest is cut up and how
 * slowly the output is taken. Neither framing may spin, or leave anything behind. */
#include <stdlib.h>

#include "daemon/net/wire.h"
#include "tests/fuzz/scratch_service.h"
#include "tests/fuzz/target.h"

enum {
    MAX_TURNS = 100000
};

struct client {
    /* First, so that its carrier is the client. */
    struct wire wire;
    GRand *random;
    bool is_due;
};

/* One for all inputs: it is the framings that are tried here, and a new database is slow. */
static struct scratch scratch;

static void close_scratch(void)
{
    scratch_close(&scratch);
}

static void mark_due(struct carrier *carrier)
{
    ((struct client *)carrier)->is_due = true;
}

static void flush(struct carrier *carrier)
{
    bool is_slow = g_rand_boolean(((struct client *)carrier)->random);
    carrier->sending_bytes += is_slow ? carrier->output->len : 0;
    empty_buffer(&carrier->output);
}

static struct needs serve(struct client *client, const uint8_t *bytes, size_t length)
{
    struct carrier *carrier = &client->wire.carrier;
    client->is_due = false;
    carrier->sending_bytes = 0;
    wire_serve(&client->wire, bytes, length);
    flush(carrier);
    return wire_needs(&client->wire);
}

static struct needs settle(struct client *client)
{
    for (int turns = 0;; turns++) {
        g_assert_cmpint(turns, <, MAX_TURNS);
        struct needs needs = serve(client, NULL, 0);
        uv_run(uv_default_loop(), UV_RUN_DEFAULT);
        if (!needs.wants_turn && !client->is_due && !client->wire.carrier.sending_bytes)
            return needs;
    }
}

static void converse(struct client *client, const uint8_t *bytes, size_t size)
{
    int longest_piece = 1 << g_rand_int_range(client->random, 0, 14);
    for (size_t at = 0, length; at < size; at += length) {
        length = (size_t)g_rand_int_range(client->random, 1, longest_piece + 1);
        length = MIN(length, size - at);
        struct needs needs = serve(client, bytes + at, length);
        if (!needs.wants_input || g_rand_int_range(client->random, 0, 8) == 0)
            needs = settle(client);
        if (needs.wants_close)
            return;
        g_assert(needs.wants_input);
    }
    /* Some clients vanish with calls under way, and some see the daemon stop. */
    if (g_rand_boolean(client->random))
        return;
    if (g_rand_boolean(client->random))
        wire_wind_down(&client->wire, PARTING_DAEMON_STOPS);
    settle(client);
    client->wire.carrier.at_end = true;
    g_assert(settle(client).wants_close);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    if (!scratch.service) {
        scratch = scratch_open();
        (void)atexit(close_scratch);
    }
    struct client client = {.random = g_rand_new_with_seed(data[0])};
    wire_open(&client.wire, scratch.service,
              (struct carrier){.resume = mark_due, .resume_soon = mark_due});
    converse(&client, data + 1, size - 1);
    if (g_getenv("ENAD_FUZZ_EXPECT_VALID"))
        g_assert(client.wire.framing->has_been_served(client.wire.state));
    wire_close(&client.wire);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    g_assert(!scratch.service->sessions.length && !scratch.service->sleepers.length &&
             !scratch.service->request_bytes);
    g_rand_free(client.random);
    return 0;
}
