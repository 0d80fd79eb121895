/* Takes one request through the stages of its call, on whichever threads they need. */
#pragma once

#include "daemon/rpc/calls.h"
#include "daemon/rpc/reply.h"

enum stage {
    DECODING,
    /* Waiting for earlier calls. */
    HELD,
    RUNNING,
    ANSWERED,
};

struct exchange_owner {
    /* Called from the loop when the exchange has become held or answered in the background. */
    void (*carry_on)(void *data);
    void *data;
    /* Becomes true once nobody waits for the answer. */
    const atomic_bool *gone;
};

struct exchange {
    /* Its error is the exchange's. */
    struct job job;
    struct work work;
    struct call call;
    struct exchange_owner owner;
    enum stage stage;
    uint64_t id;
    uint32_t field;
    uint8_t *bytes;
    size_t length;
    int64_t started_us;
    /* When a closure came in behind it on its connection, which it must not see; or INT64_MAX. */
    int64_t followed_us;
    /* How often its plan has missed a closure. */
    int replans;
    GList link;
};

static inline struct exchange *exchange_at(const GList *link)
{
    return link->data;
}

/* It has no stages: it concerns the session and not the memory. */
extern const struct call_type CALL_AUTHENTICATE;

/* Like call_type_find, with Authenticate. */
const struct call_type *exchange_find_call(uint32_t field);

/* Held, and without a call so far. */
struct exchange *exchange_new(struct service *service, struct exchange_owner owner,
                              const struct token *caller);
void exchange_free(struct exchange *exchange);

/* By the number of its field in Request. Returns false if there is no such call. */
bool exchange_set_call(struct exchange *exchange, uint32_t field);

/* Decodes a Request or, if the call has been set, that call's own message. */
void exchange_decode(struct exchange *exchange, const uint8_t *bytes, size_t length);

/* For a held one. If it closes something, that takes effect now, and the result is true. */
bool exchange_announce(struct exchange *exchange);

/* It may be answered when this returns. */
void exchange_run(struct exchange *exchange);

/* Answers it if that needs no other thread. Otherwise returns false, and it has had no effect. */
bool exchange_run_on_loop(struct exchange *exchange);

/* For an answered one. The reply may point to `error`. */
struct reply exchange_reply(const struct exchange *exchange, Enad__V1__Error *error);
