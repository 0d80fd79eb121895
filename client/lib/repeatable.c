#include "client/lib/repeatable.h"

bool is_identified(const Enad__V1__Episode *episode)
{
    return episode->id || (episode->key && *episode->key);
}

static bool is_repeatable_imprint(const Enad__V1__ImprintRequest *imprint)
{
    for (size_t i = 0; i < imprint->n_episodes && !imprint->dry_run; i++)
        if (!is_identified(imprint->episodes[i]))
            return false;
    return true;
}

bool is_repeatable(const Enad__V1__Request *request)
{
    switch (request->call_case) {
    case ENAD__V1__REQUEST__CALL_IMPRINT:
        return request->imprint && is_repeatable_imprint(request->imprint);
    case ENAD__V1__REQUEST__CALL_LOAD_MAP:
        return request->load_map && request->load_map->dry_run;
    case ENAD__V1__REQUEST__CALL_FORGET_EPISODES:
        return request->forget_episodes && request->forget_episodes->dry_run;
    case ENAD__V1__REQUEST__CALL_PLAN_STEP:
    case ENAD__V1__REQUEST__CALL_ESTIMATE_ROUTE:
    case ENAD__V1__REQUEST__CALL_ESTIMATE_MATRIX:
    case ENAD__V1__REQUEST__CALL_EXPLAIN:
    case ENAD__V1__REQUEST__CALL_LIST_INHIBITIONS:
    case ENAD__V1__REQUEST__CALL_GET_EPISODE:
    case ENAD__V1__REQUEST__CALL_LIST_EPISODES:
    case ENAD__V1__REQUEST__CALL_GET_STATUS:
    case ENAD__V1__REQUEST__CALL_LIST_NODE_ATTRIBUTES:
    case ENAD__V1__REQUEST__CALL_GET_ARENA:
    case ENAD__V1__REQUEST__CALL_GET_COGNITIVE_MAP:
    case ENAD__V1__REQUEST__CALL_GET_REPORT:
    case ENAD__V1__REQUEST__CALL_PREVIEW_INHIBITION:
    case ENAD__V1__REQUEST__CALL_GET_MAP:
    case ENAD__V1__REQUEST__CALL_LIST_EDGES:
    case ENAD__V1__REQUEST__CALL_CHECK:
    case ENAD__V1__REQUEST__CALL_LIST_DECISIONS:
    case ENAD__V1__REQUEST__CALL_LIST_TAGS:
    case ENAD__V1__REQUEST__CALL_LIST_TRIPS:
    case ENAD__V1__REQUEST__CALL_GET_METRICS:
        return true;
    default:
        return false;
    }
}
