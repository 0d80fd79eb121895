#include "daemon/plan/matrix.h"

#include "daemon/plan/estimating.h"
#include "daemon/plan/origins.h"
#include "daemon/plan/route_tree.h"
#include "daemon/plan/side_workspace.h"
#include "daemon/route/reach.h"

enum {
    /* A way round a queue takes a search for each cell. Where the cells times the site's nodes are
     * more than this, a cell keeps its route and only counts the waits on it. */
    MAX_DETOUR_WORK = 10 * 1000 * 1000,
    /* With fewer, the table of exits takes longer to make than it saves. */
    MIN_GOALS_FOR_EXITS = 4,
};

struct matrix {
    struct estimating estimating;
    /* Per start, the nodes that it may set off from, in the order in which they win a tie. */
    struct ids *starts;
    size_t start_count;
    size_t goal_count;
    bool seeks_detours;
    struct exits exits;
    /* Votes take longer to count than a search does, so they wait until a tie needs them. */
    enum voting voting;
    Enad__V1__MatrixCell *cells;
};

/* The cells of one goal. Its results are kept apart from the daemon's cache, where those of a
 * hundred goals would push out what robots rely on. */
struct goal_column {
    struct matrix *matrix;
    struct side_workspace side;
    const struct query *query;
    struct leg leg;
    struct route_tree tree;
    /* Per node, once a cell has no route: whether any moves lead to the goal, and active ones. */
    uint8_t *reaches[ACTIVE_MOVE + 1];
    GArray *moves;
};

static bool has_way(struct goal_column *column, enum move_kind kind)
{
    const struct leg *leg = &column->leg;
    if (!column->reaches[kind]) {
        column->reaches[kind] =
            POOL_ZEROS(&column->side.pool, uint8_t, column->query->memory->topology->node_count);
        reach_spread(&leg->policy.network,
                     (struct spread){kind, BACKWARD, column->reaches[kind], true}, leg->goals,
                     NULL);
    }
    return column->reaches[kind][leg->journey.start];
}

static uint32_t find_best_start(const struct policy *policy, struct ids starts)
{
    const double *costs = policy->cost_to_go;
    uint32_t best = starts.at[0];
    FOR_EACH_ID (start, starts)
        if (clearly_less(costs[start], costs[best]))
            best = start;
    return best;
}

static struct ids follow(const struct leg *leg, GArray *moves)
{
    policy_list_moves(&leg->policy, leg->journey.start, g_array_set_size(moves, 0));
    return ids_of(moves);
}

static void set_cell(Enad__V1__MatrixCell *cell, const struct leg *leg, struct route_sums sums,
                     double wait)
{
    sums.time.extra_seconds += wait;
    struct arrival arrival = arrival_of(&leg->query->costs.knowledge, sums.time);
    cell->status = leg->policy.cost_to_go[leg->journey.start] > 0
                       ? ENAD__V1__STATUS__STATUS_MOVE
                       : ENAD__V1__STATUS__STATUS_AT_GOAL;
    cell->cause = CAUSE(UNSPECIFIED);
    cell->expected_seconds = sums.forecast.seconds + wait;
    cell->median_seconds = arrival.median;
    cell->p90_seconds = arrival.p90;
    cell->expected_steps = sums.forecast.steps;
    cell->arrival_chance =
        clearly_less(sums.forecast.arrival_chance, 1) ? sums.forecast.arrival_chance : 1;
}

/* For a route that shares no sums with others. */
static bool time_alone(struct goal_column *column, const struct leg *leg, double wait,
                       Enad__V1__MatrixCell *cell)
{
    struct route_sums sums = {.forks = false};
    if (!leg_forecast(leg, NULL, 0, &sums.forecast))
        return false;
    sums.time = route_time(leg->query, follow(leg, column->moves), sums.forecast.seconds);
    set_cell(cell, leg, sums, wait);
    return true;
}

