/* Who a session is, by the token that it has presented. */
#pragma once

#include "daemon/rpc/exchange.h"

struct access {
    /* The role is unspecified until a token has been accepted, and again once that is revoked. */
    struct token token;
    /* It has made a request that was let in. */
    bool has_been_served;
    /* It has been refused for want of a token. */
    bool expelled;
};

void access_init(struct access *access, const struct service *service);
void access_clear(struct access *access);

/* Answers an Authenticate, and sets the error of any exchange that comes without a valid token. */
void access_admit(struct access *access, struct exchange *exchange);

/* After the tokens have changed. Returns false if this has lost the session its token. */
bool access_review(struct access *access, const struct tokens *tokens);

static inline bool access_needs_token(const struct access *access)
{
    return access->token.role == ROLE(UNSPECIFIED);
}
