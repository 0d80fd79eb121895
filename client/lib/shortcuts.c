/* The calls that robots and dispatchers make all day, without their envelopes. */
#include <glib.h>
#include <inttypes.h>
#include <sys/random.h>

#include "client/lib/enad.h"
#include "client/lib/repeatable.h"

/* Not GLib's UUIDs, which repeat after a fork, or in a program that seeds GLib's generator. */
static char *new_key(void)
{
    uint64_t words[2];
    if (getentropy(words, sizeof words) != 0)
        g_error("the system gives no random numbers");
    return g_strdup_printf("%016" PRIx64 "%016" PRIx64, words[0], words[1]);
}

EnadResult enad_plan(EnadClient *client, const char *node, const char *goal,
                     const Enad__V1__PlanStepRequest *options, Enad__V1__Response **response)
{
    Enad__V1__PlanStepRequest plan = ENAD__V1__PLAN_STEP_REQUEST__INIT;
    if (options)
        plan = *options;
    plan.node = (char *)node;
    plan.goals = (char **)&goal;
    plan.n_goals = 1;
    Enad__V1__Request request = ENAD__V1__REQUEST__INIT;
    request.call_case = ENAD__V1__REQUEST__CALL_PLAN_STEP;
    request.plan_step = &plan;
    return enad_call(client, &request, response);
}

EnadResult enad_estimate_route(EnadClient *client, const Enad__V1__EstimateRouteRequest *route,
                               Enad__V1__Response **response)
{
    Enad__V1__Request request = ENAD__V1__REQUEST__INIT;
    request.call_case = ENAD__V1__REQUEST__CALL_ESTIMATE_ROUTE;
    request.estimate_route = (Enad__V1__EstimateRouteRequest *)route;
    return enad_call(client, &request, response);
}

EnadResult enad_estimate_matrix(EnadClient *client, const Enad__V1__EstimateMatrixRequest *matrix,
                                Enad__V1__Response **response)
{
    Enad__V1__Request request = ENAD__V1__REQUEST__INIT;
    request.call_case = ENAD__V1__REQUEST__CALL_ESTIMATE_MATRIX;
    request.estimate_matrix = (Enad__V1__EstimateMatrixRequest *)matrix;
    return enad_call(client, &request, response);
}

EnadResult enad_imprint(EnadClient *client, const Enad__V1__Episode *episode,
                        Enad__V1__Response **response)
{
    Enad__V1__Episode keyed = *episode;
    g_autofree char *key = is_identified(episode) ? NULL : new_key();
    if (key)
        keyed.key = key;
    Enad__V1__ImprintRequest imprint = ENAD__V1__IMPRINT_REQUEST__INIT;
    imprint.episodes = (Enad__V1__Episode *[]){&keyed};
    imprint.n_episodes = 1;
    Enad__V1__Request request = ENAD__V1__REQUEST__INIT;
    request.call_case = ENAD__V1__REQUEST__CALL_IMPRINT;
    request.imprint = &imprint;
    Enad__V1__Response *unwanted = NULL;
    EnadResult result = enad_call(client, &request, response ? response : &unwanted);
    enad_response_free(unwanted);
    return result;
}
