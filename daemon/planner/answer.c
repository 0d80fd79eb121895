#include "daemon/planner/answer.h"

#include "daemon/planner/plan.h"

struct question {
    const struct workspace *workspace;
    Enad__V1__PlanStepRequest *request;
};

static struct answer *encode(const struct plan *plan)
{
    Enad__V1__PlanStepResponse brief = *plan->response;
    Enad__V1__Decision decision = *plan->decision;
    brief.n_route = brief.n_path = 0;
    decision.response = &brief;
    if (decision.request->dry_run) {
        plan->response->candidates = decision.candidates;
        plan->response->n_candidates = decision.n_candidates;
        plan->response->reason = decision.reason;
    }
    size_t bytes = enad__v1__plan_step_response__get_packed_size(plan->response) +
                   enad__v1__decision__get_packed_size(&decision);
    for (int part = 0; part < BASIS_PART_COUNT; part++)
        bytes += plan->basis.moves[part].count * sizeof(uint32_t);

    struct answer *answer = derived_new(sizeof(*answer) + bytes, NULL);
    answer->cause = brief.no_route ? brief.no_route->cause : ENAD__V1__CAUSE__CAUSE_UNSPECIFIED;
    uint32_t *next = answer->storage;
    for (int part = 0; part < BASIS_PART_COUNT; part++) {
        answer->basis.moves[part] = (struct ids){next, plan->basis.moves[part].count};
        FOR_EACH_ID (move, plan->basis.moves[part])
            *next++ = move;
    }
    answer->response.data = (uint8_t *)next;
    answer->response.len =
        enad__v1__plan_step_response__pack(plan->response, answer->response.data);
    answer->decision.data = answer->response.data + answer->response.len;
    answer->decision.len = enad__v1__decision__pack(&decision, answer->decision.data);
    return answer;
}

static void *derive_answer(G_GNUC_UNUSED const void *old, G_GNUC_UNUSED struct version then,
                           void *data)
{
    const struct question *question = data;
    const struct plan *plan = plan_step(question->workspace, question->request);
    return plan && !*question->workspace->error ? encode(plan) : NULL;
}

struct answer *answer_obtain(const struct workspace *workspace, struct cache *answers,
                             Enad__V1__PlanStepRequest *request)
{
    static const struct recipe RECIPE = {.derive = derive_answer, .rarely_recurs = true};
    ProtobufCBinaryData key = arena_pack(workspace->arena, &request->base);
    return cache_obtain(answers, (struct cache_key){&RECIPE, key.data, key.len},
                        workspace->memory->version, workspace->effort,
                        &(struct question){workspace, request});
}
