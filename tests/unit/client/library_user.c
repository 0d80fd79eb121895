/* A user of the installed libenad, for tests/e2e/test_library.py. Each line of input is a command,
 * and each line of output its result. The arguments are ADDRESS [CA_FILE TOKEN_FILE]. */
#include <enad.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

enum {
    PIPELINED_REQUESTS = 200000,
};

static EnadResult call(EnadClient *client, const Enad__V1__Request *request)
{
    Enad__V1__Response *response = NULL;
    EnadResult result = enad_call(client, request, &response);
    enad_response_free(response);
    return result;
}

static EnadResult imprint(EnadClient *client, char *key, char *second_node)
{
    char *nodes[] = {"A", second_node};
    Enad__V1__Episode episode = ENAD__V1__EPISODE__INIT;
    episode.key = key;
    episode.nodes = nodes;
    episode.n_nodes = 2;
    Enad__V1__Episode *episodes[] = {&episode};
    Enad__V1__ImprintRequest batch = ENAD__V1__IMPRINT_REQUEST__INIT;
    batch.episodes = episodes;
    batch.n_episodes = 1;
    Enad__V1__Request request = ENAD__V1__REQUEST__INIT;
    request.call_case = ENAD__V1__REQUEST__CALL_IMPRINT;
    request.imprint = &batch;
    return call(client, &request);
}

static EnadResult receive(EnadClient *client, uint64_t id)
{
    Enad__V1__Response *response = NULL;
    EnadResult result = enad_receive(client, &response);
    if (response && response->id != id)
        result = ENAD_BAD_REPLY;
    enad_response_free(response);
    return result;
}

static EnadResult pipeline(EnadClient *client, Enad__V1__Request *request)
{
    EnadResult result = ENAD_OK;
    for (request->id = 0; result == ENAD_OK && request->id < PIPELINED_REQUESTS; request->id++)
        result = enad_send(client, request);
    for (uint64_t id = 0; result == ENAD_OK && id < PIPELINED_REQUESTS; id++)
        result = receive(client, id);
    return result;
}

/* Prints the number of inhibitions before the result. */
static EnadResult watch(EnadClient *client, int wait_ms)
{
    Enad__V1__Response *response = NULL;
    EnadResult result = enad_watch(client, wait_ms, &response);
    if (result == ENAD_OK)
        printf("%zu ", response->watch_inhibitions->n_inhibitions);
    enad_response_free(response);
    return result;
}

static EnadResult watch_when_readable(EnadClient *client)
{
    poll(&(struct pollfd){.fd = enad_watch_fd(client), .events = POLLIN}, 1, -1);
    return watch(client, 0);
}

static EnadResult forget(EnadClient *client, int dry_run)
{
    Enad__V1__ForgetEpisodesRequest all = ENAD__V1__FORGET_EPISODES_REQUEST__INIT;
    all.everything = 1;
    all.dry_run = dry_run;
    Enad__V1__Request request = ENAD__V1__REQUEST__INIT;
    request.call_case = ENAD__V1__REQUEST__CALL_FORGET_EPISODES;
    request.forget_episodes = &all;
    return call(client, &request);
}

/* Prints the time to the stop, and that of the whole trip. */
static EnadResult plan_with_a_stop(EnadClient *client)
{
    Enad__V1__ExtraSeconds extra = ENAD__V1__EXTRA_SECONDS__INIT;
    extra.node = "B";
    extra.seconds = 60;
    Enad__V1__PlanStepRequest options = ENAD__V1__PLAN_STEP_REQUEST__INIT;
    options.via = (char *[]){"B"};
    options.n_via = 1;
    options.extra_seconds = (Enad__V1__ExtraSeconds *[]){&extra};
    options.n_extra_seconds = 1;
    Enad__V1__Response *response = NULL;
    EnadResult result = enad_plan(client, "A", "A", &options, &response);
    for (size_t i = 0; result == ENAD_OK && i < response->plan_step->n_stops; i++)
        printf("%g ", response->plan_step->stops[i]->expected_seconds);
    enad_response_free(response);
    return result;
}

/* Prints the steps of the route from A to B, and those of the matrix between the two. */
static EnadResult estimate(EnadClient *client)
{
    Enad__V1__EstimateRouteRequest route = ENAD__V1__ESTIMATE_ROUTE_REQUEST__INIT;
    Enad__V1__EstimateMatrixRequest matrix = ENAD__V1__ESTIMATE_MATRIX_REQUEST__INIT;
    route.nodes = matrix.starts = matrix.goals = (char *[]){"A", "B"};
    route.n_nodes = matrix.n_starts = matrix.n_goals = 2;
    Enad__V1__Response *response = NULL;
    if (enad_estimate_route(client, &route, &response) == ENAD_OK)
        printf("%g ", response->estimate_route->expected_steps);
    enad_response_free(response);
    EnadResult result = enad_estimate_matrix(client, &matrix, &response);
    for (size_t i = 0; result == ENAD_OK && i < response->estimate_matrix->n_cells; i++)
        printf("%g ", response->estimate_matrix->cells[i]->expected_steps);
    enad_response_free(response);
    return result;
}

static EnadResult run(EnadClient *client, const char *command)
{
    Enad__V1__ListInhibitionsRequest query = ENAD__V1__LIST_INHIBITIONS_REQUEST__INIT;
    Enad__V1__Request request = ENAD__V1__REQUEST__INIT;
    request.call_case = ENAD__V1__REQUEST__CALL_LIST_INHIBITIONS;
    request.list_inhibitions = &query;
    if (strcmp(command, "keyed\n") == 0)
        return imprint(client, "key", "B");
    if (strcmp(command, "unkeyed\n") == 0)
        return imprint(client, "", "B");
    if (strcmp(command, "invalid\n") == 0)
        return imprint(client, "", "");
    if (strcmp(command, "forget\n") == 0)
        return forget(client, 0);
    if (strcmp(command, "count\n") == 0)
        return forget(client, 1);
    if (strcmp(command, "via\n") == 0)
        return plan_with_a_stop(client);
    if (strcmp(command, "estimate\n") == 0)
        return estimate(client);
    if (strcmp(command, "watch\n") == 0)
        return watch(client, -1);
    if (strcmp(command, "peek\n") == 0)
        return watch(client, 0);
    if (strcmp(command, "poll\n") == 0)
        return watch_when_readable(client);
    if (strcmp(command, "unwatch\n") == 0)
        enad_unwatch(client);
    if (strcmp(command, "subscribe\n") == 0)
        request.call_case = ENAD__V1__REQUEST__CALL_WATCH_INHIBITIONS;
    if (strcmp(command, "receive\n") == 0)
        return receive(client, 0);
    return strcmp(command, "pipeline\n") == 0 ? pipeline(client, &request) : call(client, &request);
}

int main(int argc, char **argv)
{
    static const char *const results[] = {"ok",        "refused",        "misuse",    "unreachable",
                                          "timeout",   "disconnected",   "bad reply", "unchanged",
                                          "untrusted", "unauthenticated"};
    EnadClient *client = enad_client_new(argc > 1 ? argv[1] : "");
    if (argc > 3) {
        enad_use_tls(client, argv[2]);
        enad_set_token_file(client, argv[3]);
    }
    char command[32];
    while (fgets(command, sizeof command, stdin)) {
        puts(results[run(client, command)]);
        fflush(stdout);
    }
    enad_client_free(client);
    return 0;
}
