#include "daemon/net/plain.h"

#include <string.h>

#include "daemon/rpc/session.h"
#include "proto/contract.h"

struct plain {
    struct carrier *carrier;
    struct session *session;
    bool winding_down;
};

static void queue_reply(void *state, const struct reply *reply)
{
    GByteArray *output = ((struct plain *)state)->carrier->output;
    guint start = output->len;
    g_byte_array_set_size(output, start + FRAME_HEADER_BYTES);
    reply_append(reply, output);
    uint32_t length = GUINT32_TO_BE(output->len - start - FRAME_HEADER_BYTES);
    memcpy(output->data + start, &length, sizeof(length));
}

static void resume(void *state)
{
    struct carrier *carrier = ((struct plain *)state)->carrier;
    carrier->resume(carrier);
}

static void *open_plain(struct service *service, struct carrier *carrier)
{
    struct plain *plain = g_new(struct plain, 1);
    *plain = (struct plain){
        carrier,
        .session = session_new(service, (struct session_peer){queue_reply, resume, plain})};
    return plain;
}

static bool has_room_for_replies(const struct plain *plain)
{
    return carrier_unsent(plain->carrier) < MAX_UNSENT_BYTES;
}

static bool can_take_request(const struct plain *plain, int64_t length)
{
    return !plain->winding_down && has_room_for_replies(plain) &&
           session_is_ready(plain->session) && session_make_room(plain->session, (size_t)length);
}

/* The length of the request at the front, or -1 if more bytes must come before anything is done. */
static int64_t next_request_length(const struct plain *plain, const uint8_t *bytes,
                                   size_t available)
{
    uint32_t length;
    if (available < sizeof(length))
        return -1;
    memcpy(&length, bytes, sizeof(length));
    length = GUINT32_FROM_BE(length);
    return length > session_max_request(plain->session) || available - sizeof(length) >= length
               ? (int64_t)length
               : -1;
}

void plain_turn_away(void *state, GError *error)
{
    struct plain *plain = state;
    session_refuse(plain->session, error);
    plain->winding_down = true;
}

/* There is no telling where the next frame begins. */
static void refuse_frame(struct plain *plain, uint32_t length)
{
    GError *error = NULL;
    if (session_needs_token(plain->session))
        (void)FAIL(&error, UNAUTHENTICATED, "this enad needs a token: authenticate first");
    else
        (void)FAIL(&error, LIMIT_EXCEEDED,
                   "a frame of %u bytes is over the limit of %zu; a frame is a 4-byte big-endian "
                   "length and one Request",
                   length, session_max_request(plain->session));
    plain_turn_away(plain, error);
}

/* Returns how many bytes it used. */
static size_t take_requests(struct plain *plain, const uint8_t *bytes, size_t available)
{
    size_t used = 0;
    uint64_t turn_end = 0;
    for (int64_t length;
         (length = next_request_length(plain, bytes + used, available - used)) >= 0 &&
         can_take_request(plain, length);) {
        if ((size_t)length > session_max_request(plain->session)) {
            refuse_frame(plain, (uint32_t)length);
            break;
        }
        /* A lone request, the usual case, needs no clock. */
        if (used > 0 && turn_end == 0)
            turn_end = uv_hrtime() + TURN_NS;
        else if (used > 0 && uv_hrtime() > turn_end)
            break;
        const uint8_t *request = bytes + used + FRAME_HEADER_BYTES;
        used += FRAME_HEADER_BYTES + (size_t)length;
        session_submit(plain->session, request, (size_t)length);
    }
    return used;
}

static size_t serve(void *state, const uint8_t *bytes, size_t length)
{
    struct plain *plain = state;
    size_t used = length ? take_requests(plain, bytes, length) : 0;
    if (!plain->carrier->sending_bytes && !plain->winding_down)
        session_send_news(plain->session);
    plain->winding_down |= session_is_expelled(plain->session);
    return used;
}

static struct needs list_needs(void *state, const uint8_t *bytes, size_t length)
{
    struct plain *plain = state;
    int64_t next_length = plain->winding_down ? -1 : next_request_length(plain, bytes, length);
    bool has_request = next_length >= 0;
    bool expects_more = !plain->carrier->at_end && !plain->winding_down;
    /* One that has lost its token may not linger by leaving its replies unread. */
    bool waits_for_reader = plain->carrier->sending_bytes && !session_is_expelled(plain->session);
    return (struct needs){
        .wants_input = expects_more && !has_request,
        .wants_turn = has_request && can_take_request(plain, next_length),
        .wants_close =
            !expects_more && !has_request && !waits_for_reader && session_is_idle(plain->session),
    };
}

static void wind_down(void *state, G_GNUC_UNUSED enum parting parting)
{
    ((struct plain *)state)->winding_down = true;
}

static bool has_been_served(void *state)
{
    return session_has_been_served(((struct plain *)state)->session);
}

static void close_plain(void *state)
{
    session_close(((struct plain *)state)->session);
    g_free(state);
}

const struct framing PLAIN_FRAMING = {open_plain, serve,           list_needs,
                                      wind_down,  has_been_served, close_plain};
