/* One client's bytes, in the clear: tells their framing by the first four, and keeps what that
 * cannot use yet. */
#pragma once

#include "daemon/net/framing.h"

struct wire {
    struct carrier carrier;
    struct service *service;
    /* Plain, until the first bytes say otherwise. */
    const struct framing *framing;
    void *state;
    bool is_framing_known;
    /* Received, from `consumed` on not yet used. */
    GByteArray *input;
    size_t consumed;
};

/* Of `carrier` only the functions are read. */
void wire_open(struct wire *wire, struct service *service, struct carrier carrier);
void wire_close(struct wire *wire);

/* Takes any fresh bytes and does all that can be done now. Then send the output, and ask for the
 * needs. */
void wire_serve(struct wire *wire, const uint8_t *fresh, size_t length);
struct needs wire_needs(const struct wire *wire);

void wire_wind_down(struct wire *wire, enum parting parting);

/* Before any bytes have been served: sends the error in a plain frame, and winds down. Takes
 * `error` over. */
void wire_turn_away(struct wire *wire, GError *error);

/* Gives a large buffer's memory back. */
void empty_buffer(GByteArray **buffer);
