/* The table of calls. Each turns a request into a reply in up to five stages. */
#pragma once

#include "daemon/plan/plan.h"
#include "daemon/rpc/service.h"
#include "daemon/writer/decisions/decisions.h"

/* One request on its way to a reply. */
struct call {
    struct service *service;
    const struct call_type *type;
    struct pool pool;
    /* The name is empty if enad has no tokens. */
    char *caller;
    Enad__V1__Role role;
    /* The messages inside the Request and the Response, of the call's own types. */
    void *request;
    void *result;
    /* The version that `read` saw. It outlives the reply, which may point into it. */
    struct memory *memory;
    /* Likewise the names that `store` saw. */
    struct catalog *catalog;
    /* Set by `check`: this one of a slow kind of call need not wait for its turn. */
    bool is_brief;
    /* For `arrive`: an earlier call on its connection may yet change what its names mean. */
    bool awaits_names;
    /* Passed from one stage to the next. */
    uint64_t page_start;
    struct past_decision past;
    const struct plan *plan;
    struct inhibition inhibition;
    /* NULL, or as in its job. */
    GPtrArray *early;
};

#define ROLE(name) ENAD__V1__ROLE__ROLE_##name

/* Every stage is optional. */
struct call_type {
    /* The least that may call it. */
    Enad__V1__Role role;
    /* It is refused while memory is at its limit. */
    bool grows;
    /* On any thread: refuses a bad request. */
    bool (*check)(struct call *call, GError **error);
    /* On the loop, even before the call's turn has come: sets `early`. */
    void (*arrive)(struct call *call);
    /* On the writer thread. */
    bool (*store)(struct call *call, struct writer *writer, GError **error);
    /* Reads memory: on the loop, and if it gives up there, again on a worker. */
    bool (*read)(struct call *call, const struct workspace *workspace);
    /* On the loop. */
    void (*finish)(struct call *call);
    /* `store` changes the database, within a transaction that it shares with others. */
    bool writes;
    /* `store` may give names other meanings. */
    bool renames;
    /* `store` reads decisions, so the latest must be written first. */
    bool reads_decisions;
    /* `read` is not tried on the loop. */
    bool needs_worker;
    /* `read` may take seconds. Such calls take turns, so they hold one worker between them. */
    bool slow;
    /* The call is made again whenever the inhibitions change. */
    bool watches;
};

/* By the number of its field in Request. NULL if there is no such call. */
const struct call_type *call_type_find(uint32_t field);

bool check_context(const Enad__V1__Context *context, GError **error);
bool check_ceilings(Enad__V1__Ceiling **ceilings, size_t count, GError **error);
bool check_departure(int64_t depart_us, const char *robot, const Enad__V1__Vehicle *vehicle,
                     GError **error);
bool check_inhibit_request(const Enad__V1__InhibitNodeRequest *request, GError **error);
/* Sets `unknown_node` or `unknown_edge`. It may give up, like a `read`. */
bool warn_of_unknown_place(const struct workspace *workspace,
                           const Enad__V1__InhibitNodeRequest *request,
                           Enad__V1__InhibitNodeResponse *result);
bool check_page(struct call *call, uint32_t size, const char *token, GError **error);

extern const struct call_type CALL_IMPRINT, CALL_GET_EPISODE, CALL_LIST_EPISODES,
    CALL_ANNOTATE_EPISODES, CALL_FORGET_EPISODES, CALL_LIST_TAGS;
extern const struct call_type CALL_PLAN_STEP, CALL_GET_COGNITIVE_MAP;
extern const struct call_type CALL_LIST_TRIPS;
extern const struct call_type CALL_ESTIMATE_ROUTE, CALL_ESTIMATE_MATRIX;
extern const struct call_type CALL_EXPLAIN, CALL_LIST_DECISIONS;
extern const struct call_type CALL_INHIBIT_NODE, CALL_RELEASE, CALL_LIST_INHIBITIONS, CALL_RENEW,
    CALL_WATCH_INHIBITIONS;
extern const struct call_type CALL_GET_REPORT, CALL_PREVIEW_INHIBITION;
extern const struct call_type CALL_BACKUP, CALL_CHECK;
extern const struct call_type CALL_GET_STATUS, CALL_GET_METRICS;
extern const struct call_type CALL_SET_NODE_ATTRIBUTES, CALL_LIST_NODE_ATTRIBUTES,
    CALL_DEFINE_ARENA, CALL_GET_ARENA, CALL_LOAD_MAP, CALL_GET_MAP, CALL_LIST_EDGES,
    CALL_RENAME_NODE, CALL_SET_TIME_ZONE;
