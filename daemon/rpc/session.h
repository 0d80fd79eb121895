/* One client's stream of requests. They take effect, and are answered, in order: writes in a row
 * share a commit, and anything else waits for what came before it. */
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

/* Calls under way finish unheard. */
void session_close(struct session *session);

/* Whether it will take another request now, and whether it owes no reply. */
bool session_is_ready(const struct session *session);
bool session_is_idle(const struct session *session);

/* Takes one encoded Request. The bytes are not needed afterwards. */
void session_submit(struct session *session, const uint8_t *bytes, size_t length);

/* Answers, in its turn, a request that could not be read. Takes `error` over. */
void session_refuse(struct session *session, GError *error);

/* For a session that watches the inhibitions. The first resumes the peer if they have changed, and
 * the peer calls the second whenever it has room for another reply. */
void session_wake_if_news(struct session *session);
void session_send_news(struct session *session);
