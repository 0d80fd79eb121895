/* libenad in GLib's manner: failures are GErrors, and responses free themselves. */
#pragma once

#include "client/lib/enad.h"
#include "proto/contract.h"

typedef Enad__V1__Episode Episode;
typedef Enad__V1__Request Request;
typedef Enad__V1__Response Response;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Response, enad_response_free)

/* For example REQUEST(PLAN_STEP, plan_step, &message). */
#define REQUEST(CALL, field, message)                                                              \
    (&(Request){.base = PROTOBUF_C_MESSAGE_INIT(&enad__v1__request__descriptor),                   \
                .call_case = ENAD__V1__REQUEST__CALL_##CALL,                                       \
                .field = (message)})

/* Turns the outcome of a libenad function into an error. `response` may be NULL. */
bool check_result(EnadClient *client, EnadResult result, const Response *response, GError **error);

/* Returns the response, or NULL on any failure. */
Response *call_daemon(EnadClient *client, const Request *request, GError **error);
Response *fetch_status(EnadClient *client, GError **error);
bool set_time_zone(EnadClient *client, const char *name, GError **error);
/* The site's, or else UTC. */
const char *time_zone_in_use(const Enad__V1__GetStatusResponse *status);
Response *fetch_inhibitions(EnadClient *client, GError **error);

/* On success the reply holds an arena with bounds. */
Response *fetch_arena(EnadClient *client, GError **error);
bool check_has_arena(const Enad__V1__Arena *arena, GError **error);

/* An array that owns its responses. */
GPtrArray *response_list_new(void);

typedef bool (*PageVisitor)(const Enad__V1__ListEpisodesResponse *page, void *data, GError **error);

/* Visits pages until `limit` episodes have been listed. A limit of 0 lists them all. */
bool list_episodes(EnadClient *client, Enad__V1__ListEpisodesRequest query, size_t limit,
                   PageVisitor visit, void *data, GError **error);

/* The size of the next page to ask for. */
static inline uint32_t page_size_for(size_t limit, size_t listed)
{
    return (uint32_t)(limit ? MIN(limit - listed, MAX_PAGE_SIZE) : MAX_PAGE_SIZE);
}
