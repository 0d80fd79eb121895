#include "daemon/net/wire.h"

#include <string.h>

#include "daemon/net/grpc.h"
#include "daemon/net/grpc_stream.h"
#include "daemon/net/plain.h"
#include "proto/contract.h"

enum {
    MAX_IDLE_BUFFER_BYTES = 16 << 10
};

/* Read as the length of a frame, each of these is far over the limit. */
static const char HTTP2_START[] = "PRI ";
static const char HTTP1_STARTS[][FRAME_HEADER_BYTES + 1] = {"GET ", "HEAD", "POST", "PUT ",
                                                            "DELE", "OPTI", "PATC"};

static const char HTTP1_REPLY[] = "HTTP/1.1 505 HTTP Version Not Supported\r\n"
                                  "Content-Type: text/plain\r\n"
                                  "Connection: close\r\n"
                                  "\r\n" NOT_A_WEB_SERVER;

void wire_open(struct wire *wire, struct service *service, struct carrier carrier)
{
    carrier.output = g_byte_array_new();
    *wire = (struct wire){
        carrier,
        service,
        &PLAIN_FRAMING,
        .input = g_byte_array_new(),
    };
    wire->state = wire->framing->open(service, &wire->carrier);
    service->connection_count++;
}

void wire_close(struct wire *wire)
{
    wire->service->connection_count--;
    wire->framing->close(wire->state);
    g_byte_array_unref(wire->input);
    g_byte_array_unref(wire->carrier.output);
}

void wire_wind_down(struct wire *wire, enum parting parting)
{
    wire->is_framing_known = true;
    wire->framing->wind_down(wire->state, parting);
}

void wire_turn_away(struct wire *wire, GError *error)
{
    wire->is_framing_known = true;
    plain_turn_away(wire->state, error);
}

void empty_buffer(GByteArray **buffer)
{
    if ((*buffer)->len <= MAX_IDLE_BUFFER_BYTES) {
        g_byte_array_set_size(*buffer, 0);
        return;
    }
    g_byte_array_unref(*buffer);
    *buffer = g_byte_array_new();
}

static void choose_framing(struct wire *wire, const uint8_t *start)
{
    wire->is_framing_known = true;
    if (memcmp(start, HTTP2_START, FRAME_HEADER_BYTES) == 0) {
        wire->framing->close(wire->state);
        wire->framing = &GRPC_FRAMING;
        wire->state = wire->framing->open(wire->service, &wire->carrier);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(HTTP1_STARTS); i++) {
        if (memcmp(start, HTTP1_STARTS[i], FRAME_HEADER_BYTES) != 0)
            continue;
        g_byte_array_append(wire->carrier.output, (const uint8_t *)HTTP1_REPLY,
                            strlen(HTTP1_REPLY));
        wire_wind_down(wire, PARTING_CLIENT_DISMISSED);
    }
}

static size_t offer(struct wire *wire, const uint8_t *bytes, size_t length)
{
    if (!wire->is_framing_known && length >= FRAME_HEADER_BYTES)
        choose_framing(wire, bytes);
    return wire->framing->serve(wire->state, bytes, length);
}

void wire_serve(struct wire *wire, const uint8_t *fresh, size_t length)
{
    GByteArray *input = wire->input;
    if (input->len == 0) {
        size_t used = offer(wire, fresh, length);
        if (used < length)
            g_byte_array_append(input, fresh + used, (guint)(length - used));
        return;
    }
    if (length) {
        g_byte_array_remove_range(input, 0, (guint)wire->consumed);
        wire->consumed = 0;
        g_byte_array_append(input, fresh, (guint)length);
    }
    wire->consumed += offer(wire, input->data + wire->consumed, input->len - wire->consumed);
    if (wire->consumed == input->len) {
        empty_buffer(&wire->input);
        wire->consumed = 0;
    }
}

struct needs wire_needs(const struct wire *wire)
{
    const GByteArray *input = wire->input;
    struct needs needs = wire->framing->list_needs(
        wire->state, input->len ? input->data + wire->consumed : NULL, input->len - wire->consumed);
    needs.held_bytes += input->len + carrier_unsent(&wire->carrier);
    return needs;
}