/* As a plan does, for a cell whose cheapest route meets a queue. */
static bool time_detour(struct goal_column *column, struct ids cheapest, Enad__V1__MatrixCell *cell)
{
    const struct leg *leg = &column->leg;
    g_autoptr(GArray) delays = g_array_new(false, false, sizeof(struct delay));
    struct waits waits = {&column->matrix->estimating.traffic,
                          .knowledge = &column->query->costs.knowledge};
    waits_find(&waits, &leg->policy, leg->policy.cost_to_go[leg->journey.start], cheapest,
               (struct ids){0}, delays);
    struct query query = *column->query;
    delays_add(&query.delays, (const struct delay *)delays->data, delays->len, query.pool);
    guint held = column->side.workspace.results->len;
    struct leg delayed;
    bool is_timed = leg_with_delays(leg, query.delays, &delayed);
    delayed.query = &query;
    is_timed = is_timed && time_alone(column, &delayed, 0, cell);
    g_ptr_array_set_size(column->side.workspace.results, (gint)held);
    return is_timed;
}

static bool fill_cell(struct goal_column *column, struct ids starts, Enad__V1__MatrixCell *cell)
{
    struct leg *leg = &column->leg;
    leg->journey.start = find_best_start(&leg->policy, starts);
    if (isinf(leg->policy.cost_to_go[leg->journey.start])) {
        cell->cause = cause_without_way(has_way(column, ACTIVE_MOVE), has_way(column, ANY_MOVE));
        return true;
    }
    const struct estimating *estimating = &column->matrix->estimating;
    struct ids moves = estimating->traffic.firsts ? follow(leg, column->moves) : (struct ids){0};
    double wait = estimating_wait(estimating, &leg->policy.network, moves);
    if (wait > 0 && column->matrix->seeks_detours)
        return time_detour(column, moves, cell);
    struct route_sums sums = route_tree_sum(&column->tree, leg->journey.start);
    if (sums.forks)
        return time_alone(column, leg, wait, cell);
    set_cell(cell, leg, sums, wait);
    return true;
}

/* Returns false if that takes votes, and the leg has none. */
static bool grow_tree(struct goal_column *column)
{
    const struct policy *policy = &column->leg.policy;
    for (size_t row = 0; row < column->matrix->start_count; row++) {
        struct ids starts = column->matrix->starts[row];
        uint32_t start = starts.count ? find_best_start(policy, starts) : NOWHERE;
        if (!isinf(policy->cost_to_go[start]) && !route_tree_add(&column->tree, start))
            return false;
    }
    return true;
}

static bool find_routes(struct goal_column *column, struct journey journey)
{
    struct matrix *matrix = column->matrix;
    while (leg_open_as(&column->leg, column->query, journey, matrix->voting)) {
        column->tree = route_tree_new(&column->leg, &matrix->exits);
        if (grow_tree(column))
            return true;
        route_tree_clear(&column->tree);
        matrix->voting = WITH_VOTES;
    }
    return false;
}

static bool fill_column(struct matrix *matrix, size_t index)
{
    const struct query *query = &matrix->estimating.query;
    g_autoptr(GArray) moves = id_array_new();
    struct query own = *query;
    struct goal_column column = {matrix, .query = &own, .moves = moves};
    side_workspace_open(&column.side, query->workspace);
    own.workspace = &column.side.workspace;
    own.pool = &column.side.pool;
    struct journey journey = {.goals = &query->journey.goals[matrix->start_count + index],
                              .goal_count = 1};
    bool has_tree = find_routes(&column, journey);
    bool is_filled = has_tree;
    for (size_t row = 0; row < matrix->start_count && is_filled; row++) {
        struct ids starts = matrix->starts[row];
        is_filled = !*query->workspace->cancelled &&
                    (starts.count == 0 ||
                     fill_cell(&column, starts, &matrix->cells[row * matrix->goal_count + index]));
    }
    if (has_tree)
        route_tree_clear(&column.tree);
    side_workspace_close(&column.side);
    return is_filled;
}

