#include "daemon/rpc/access.h"

#include <openssl/crypto.h>

#include "proto/contract.h"

void access_init(struct access *access, const struct service *service)
{
    *access = (struct access){
        .token = {g_strdup(""), .role = service->tokens ? ROLE(UNSPECIFIED) : ROLE(ADMIN)}};
}

void access_clear(struct access *access)
{
    g_free(access->token.name);
}

static void adopt(struct access *access, const struct token *token)
{
    g_free(access->token.name);
    access->token = token ? *token : (struct token){.name = ""};
    access->token.name = g_strdup(access->token.name);
}

void access_grant_for_call(struct access *access, const struct token *caller)
{
    access->is_per_call = true;
    if (caller)
        adopt(access, caller);
    access->has_been_served = !access_needs_token(access);
}

static const struct token *find_afresh(struct service *service, const char *hash)
{
    /* A token may be newer than the last look at the file. */
    service->tokens_changed |= tokens_refresh(service->tokens);
    return tokens_find(service->tokens, hash);
}

const struct token *bearer_token(struct bearer *bearer, const struct tokens *tokens)
{
    if (bearer->token && bearer->edition != tokens_edition(tokens))
        bearer->token = tokens_find(tokens, bearer->hash);
    bearer->edition = tokens_edition(tokens);
    return bearer->token;
}

const struct token *bearer_present(struct bearer *bearer, struct service *service,
                                   const char *secret)
{
    size_t length = strlen(secret);
    if (bearer_token(bearer, service->tokens) && strlen(bearer->secret) == length &&
        CRYPTO_memcmp(secret, bearer->secret, length) == 0)
        return bearer->token;
    struct bearer next;
    token_hash(secret, next.hash);
    next.token = find_afresh(service, next.hash);
    if (!next.token)
        return NULL;
    next.secret = g_strdup(secret);
    next.edition = tokens_edition(service->tokens);
    bearer_clear(bearer);
    *bearer = next;
    return next.token;
}

void bearer_clear(struct bearer *bearer)
{
    g_free(bearer->secret);
}

static void authenticate(struct access *access, struct call *call)
{
    const Enad__V1__AuthenticateRequest *request = call->request;
    Enad__V1__AuthenticateResponse *result = call->result;
    struct service *service = call->service;
    if (service->tokens && (*request->token || !access->is_per_call)) {
        char hash[TOKEN_HASH_CHARACTERS + 1];
        token_hash(request->token, hash);
        adopt(access, find_afresh(service, hash));
    }
    result->name = pool_strdup(&call->pool, access->token.name);
    result->role = access->token.role;
}

void access_admit(struct access *access, struct exchange *exchange)
{
    bool authenticates = exchange->call.type == &CALL_AUTHENTICATE;
    if (authenticates && !exchange->job.error && !access->expelled)
        authenticate(access, &exchange->call);
    if (!access_needs_token(access)) {
        access->has_been_served |= exchange->call.type != NULL;
        return;
    }
    const char *cause = access->has_been_served ? "the token has been revoked"
                                                : "this enad needs a token: authenticate first";
    g_clear_error(&exchange->job.error);
    (void)FAIL(&exchange->job.error, UNAUTHENTICATED, "%s",
               authenticates ? "the token is not known, or has been revoked" : cause);
    access->expelled = true;
}

bool access_review(struct access *access, const struct tokens *tokens)
{
    if (access_needs_token(access))
        return true;
    adopt(access, tokens_find(tokens, access->token.hash));
    access->expelled = access_needs_token(access);
    return !access->expelled;
}
