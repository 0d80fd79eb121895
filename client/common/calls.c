#include "client/common/calls.h"

bool check_result(EnadClient *client, EnadResult result, const Response *response, GError **error)
{
    if (result == ENAD_OK)
        return true;
    int code = result == ENAD_REFUSED && response ? (int)response->error->code : 0;
    /* Unlike a daemon that is away, these do not pass with time. */
    if (result == ENAD_UNTRUSTED || result == ENAD_UNAUTHENTICATED)
        code = ENAD__V1__ERROR_CODE__ERROR_CODE_UNAUTHENTICATED;
    if (result == ENAD_MISUSE)
        code = ENAD__V1__ERROR_CODE__ERROR_CODE_INVALID_ARGUMENT;
    g_set_error_literal(error, ENAD_ERROR, code, enad_last_error(client));
    return false;
}

Response *call_daemon(EnadClient *client, const Request *request, GError **error)
{
    g_autoptr(Response) response = NULL;
    EnadResult result = enad_call(client, request, &response);
    return check_result(client, result, response, error) ? g_steal_pointer(&response) : NULL;
}

Response *fetch_status(EnadClient *client, GError **error)
{
    Enad__V1__GetStatusRequest query = ENAD__V1__GET_STATUS_REQUEST__INIT;
    return call_daemon(client, REQUEST(GET_STATUS, get_status, &query), error);
}

Response *fetch_inhibitions(EnadClient *client, GError **error)
{
    Enad__V1__ListInhibitionsRequest query = ENAD__V1__LIST_INHIBITIONS_REQUEST__INIT;
    return call_daemon(client, REQUEST(LIST_INHIBITIONS, list_inhibitions, &query), error);
}

bool check_has_arena(const Enad__V1__Arena *arena, GError **error)
{
    return (arena && arena->bounds) ||
           FAIL(error, UNSPECIFIED, "the daemon's reply lacks the arena");
}

Response *fetch_arena(EnadClient *client, GError **error)
{
    Enad__V1__GetArenaRequest query = ENAD__V1__GET_ARENA_REQUEST__INIT;
    g_autoptr(Response) response =
        call_daemon(client, REQUEST(GET_ARENA, get_arena, &query), error);
    return response && check_has_arena(response->get_arena->arena, error)
               ? g_steal_pointer(&response)
               : NULL;
}

GPtrArray *response_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)enad_response_free);
}

bool list_episodes(EnadClient *client, Enad__V1__ListEpisodesRequest query, size_t limit,
                   PageVisitor visit, void *data, GError **error)
{
    g_autofree char *token = NULL;
    size_t listed = 0;
    do {
        query.page_size = page_size_for(limit, listed);
        g_autoptr(Response) page =
            call_daemon(client, REQUEST(LIST_EPISODES, list_episodes, &query), error);
        if (!page || !visit(page->list_episodes, data, error))
            return false;
        listed += page->list_episodes->n_episodes;
        g_free(token);
        query.page_token = token = g_strdup(page->list_episodes->next_page_token);
    } while (*token && (!limit || listed < limit));
    return true;
}

bool set_time_zone(EnadClient *client, const char *name, GError **error)
{
    Enad__V1__SetTimeZoneRequest request = ENAD__V1__SET_TIME_ZONE_REQUEST__INIT;
    request.name = (char *)name;
    g_autoptr(Response) response =
        call_daemon(client, REQUEST(SET_TIME_ZONE, set_time_zone, &request), error);
    return response != NULL;
}

const char *time_zone_in_use(const Enad__V1__GetStatusResponse *status)
{
    /* An older daemon names none. */
    return *status->time_zone && !status->time_zone_missing ? status->time_zone : "UTC";
}
