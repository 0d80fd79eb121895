#include "daemon/plan/plan.h"

#include "daemon/plan/advice.h"
#include "daemon/plan/explain.h"
#include "daemon/plan/goal_episodes.h"
#include "daemon/plan/itinerary.h"
#include "daemon/plan/poses.h"
#include "daemon/plan/tour.h"
#include "daemon/plan/trips/travel.h"
#include "proto/contract.h"

enum {
    MAX_LOGGED_CANDIDATES = 32,
    MAX_LOGGED_OUTCOMES = 16,
    MAX_LOGGED_LIST_BYTES = 4 << 10,
};

/* Any other request reads more than its cached inputs hold. */
static bool is_single_cheapest_step(const struct workspace *workspace,
                                    const Enad__V1__PlanStepRequest *request)
{
    return is_cost_rule(rule_for(workspace, request)) && !request->want_route &&
           !request->want_decisive && !request->visit_all && !request->pose &&
           !request->goal_episodes && !request->node_code && !request->n_goal_codes &&
           !name_dispatch_field(request);
}

static bool decide(struct query *query, struct plan *plan)
{
    const Enad__V1__PlanStepRequest *request = query->request;
    if (request->goal_episodes)
        goal_episodes_resolve(query, plan->response);
    if (plan->response->no_route)
        return true;
    if (request->pose)
        return plan_poses(query, plan);
    if (needs_itinerary(query))
        return plan_itinerary(query, plan);
    return request->visit_all ? plan_tour(query, plan) : advise(query, query->journey, plan);
}

static void shorten_candidates(Enad__V1__Decision *decision, struct pool *pool)
{
    size_t count = MIN(decision->n_candidates, MAX_LOGGED_CANDIDATES);
    Enad__V1__Candidate *copies = POOL_ARRAY(pool, Enad__V1__Candidate, count);
    Enad__V1__Candidate **list = POOL_ARRAY(pool, Enad__V1__Candidate *, count);
    for (size_t i = 0; i < count; i++) {
        copies[i] = *decision->candidates[i];
        copies[i].n_outcomes = MIN(copies[i].n_outcomes, MAX_LOGGED_OUTCOMES);
        list[i] = &copies[i];
    }
    decision->omitted_candidates = (uint32_t)(decision->n_candidates - count);
    decision->candidates = list;
    decision->n_candidates = count;
}

/* Returns how many entries it has cut off a list of names or of messages. */
static uint32_t shorten_list(ProtobufCMessage *message, const ProtobufCFieldDescriptor *field)
{
    size_t *count = G_STRUCT_MEMBER_P(message, field->quantifier_offset);
    void **entries = G_STRUCT_MEMBER(void **, message, field->offset);
    size_t whole = *count;
    *count = 0;
    for (size_t bytes = 0; *count < whole && bytes < MAX_LOGGED_LIST_BYTES; (*count)++)
        bytes += 2 + (field->descriptor ? protobuf_c_message_get_packed_size(entries[*count])
                                        : strlen(entries[*count]));
    return (uint32_t)(whole - *count);
}

static uint32_t shorten_lists(ProtobufCMessage *message)
{
    uint32_t omitted = 0;
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        if (field->label == PROTOBUF_C_LABEL_REPEATED &&
            (field->type == PROTOBUF_C_TYPE_STRING || field->type == PROTOBUF_C_TYPE_MESSAGE))
            omitted += shorten_list(message, field);
    }
    return omitted;
}

/* The log keeps no route. Explain finds the episodes from the basis, without the lists. */
static ProtobufCBinaryData encode_record(const struct plan *plan, struct pool *pool)
{
    Enad__V1__PlanStepResponse response = *plan->response;
    Enad__V1__Decision decision = *plan->decision;
    Enad__V1__PlanStepRequest request = *decision.request;
    decision.request = &request;
    response.n_route = response.n_path = response.n_alternatives = 0;
    decision.response = &response;
    decision.omitted_entries = shorten_lists(&request.base) + shorten_lists(&response.base);
    decision.omitted_goals = (uint32_t)(plan->decision->request->n_goals - request.n_goals);
    shorten_candidates(&decision, pool);
    return pool_pack(pool, &decision.base);
}

static void complete(const struct query *query, struct plan *plan)
{
    Enad__V1__PlanStepResponse *response = plan->response;
    struct arrival arrival = arrival_of(&query->costs.knowledge, plan->time);
    response->median_seconds = arrival.median;
    response->p90_seconds = arrival.p90;
    if (response->no_route) {
        response->expected_seconds = response->median_seconds = response->p90_seconds = INFINITY;
        response->status = ENAD__V1__STATUS__STATUS_NO_ROUTE;
        plan->decision->reason = response->no_route->message;
    }
    if (plan->decision->request->dry_run) {
        response->candidates = plan->decision->candidates;
        response->n_candidates = plan->decision->n_candidates;
        response->reason = plan->decision->reason;
        if (plan->decision->request->want_decisive)
            explain_dry_run(query->workspace, plan);
    } else {
        plan->record = encode_record(plan, query->pool);
    }
}

struct plan *plan_step(const struct workspace *workspace, Enad__V1__PlanStepRequest *request)
{
    if (request->n_avoid_regions && !site_has_positions(&workspace->memory->site)) {
        (void)FAIL(workspace->error, INVALID_ARGUMENT,
                   "avoid_regions needs an arena, or a map with positions: define one first");
        return NULL;
    }
    if (name_dispatch_field(request) && !is_cost_rule(rule_for(workspace, request))) {
        (void)FAIL(workspace->error, INVALID_ARGUMENT, "%s needs the guided rule",
                   name_dispatch_field(request));
        return NULL;
    }
    if (workspace_is_on_loop(workspace) && !is_single_cheapest_step(workspace, request))
        return NULL;
    struct plan *plan = plan_new(workspace, request);
    struct query query;
    if (!query_open(&query, workspace, request, plan->response))
        return NULL;
    struct travel travel;
    travel_begin(&travel, &query, plan->response);
    bool is_finished = decide(&query, plan);
    travel_end(&travel, is_finished);
    if (!is_finished)
        return NULL;
    complete(&query, plan);
    return plan;
}
