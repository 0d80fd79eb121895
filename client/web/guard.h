/* Who may use the inspector, and with it the token that it holds. */
#pragma once

#include "client/web/reply.h"

typedef struct {
    /* The names that it answers to, besides localhost and addresses. May be NULL. */
    char **hosts;
    /* NULL if there is none. */
    char *password;
} Guard;

/* Gives a refusal, or no reply if the request may go on. */
Reply guard_check(const Guard *guard, struct MHD_Connection *connection, const char *path);

/* "" if it is absent. */
const char *request_header(struct MHD_Connection *connection, const char *name);

/* Those that keep other origins from embedding a reply, and the page from running foreign code. */
void guard_add_headers(struct MHD_Response *response);
