/* One client's stream of requests. They take effect, and are answered, in order: writes in a row
 * share a commit, and anything else waits for what came before it. Only others see a closure or a
 * renewal before its turn. */
#pragma once

#include "daemon/rpc/reply.h"
#include "daemon/rpc/service.h"

struct session_peer {
    /* Must encode the reply before it returns. */
    void (*send)(void *data, const struct reply *reply);
    /* Called from the loop after replies that session_submit did not send itself. */
    void (*resume)(void *data);
    void *data;
};

struct session *session_new(struct service *service, struct session_peer peer);

/* For a single call, which came with its token. A NULL `caller` has none. */
struct session *session_new_for_call(struct service *service, struct session_peer peer,
                                     const struct token *caller);

/* Nobody waits for its replies any more: slow work stops, and so does any watch. The peer still
 * gets a reply to each call under way, once that is over. */
void session_abandon(struct session *session);

/* Calls under way finish unheard. */
void session_close(struct session *session);

/* Whether it will take another request now, and whether it owes no reply. */
bool session_is_ready(const struct session *session);
bool session_is_idle(const struct session *session);
/* Its last request is under way, and is no write that others could share a commit with. */
bool session_is_occupying(const struct session *session);

/* Takes one encoded Request. The bytes are not needed afterwards. */
void session_submit(struct session *session, const uint8_t *bytes, size_t length);

/* Takes the message of the call with this field number in Request. Unless `may_occupy`, it declines
 * a large message, and a read that would occupy another thread: then it returns false, and nothing
 * has happened. */
bool session_submit_call(struct session *session, uint32_t field, const uint8_t *bytes,
                         size_t length, bool may_occupy);

/* Answers, in its turn, a request that could not be read. Takes `error` over. */
void session_refuse(struct session *session, GError *error);

/* The most bytes that its next request may have. */
size_t session_max_request(const struct session *session);

/* Whether the daemon has room for a request of this size. If not, the peer is resumed when it may.
 */
bool session_make_room(struct session *session, size_t length);

bool session_needs_token(const struct session *session);
bool session_has_been_served(const struct session *session);
/* It has been refused for want of a token, and takes no more requests. */
bool session_is_expelled(const struct session *session);

/* The peer calls this whenever it has room for another reply. It sends one if the session watches
 * the inhibitions and they have changed. */
void session_send_news(struct session *session);

/* For the service. */
void session_wake(struct session *session);
void session_review_token(struct session *session);
