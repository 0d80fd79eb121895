/* A plan in encoded form. It is cached, for robots that ask again before anything has changed. */
#pragma once

#include "daemon/memory/basis.h"
#include "daemon/planner/query.h"

struct answer {
    struct derived derived;
    struct basis basis;
    /* Unspecified if there is a route. */
    Enad__V1__Cause cause;
    /* A PlanStepResponse and a Decision, both without the decision's ID or time. */
    ProtobufCBinaryData response;
    ProtobufCBinaryData decision;
    uint32_t storage[];
};

/* Returns a reference; or NULL on giving up, or after setting the workspace's error. */
struct answer *answer_obtain(const struct workspace *workspace, struct cache *answers,
                             Enad__V1__PlanStepRequest *request);
