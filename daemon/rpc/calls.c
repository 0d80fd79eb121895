#include "daemon/rpc/calls.h"

#include "proto/contract.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a designator.
#define CALL(name) [ENAD__V1__REQUEST__CALL_##name] = &CALL_##name

static const struct call_type *const CALLS[] = {
    CALL(IMPRINT),
    CALL(PLAN_STEP),
    CALL(INHIBIT_NODE),
    CALL(RELEASE),
    CALL(EXPLAIN),
    CALL(LIST_INHIBITIONS),
    CALL(GET_EPISODE),
    CALL(LIST_EPISODES),
    CALL(GET_STATUS),
    CALL(ANNOTATE_EPISODES),
    CALL(SET_NODE_ATTRIBUTES),
    CALL(LIST_NODE_ATTRIBUTES),
    CALL(DEFINE_ARENA),
    CALL(GET_ARENA),
    CALL(GET_COGNITIVE_MAP),
    CALL(GET_REPORT),
    CALL(PREVIEW_INHIBITION),
    CALL(LOAD_MAP),
    CALL(GET_MAP),
    CALL(LIST_EDGES),
    CALL(RENAME_NODE),
    CALL(RENEW),
    CALL(WATCH_INHIBITIONS),
    CALL(FORGET_EPISODES),
    CALL(BACKUP),
    CALL(CHECK),
    CALL(LIST_DECISIONS),
    CALL(LIST_TAGS),
    CALL(GET_METRICS),
    CALL(SET_TIME_ZONE),
    CALL(ESTIMATE_ROUTE),
    CALL(ESTIMATE_MATRIX),
    CALL(LIST_TRIPS),
};

const struct call_type *call_type_find(uint32_t field)
{
    return field < G_N_ELEMENTS(CALLS) ? CALLS[field] : NULL;
}

bool check_context(const Enad__V1__Context *context, GError **error)
{
    return !context ||
           (check_date("context.since_us", context->since_us, error) &&
            check_date("context.before_us", context->before_us, error) &&
            check_range("context.max_age_seconds", context->max_age_seconds, 0, 1e12, error) &&
            check_finite("context.min_rating", context->min_rating, error) &&
            check_names("context.all", context->all, context->n_all, MAX_CONTEXT_TAGS, error) &&
            check_names("context.any", context->any, context->n_any, MAX_CONTEXT_TAGS, error) &&
            check_names("context.none", context->none, context->n_none, MAX_CONTEXT_TAGS, error) &&
            check_names("context.prefer", context->prefer, context->n_prefer, MAX_CONTEXT_TAGS,
                        error));
}

bool check_page(struct call *call, uint32_t size, const char *token, GError **error)
{
    guint64 start = 0;
    if (*token && !g_ascii_string_to_unsigned(token, 10, 0, INT64_MAX, &start, NULL))
        return FAIL(error, INVALID_ARGUMENT, "page_token is not one that enad gave out");
    call->page_start = start;
    return check_count("page_size", size, MAX_PAGE_SIZE, error);
}