/* Each is that of an unknown start or goal, until it is filled in. */
static Enad__V1__MatrixCell *lay_out_cells(Enad__V1__EstimateMatrixResponse *response, size_t count,
                                           struct pool *pool)
{
    Enad__V1__MatrixCell blank = ENAD__V1__MATRIX_CELL__INIT;
    blank.status = ENAD__V1__STATUS__STATUS_NO_ROUTE;
    blank.cause = CAUSE(UNKNOWN_NODE);
    blank.expected_seconds = blank.median_seconds = blank.p90_seconds = blank.expected_steps =
        INFINITY;
    Enad__V1__MatrixCell *cells = POOL_ARRAY(pool, Enad__V1__MatrixCell, count);
    response->cells = POOL_ARRAY(pool, Enad__V1__MatrixCell *, response->n_cells = count);
    for (size_t i = 0; i < count; i++) {
        cells[i] = blank;
        response->cells[i] = &cells[i];
    }
    return cells;
}

static struct ids list_starts(const struct query *query, struct ids place)
{
    if (place.count < 2)
        return place;
    struct pool scratch = {0};
    struct query own = *query;
    own.pool = &scratch;
    struct origins origins = origins_among(&own, place);
    uint32_t *nodes = POOL_ARRAY(query->pool, uint32_t, origins.count);
    for (uint32_t i = 0; i < origins.count; i++)
        nodes[i] = origins.at[i].node;
    pool_clear(&scratch);
    return (struct ids){nodes, origins.count};
}

static Enad__V1__PlanStepRequest conditions_of(const Enad__V1__EstimateMatrixRequest *request,
                                               struct pool *pool)
{
    Enad__V1__PlanStepRequest plan = ENAD__V1__PLAN_STEP_REQUEST__INIT;
    plan.goals = POOL_ARRAY(pool, char *, plan.n_goals = request->n_starts + request->n_goals);
    memcpy(plan.goals, request->starts, request->n_starts * sizeof(char *));
    memcpy(plan.goals + request->n_starts, request->goals, request->n_goals * sizeof(char *));
    plan.context = request->context;
    plan.depart_us = request->depart_us;
    plan.vehicle = request->vehicle;
    plan.robot = request->robot;
    plan.avoid = request->avoid;
    plan.n_avoid = request->n_avoid;
    plan.ceilings = request->ceilings;
    plan.n_ceilings = request->n_ceilings;
    return plan;
}

bool estimate_matrix(const struct workspace *workspace,
                     const Enad__V1__EstimateMatrixRequest *request,
                     Enad__V1__EstimateMatrixResponse *response)
{
    Enad__V1__PlanStepRequest conditions = conditions_of(request, workspace->pool);
    struct matrix matrix = {.start_count = request->n_starts, .goal_count = request->n_goals};
    if (!estimating_open(&matrix.estimating, workspace, &conditions))
        return false;
    size_t count = request->n_starts * request->n_goals;
    const struct query *query = &matrix.estimating.query;
    matrix.starts = POOL_ARRAY(workspace->pool, struct ids, request->n_starts);
    for (size_t i = 0; i < request->n_starts; i++)
        matrix.starts[i] = list_starts(query, query->journey.goals[i].nodes);
    matrix.seeks_detours = count * workspace->memory->topology->nodes_in_use <= MAX_DETOUR_WORK;
    const struct prices *prices = query->costs.prices;
    if (request->n_goals >= MIN_GOALS_FOR_EXITS)
        matrix.exits = exits_new(query->memory->topology, prices, workspace->pool);
    bool needs_votes = !matrix.exits.first ||
                       prices->any_traits & (TRAIT_UNMEASURED | TRAIT_FORKS) ||
                       matrix.estimating.traffic.firsts;
    matrix.voting = needs_votes ? WITH_VOTES : WITHOUT_VOTES;
    matrix.cells = lay_out_cells(response, count, workspace->pool);
    for (size_t i = 0; i < request->n_goals; i++)
        if (query->journey.goals[request->n_starts + i].nodes.count && !fill_column(&matrix, i))
            return false;
    const Enad__V1__PlanStepResponse *unknown = &matrix.estimating.response;
    response->unknown_tags = unknown->unknown_tags;
    response->n_unknown_tags = unknown->n_unknown_tags;
    response->unknown_nodes = unknown->unknown_nodes;
    response->n_unknown_nodes = unknown->n_unknown_nodes;
    response->unknown_attributes = unknown->unknown_attributes;
    response->n_unknown_attributes = unknown->n_unknown_attributes;
    return true;
}
