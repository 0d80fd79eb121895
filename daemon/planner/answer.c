#include "daemon/planner/answer.h"

#include "daemon/base/encoding.h"
#include "daemon/planner/plan.h"

/* Of Decision. */
enum {
    REQUEST_FIELD = 3,
    RESPONSE_FIELD = 4,
};

struct question {
    const struct workspace *workspace;
    Enad__V1__PlanStepRequest *request;
    ProtobufCBinaryData encoded;
};

static uint8_t *put_field(uint8_t *at, uint32_t field, ProtobufCBinaryData message)
{
    return mempcpy(put_field_header(at, field, message.len), message.data, message.len);
}

/* As the log keeps it. */
static ProtobufCBinaryData encode_briefly(Enad__V1__PlanStepResponse response, struct pool *pool)
{
    response.n_route = response.n_path = 0;
    return pool_pack(pool, &response.base);
}

static struct answer *encode(const struct plan *plan, const struct question *question)
{
    Enad__V1__PlanStepResponse *response = plan->response;
    Enad__V1__Decision decision = *plan->decision;
    decision.request = NULL;
    decision.response = NULL;
    ProtobufCBinaryData brief = encode_briefly(*response, question->workspace->pool);
    if (question->request->dry_run) {
        response->candidates = decision.candidates;
        response->n_candidates = decision.n_candidates;
        response->reason = decision.reason;
    }
    bool is_brief = !response->n_route && !response->n_path && !question->request->dry_run;
    size_t bytes = (is_brief ? 0 : enad__v1__plan_step_response__get_packed_size(response)) +
                   enad__v1__decision__get_packed_size(&decision) + question->encoded.len +
                   brief.len + 2 * (size_t)MAX_FIELD_HEADER_BYTES;
    for (int part = 0; part < BASIS_PART_COUNT; part++)
        bytes += plan->basis.moves[part].count * sizeof(uint32_t);

    struct answer *answer = derived_new(sizeof(*answer) + bytes, NULL);
    answer->cause =
        response->no_route ? response->no_route->cause : ENAD__V1__CAUSE__CAUSE_UNSPECIFIED;
    uint32_t *next = answer->storage;
    for (int part = 0; part < BASIS_PART_COUNT; part++) {
        answer->basis.moves[part] = (struct ids){next, plan->basis.moves[part].count};
        FOR_EACH_ID (move, plan->basis.moves[part])
            *next++ = move;
    }
    uint8_t *start = (uint8_t *)next;
    uint8_t *end = start + enad__v1__decision__pack(&decision, start);
    end = put_field(put_field(end, REQUEST_FIELD, question->encoded), RESPONSE_FIELD, brief);
    answer->decision = (ProtobufCBinaryData){(size_t)(end - start), start};
    answer->response =
        is_brief ? (ProtobufCBinaryData){brief.len, end - brief.len}
                 : (ProtobufCBinaryData){enad__v1__plan_step_response__pack(response, end), end};
    return answer;
}

static void *derive_answer(G_GNUC_UNUSED const void *old, G_GNUC_UNUSED struct version then,
                           void *data)
{
    const struct question *question = data;
    if (!effort_spend(question->workspace->effort, EFFORT_PER_STATE))
        return NULL;
    const struct plan *plan = plan_step(question->workspace, question->request);
    return plan && !*question->workspace->error ? encode(plan, question) : NULL;
}

struct answer *answer_obtain(const struct workspace *workspace, struct cache *answers,
                             Enad__V1__PlanStepRequest *request)
{
    static const struct recipe RECIPE = {.derive = derive_answer, .rarely_recurs = true};
    ProtobufCBinaryData key = pool_pack(workspace->pool, &request->base);
    return cache_obtain(answers, (struct cache_key){&RECIPE, key.data, key.len},
                        workspace->memory->version, workspace->effort,
                        &(struct question){workspace, request, key});
}
