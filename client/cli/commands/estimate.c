/* enactl estimate and enactl matrix. */
#include "client/cli/arguments/values.h"
#include "client/cli/commands/commands.h"
#include "client/cli/options/context_options.h"
#include "client/cli/options/departure_options.h"
#include "client/cli/output/answers.h"

/* What both commands take. */
typedef struct {
    ContextOptions context;
    TravellerOptions traveller;
    int64_t depart_us;
    char *robot;
    Enad__V1__Vehicle *vehicle;
} Conditions;

static bool parse_conditions(Invocation *invocation, const GOptionEntry *own_entries,
                             Conditions *conditions, GError **error)
{
    *conditions = (Conditions){.vehicle = NULL};
    context_options_init(&conditions->context);
    traveller_options_init(&conditions->traveller);
    char *at = NULL;
    const GOptionEntry entries[] = {
        PREFER_OPTION(&conditions->context),
        TEXT_OPTION("at", &at, "TIME", "The departure, by the site's clocks (default: now)"),
        G_OPTION_ENTRY_NULL,
    };
    return parse_arguments(invocation,
                           OPTION_TABLES(own_entries, conditions->context.entries, entries,
                                         conditions->traveller.entries),
                           error) &&
           context_options_finish(&conditions->context, error) &&
           traveller_options_finish(&conditions->traveller, &conditions->robot,
                                    &conditions->vehicle, error) &&
           (!at || parse_departure(invocation, at, &conditions->depart_us, error));
}

static void print_estimate(const Enad__V1__EstimateRouteResponse *estimate)
{
    if (estimate->no_route) {
        print_no_route(estimate->no_route);
    } else if (estimate->status == ENAD__V1__STATUS__STATUS_AT_GOAL) {
        say("The route has no steps.");
    } else if (estimate->expected_seconds == 0) {
        say("Expect %.4g tries. Nothing says how long they take.", estimate->expected_steps);
    } else {
        say("Expect %s.", phrase_trip_time(estimate->expected_seconds));
        print_arrival(estimate->median_seconds, estimate->p90_seconds);
        if (estimate->guessed_steps)
            say("No episode has timed %s, so that part is a guess.",
                phrase_count(estimate->guessed_steps, "step"));
    }
}

bool run_estimate(Invocation *invocation, GError **error)
{
    Enad__V1__EstimateRouteRequest request = ENAD__V1__ESTIMATE_ROUTE_REQUEST__INIT;
    const GOptionEntry entries[] = {
        LIST_OPTION("action", &request.actions, "ACTION", "The action of each step, in order"),
        G_OPTION_ENTRY_NULL,
    };
    Conditions conditions;
    if (!parse_conditions(invocation, entries, &conditions, error))
        return false;
    request.nodes = invocation->operands;
    request.n_nodes = invocation->operand_count;
    request.n_actions = count_of(request.actions);
    request.context = &conditions.context.context;
    request.depart_us = conditions.depart_us;
    request.robot = conditions.robot;
    request.vehicle = conditions.vehicle;
    g_autoptr(Response) response =
        call_daemon(invocation->client, REQUEST(ESTIMATE_ROUTE, estimate_route, &request), error);
    if (!response)
        return false;
    const Enad__V1__EstimateRouteResponse *estimate = response->estimate_route;
    warn_of_unknown_tags(estimate->unknown_tags, estimate->n_unknown_tags);
    warn_of_unknown_nodes(estimate->unknown_nodes, estimate->n_unknown_nodes);
    if (!print_if_json(invocation, &estimate->base))
        print_estimate(estimate);
    if (estimate->no_route)
        invocation->exit_code = EXIT_NO_ROUTE;
    return true;
}

static const char *phrase_cause(Enad__V1__Cause cause)
{
    switch (cause) {
    case ENAD__V1__CAUSE__CAUSE_UNKNOWN_NODE:
        return "unknown place";
    case ENAD__V1__CAUSE__CAUSE_EXCLUDED_BY_CONTEXT:
        return "not in this context";
    case ENAD__V1__CAUSE__CAUSE_CUT_OFF:
        return "cut off";
    default:
        return "no known way";
    }
}

static void add_cell(Table *table, const char *start, const char *goal,
                     const Enad__V1__MatrixCell *cell)
{
    const char *steps = phrase("%.4g", cell->expected_steps);
    if (cell->status == ENAD__V1__STATUS__STATUS_NO_ROUTE)
        table_add(table, start, goal, "", "", "", "", phrase_cause(cell->cause), NULL);
    else if (cell->status == ENAD__V1__STATUS__STATUS_AT_GOAL)
        table_add(table, start, goal, "0 s", "0 s", "0 s", steps, "", NULL);
    else
        table_add(table, start, goal, phrase_trip_time(cell->expected_seconds),
                  phrase_trip_time(cell->median_seconds), phrase_trip_time(cell->p90_seconds),
                  steps, "", NULL);
}

bool run_matrix(Invocation *invocation, GError **error)
{
    Enad__V1__EstimateMatrixRequest request = ENAD__V1__ESTIMATE_MATRIX_REQUEST__INIT;
    char **ceilings = NULL;
    const GOptionEntry entries[] = {
        LIST_OPTION("to", &request.goals, "GOAL", "A goal (default: each START)"),
        AVOID_OPTION(&request.avoid),
        CEILING_OPTION(&ceilings),
        G_OPTION_ENTRY_NULL,
    };
    Conditions conditions;
    if (!parse_conditions(invocation, entries, &conditions, error) ||
        !parse_ceilings(invocation, ceilings, &request.ceilings, &request.n_ceilings, error))
        return false;
    request.starts = invocation->operands;
    request.n_starts = invocation->operand_count;
    request.goals = request.goals ? request.goals : request.starts;
    request.n_goals = count_of(request.goals);
    request.n_avoid = count_of(request.avoid);
    request.context = &conditions.context.context;
    request.depart_us = conditions.depart_us;
    request.robot = conditions.robot;
    request.vehicle = conditions.vehicle;
    g_autoptr(Response) response =
        call_daemon(invocation->client, REQUEST(ESTIMATE_MATRIX, estimate_matrix, &request), error);
    if (!response)
        return false;
    const Enad__V1__EstimateMatrixResponse *matrix = response->estimate_matrix;
    warn_of_unknown_tags(matrix->unknown_tags, matrix->n_unknown_tags);
    warn_of_unknown_nodes(matrix->unknown_nodes, matrix->n_unknown_nodes);
    warn_of_unknown_attributes(matrix->unknown_attributes, matrix->n_unknown_attributes);
    if (print_if_json(invocation, &matrix->base))
        return true;
    Table table = table_new("FROM|TO|EXPECTED|MEDIAN|9 IN 10 WITHIN|STEPS|NO ROUTE");
    for (size_t i = 0; i < MIN(matrix->n_cells, request.n_starts * request.n_goals); i++)
        add_cell(&table, request.starts[i / request.n_goals], request.goals[i % request.n_goals],
                 matrix->cells[i]);
    table_print(&table);
    return true;
}
