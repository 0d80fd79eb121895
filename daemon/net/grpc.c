#include "daemon/net/grpc.h"

#include "daemon/net/grpc_call.h"

enum {
    /* The client should close first, or a reset might overtake the last replies. */
    LINGER_US = 200 * 1000
};

struct grpc {
    struct channel channel;
    bool winding_down;
    /* As of the last time it was served. */
    bool has_more_to_do, has_more_to_send;
    int64_t first_deadline_us;
    size_t held_bytes;
    /* 0 until the transport is over. */
    int64_t closes_us;
};

static void accept_stream(void *state, struct stream *stream)
{
    struct grpc *grpc = state;
    g_queue_push_tail(&grpc->channel.calls, grpc_call_new(&grpc->channel, stream));
}

static void *open_grpc(struct service *service, struct carrier *carrier)
{
    struct grpc *grpc = g_new(struct grpc, 1);
    *grpc = (struct grpc){
        .channel = {service, carrier, .transport = transport_new(carrier, accept_stream, grpc)}};
    return grpc;
}

/* Returns whether any call has moved. */
static bool advance_calls(struct grpc *grpc)
{
    uint64_t turn_end = grpc->channel.calls.length > 1 ? uv_hrtime() + TURN_NS : 0;
    bool has_moved = false;
    for (GList *link = grpc->channel.calls.head; link && !grpc->has_more_to_do; link = link->next) {
        if (!grpc_call_advance(link->data))
            continue;
        has_moved = true;
        grpc->has_more_to_do = link->next && uv_hrtime() > turn_end;
    }
    return has_moved;
}

/* Frees the calls that are over, and sums up the others. */
static void take_stock(struct grpc *grpc)
{
    grpc->first_deadline_us = 0;
    grpc->held_bytes = grpc->channel.reply_bytes = 0;
    for (GList *link = grpc->channel.calls.head, *next; link; link = next) {
        next = link->next;
        struct grpc_call_facts facts = grpc_call_facts(link->data);
        if (facts.is_over) {
            grpc_call_free(link->data);
            g_queue_delete_link(&grpc->channel.calls, link);
            continue;
        }
        if (facts.deadline_us &&
            (!grpc->first_deadline_us || facts.deadline_us < grpc->first_deadline_us))
            grpc->first_deadline_us = facts.deadline_us;
        grpc->held_bytes += facts.held_bytes;
        grpc->channel.reply_bytes += facts.reply_bytes;
    }
}

static size_t serve(void *state, const uint8_t *bytes, size_t length)
{
    struct grpc *grpc = state;
    struct channel *channel = &grpc->channel;
    grpc->has_more_to_do = channel->has_waiting_call = false;
    if (grpc->closes_us)
        return length;
    size_t used = transport_receive(grpc->channel.transport, bytes, length);
    if (channel->carrier->at_end)
        return used;
    bool has_moved = advance_calls(grpc);
    size_t queued = channel->carrier->output->len;
    guint calls = grpc->channel.calls.length;
    grpc->has_more_to_send = transport_send(grpc->channel.transport);
    take_stock(grpc);
    has_moved |= channel->carrier->output->len > queued || grpc->channel.calls.length < calls;
    grpc->has_more_to_do |= has_moved && channel->has_waiting_call;
    if (transport_is_over(grpc->channel.transport))
        grpc->closes_us = g_get_monotonic_time() + LINGER_US;
    return used;
}

static struct needs list_needs(void *state, G_GNUC_UNUSED const uint8_t *bytes,
                               G_GNUC_UNUSED size_t length)
{
    const struct grpc *grpc = state;
    const struct carrier *carrier = grpc->channel.carrier;
    bool has_lingered = grpc->closes_us && g_get_monotonic_time() >= grpc->closes_us;
    return (struct needs){
        .wants_input = carrier_unsent(carrier) < MAX_UNSENT_BYTES,
        .wants_turn = !grpc->closes_us &&
                      (grpc->has_more_to_do || (grpc->has_more_to_send && !carrier->sending_bytes)),
        .wants_close = carrier->at_end || (has_lingered && !carrier->sending_bytes),
        .alarm_us = has_lingered      ? 0
                    : grpc->closes_us ? grpc->closes_us
                                      : grpc->first_deadline_us,
        .held_bytes = grpc->held_bytes,
    };
}

static void wind_down(void *state, enum parting parting)
{
    struct grpc *grpc = state;
    if (grpc->winding_down || grpc->closes_us)
        return;
    grpc->winding_down = true;
    transport_go_away(grpc->channel.transport);
    for (GList *link = grpc->channel.calls.head; link; link = link->next)
        grpc_call_wind_down(link->data, parting);
}

static bool has_been_served(void *state)
{
    struct grpc *grpc = state;
    const struct tokens *tokens = grpc->channel.service->tokens;
    if (!tokens)
        return grpc->channel.has_been_served;
    bool has_token = bearer_token(&grpc->channel.bearer, tokens);
    for (GList *link = grpc->channel.calls.head; link && !has_token; link = link->next)
        has_token = grpc_call_facts(link->data).has_valid_token;
    return has_token;
}

static void close_grpc(void *state)
{
    struct grpc *grpc = state;
    transport_free(grpc->channel.transport);
    g_queue_clear_full(&grpc->channel.calls, (GDestroyNotify)grpc_call_free);
    bearer_clear(&grpc->channel.bearer);
    g_free(grpc);
}

const struct framing GRPC_FRAMING = {open_grpc, serve,           list_needs,
                                     wind_down, has_been_served, close_grpc};
