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
    /* The token came with the call, so Authenticate need not repeat it. */
    bool is_per_call;
};

/* The last token that a connection's calls came with, so that the next need no hashing and no
 * search. */
struct bearer {
    char *secret;
    char hash[TOKEN_HASH_CHARACTERS + 1];
    /* As of this edition of the tokens. */
    const struct token *token;
    uint64_t edition;
};

void bearer_clear(struct bearer *bearer);

/* NULL if it is not known, and then the bearer keeps its last. Valid until the tokens change. */
const struct token *bearer_present(struct bearer *bearer, struct service *service,
                                   const char *secret);

/* The last, or NULL if there is none or it has been revoked. */
const struct token *bearer_token(struct bearer *bearer, const struct tokens *tokens);

void access_init(struct access *access, const struct service *service);
void access_clear(struct access *access);

/* A NULL `caller` changes no role. */
void access_grant_for_call(struct access *access, const struct token *caller);

/* Answers an Authenticate, and sets the error of any exchange that comes without a valid token. */
void access_admit(struct access *access, struct exchange *exchange);

/* After the tokens have changed. Returns false if this has lost the session its token. */
bool access_review(struct access *access, const struct tokens *tokens);

static inline bool access_needs_token(const struct access *access)
{
    return access->token.role == ROLE(UNSPECIFIED);
}
