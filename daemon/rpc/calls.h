/* The table of calls. Each turns a request into a reply in up to four stages. */
#pragma once

#include "daemon/planner/query.h"
#include "daemon/rpc/service.h"

/* One request on its way to a reply. */
struct call {
    struct service *service;
    const struct call_type *type;
    struct arena arena;
    /* The messages inside the Request and the Response, of the call's own types. */
    void *request;
    void *result;
    /* The version that `think` saw. It outlives the reply, which may point into it. */
    struct memory *memory;
    /* Passed from one stage to the next. */
    uint64_t page_start;
    struct closures *past_closures;
    Enad__V1__Decision *decision;
};

/* Every stage is optional. */
struct call_type {
    /* On any thread: refuses a bad request. */
    bool (*check)(struct call *call, GError **error);
    /* On the writer thread. */
    bool (*store)(struct call *call, struct database *database, GError **error);
    /* On the loop, and if it gives up there, again on a worker. */
    bool (*think)(struct call *call, const struct workspace *workspace);
    /* On the loop. */
    void (*finish)(struct call *call);
    /* `store` changes the database. */
    bool writes;
    /* `store` reads decisions, so the latest must be written first. */
    bool reads_decisions;
};

/* By the number of its field in Request. NULL if there is no such call. */
const struct call_type *call_type_find(uint32_t field);

bool check_context(const Enad__V1__Context *context, GError **error);
bool check_page(struct call *call, uint32_t size, const char *token, GError **error);

extern const struct call_type CALL_IMPRINT, CALL_GET_EPISODE, CALL_LIST_EPISODES;
extern const struct call_type CALL_PLAN_STEP, CALL_EXPLAIN;
extern const struct call_type CALL_INHIBIT_NODE, CALL_RELEASE, CALL_LIST_INHIBITIONS;
extern const struct call_type CALL_GET_STATUS;
