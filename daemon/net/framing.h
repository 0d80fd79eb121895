/* A way to carry calls in a stream of bytes. It knows nothing of sockets. */
#pragma once

#include "daemon/rpc/service.h"

enum {
    /* A client that does not read its replies gets no more until it does. */
    MAX_UNSENT_BYTES = 1 << 20,
    /* After this long on one client's requests, the others get their turn. */
    TURN_NS = 200 * 1000,
};

/* What a framing shares with whoever moves its bytes. */
struct carrier {
    /* The framing appends, and the carrier takes from here. */
    GByteArray *output;
    /* Taken from `output`, and not yet sent. */
    size_t sending_bytes;
    /* The client has finished sending. */
    bool at_end;
    /* Each has the framing served again: at once, or from the loop. */
    void (*resume)(struct carrier *carrier);
    void (*resume_soon)(struct carrier *carrier);
};

static inline size_t carrier_unsent(const struct carrier *carrier)
{
    return carrier->output->len + carrier->sending_bytes;
}

/* What a framing wants once its output has been taken. */
struct needs {
    bool wants_input;
    /* It could go on at once, but the others get their turn first. */
    bool wants_turn;
    bool wants_close;
    /* When to serve it at the latest, by g_get_monotonic_time. 0 for no such time. */
    int64_t alarm_us;
    size_t held_bytes;
};

enum parting {
    PARTING_DAEMON_STOPS,
    PARTING_CLIENT_DISMISSED,
};

struct framing {
    void *(*open)(struct service *service, struct carrier *carrier);
    /* Does what can be done now, and returns how many of the bytes it has used. */
    size_t (*serve)(void *state, const uint8_t *bytes, size_t length);
    /* The bytes are those that `serve` has left. */
    struct needs (*list_needs)(void *state, const uint8_t *bytes, size_t length);
    /* From now on it takes no more requests. */
    void (*wind_down)(void *state, enum parting parting);
    /* Whether the client has made a valid request, with a token if one is needed. */
    bool (*has_been_served)(void *state);
    /* Calls under way finish unheard. */
    void (*close)(void *state);
};
