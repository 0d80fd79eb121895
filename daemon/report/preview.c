#include "daemon/report/preview.h"

#include "daemon/plan/leg.h"
#include "daemon/plan/no_route.h"
#include "daemon/plan/side_workspace.h"
#include "daemon/report/demand.h"
#include "daemon/report/periods.h"
#include "daemon/report/report.h"

enum {
    /* Each goal takes two searches, whose time goes by the number of actions. */
    SEARCHED_ACTIONS = 6000000,
    MIN_GOALS = 16,
};

struct effect {
    const struct demand *demand;
    struct forecast open;
    struct forecast closed;
};

struct sums {
    double unroutable;
    double cut_off;
    double longer;
    double seconds;
    double steps;
};

/* The moves that routes could make without the inhibition, and cannot with it. */
static struct ids list_closed_moves(const struct query *query, const struct memory *closed)
{
    const struct memory *open = query->memory;
    struct pool *pool = query->pool;
    struct restrictions traveller = query->restrictions;
    traveller.ignores_map = true;
    struct barriers before = barriers_raise(open, &traveller, (struct ids){0}, pool);
    struct barriers after = barriers_raise(closed, &traveller, (struct ids){0}, pool);
    g_autoptr(GArray) moves = id_array_new();
    for (uint32_t action = 1; action < open->topology->action_count; action++)
        FOR_EACH_ID (move, after.vetoed[action] && !before.vetoed[action]
                               ? moves_of(open->topology, action)
                               : (struct ids){0})
            id_array_add(moves, move);
    return ids_make_set(pool_copy_array(pool, moves), moves->len);
}

/* A request from someone whom the inhibition would stop, since others in force may do so too. */
static Enad__V1__PlanStepRequest request_in_scope(const Enad__V1__PreviewInhibitionRequest *request,
                                                  struct pool *pool)
{
    static const Enad__V1__Scope EVERYONE = ENAD__V1__SCOPE__INIT;
    const Enad__V1__Scope *scope =
        request->inhibition->scope ? request->inhibition->scope : &EVERYONE;
    Enad__V1__PlanStepRequest plan = ENAD__V1__PLAN_STEP_REQUEST__INIT;
    plan.robot = scope->n_robots ? scope->robots[0] : "";
    plan.vehicle = NEW_MESSAGE(pool, Vehicle, vehicle);
    if (request->vehicle)
        *plan.vehicle = *request->vehicle;
    if (!*plan.vehicle->type && scope->n_vehicle_types)
        plan.vehicle->type = scope->vehicle_types[0];
    plan.context = NEW_MESSAGE(pool, Context, context);
    if (request->context)
        *plan.context = *request->context;
    g_autoptr(GArray) tags = g_array_new(false, false, sizeof(char *));
    g_array_append_vals(tags, plan.context->prefer, plan.context->n_prefer);
    g_array_append_vals(tags, scope->tags, scope->n_tags);
    plan.context->prefer = pool_copy_array(pool, tags);
    plan.context->n_prefer = tags->len;
    return plan;
}

/* An inhibition for some tags holds up only the episodes that have one. */
static struct period select_trips(const struct query *query, const Enad__V1__Scope *scope)
{
    struct period period = period_select(&query->selection, query->pool);
    if (!scope || !scope->n_tags)
        return period;
    Enad__V1__Context tagged = ENAD__V1__CONTEXT__INIT;
    tagged.any = scope->tags;
    tagged.n_any = scope->n_tags;
    struct selection selection;
    selection_init(&selection, query->memory, &tagged, NULL, query->pool);
    return period_within(&period, &selection, query->pool);
}

/* Fills in the hint if it is empty, and the first trip with no route lacks only a vehicle. */
static bool forecast_trips(struct query query, const struct memory *memory,
                           const struct goal_demand *goal, struct forecast *forecasts, char **hint)
{
    struct pool *lasting_pool = query.pool;
    const struct site_map *map = memory->site.map;
    bool seeks_hint = map && (map->restricted_nodes->len || map->restricted_edges->len) && !**hint;
    struct side_workspace side;
    side_workspace_open(&side, query.workspace);
    query.workspace = &side.workspace;
    query.memory = side.workspace.memory = memory;
    query.pool = &side.pool;
    struct place place = place_of_node(&query, goal->at->goal);
    struct leg leg;
    bool is_done = leg_open(&leg, &query, (struct journey){.goals = &place, .goal_count = 1});
    for (uint32_t i = 0; is_done && i < goal->count; i++) {
        leg.journey.start = goal->at[i].start;
        leg.journey.start_name = node_name(memory, leg.journey.start);
        is_done = leg_forecast(&leg, NULL, 0, &forecasts[i]);
        if (seeks_hint && isinf(leg.policy.cost_to_go[leg.journey.start])) {
            *hint = pool_printf(lasting_pool, "%s", no_route_diagnose(&leg, NULL)->vehicle_hint);
            seeks_hint = false;
        }
    }
    side_workspace_close(&side);
    return is_done && !*query.workspace->cancelled;
}

/* In seconds, or in steps where there are none. */
static double extra_of(const struct effect *effect)
{
    double open = effect->open.seconds > 0 ? effect->open.seconds : effect->open.steps;
    double closed = effect->open.seconds > 0 ? effect->closed.seconds : effect->closed.steps;
    return clearly_less(open, closed) ? closed - open : 0;
}

static double harm_of(const struct effect *effect)
{
    return effect->demand->trips * (effect->closed.arrival_chance > 0 ? extra_of(effect) : 1);
}

static void add_effect(struct effect effect, double weight, struct sums *sums, GArray *cut_off,
                       GArray *detours)
{
    double trips = weight * effect.demand->trips;
    if (effect.open.arrival_chance == 0) {
        sums->unroutable += trips;
    } else if (effect.closed.arrival_chance == 0) {
        sums->cut_off += trips;
        g_array_append_val(cut_off, effect);
    } else if (extra_of(&effect) > 0) {
        sums->longer += trips;
        sums->seconds += trips * (effect.closed.seconds - effect.open.seconds);
        sums->steps += trips * (effect.closed.steps - effect.open.steps);
        g_array_append_val(detours, effect);
    }
}

static int worst_first(const void *left, const void *right, void *data)
{
    const struct effect *a = left;
    const struct effect *b = right;
    char *const *names = data;
    if (harm_of(a) != harm_of(b))
        return harm_of(a) > harm_of(b) ? -1 : 1;
    int order = strcmp(names[a->demand->start], names[b->demand->start]);
    return order ? order : strcmp(names[a->demand->goal], names[b->demand->goal]);
}

static Enad__V1__TripEffect **describe_effects(const struct query *query, GArray *effects,
                                               uint32_t limit, size_t *count)
{
    g_array_sort_with_data(effects, worst_first, query->memory->topology->node_names);
    g_array_set_size(effects, MIN(effects->len, limit ? limit : DEFAULT_REPORT_ROWS));
    Enad__V1__TripEffect **rows = POOL_ARRAY(query->pool, Enad__V1__TripEffect *, effects->len);
    FOR_EACH_ELEMENT (struct effect, effect, effects) {
        Enad__V1__TripEffect *row = NEW_MESSAGE(query->pool, TripEffect, trip_effect);
        row->from_node = node_name(query->memory, effect->demand->start);
        row->to_node = node_name(query->memory, effect->demand->goal);
        row->trips = effect->demand->trips;
        row->episode_id = effect->demand->newest.id;
        row->seconds = effect->open.seconds;
        row->steps = effect->open.steps;
        row->closed_seconds = effect->closed.seconds;
        row->closed_steps = effect->closed.steps;
        rows[(*count)++] = row;
    }
    return rows;
}

static bool plan_demand(const struct query *query, const struct memory *closed, const GArray *goals,
                        uint32_t rows, Enad__V1__PreviewInhibitionResponse *response)
{
    g_autoptr(GArray) cut_off = g_array_new(false, false, sizeof(struct effect));
    g_autoptr(GArray) detours = g_array_new(false, false, sizeof(struct effect));
    struct sums sums = {0};
    FOR_EACH_ELEMENT (struct goal_demand, goal, goals) {
        g_autofree struct forecast *before = g_new(struct forecast, goal->count);
        g_autofree struct forecast *after = g_new(struct forecast, goal->count);
        if (!forecast_trips(*query, query->memory, goal, before, &response->vehicle_hint) ||
            !forecast_trips(*query, closed, goal, after, &response->vehicle_hint))
            return false;
        for (uint32_t i = 0; i < goal->count; i++)
            add_effect((struct effect){&goal->at[i], before[i], after[i]}, goal->weight, &sums,
                       cut_off, detours);
        response->planned_trips += goal->trips;
    }
    response->unroutable_trips = (uint64_t)llround(sums.unroutable);
    response->cut_off_trips = (uint64_t)llround(sums.cut_off);
    response->longer_trips = (uint64_t)llround(sums.longer);
    response->extra_seconds = sums.seconds;
    response->extra_steps = sums.steps;
    response->cut_off = describe_effects(query, cut_off, rows, &response->n_cut_off);
    response->detours = describe_effects(query, detours, rows, &response->n_detours);
    return true;
}

bool preview_inhibition(const struct workspace *workspace, const struct memory *closed,
                        const Enad__V1__PreviewInhibitionRequest *request,
                        Enad__V1__PreviewInhibitionResponse *response)
{
    const struct memory *memory = workspace->memory;
    struct pool *pool = workspace->pool;
    Enad__V1__PlanStepRequest plan = request_in_scope(request, pool);
    struct query query = {workspace, memory, pool, &plan,
                          .restrictions = {.robot = plan.robot,
                                           .vehicle = plan.vehicle,
                                           .context = plan.context,
                                           .is_fleet = true}};
    selection_init(&query.selection, memory, request->context, NULL, pool);
    if (!costs_obtain(workspace, &query.selection, 0, TRAFFIC_AS_USUAL, &query.costs))
        return false;
    query.selection.layers = query.costs.members;
    struct period period = select_trips(&query, request->inhibition->scope);
    struct ids closed_moves = list_closed_moves(&query, closed);
    struct demand_order order = {memory, period.members, closed_moves,
                                 request->inhibition->no_transit, workspace->cancelled};
    response->closes_nothing = closed_moves.count == 0;
    g_autoptr(GArray) demands = demand_through(&order);
    g_autoptr(GArray) goals =
        demand_sample(demands, MAX(SEARCHED_ACTIONS / memory->topology->action_count, MIN_GOALS));
    FOR_EACH_ELEMENT (struct demand, demand, demands)
        response->affected_trips += demand->trips;
    response->limited_by_context = selection_is_hard(&query.selection);
    response->period = period_describe(&period, pool);
    response->unknown_tags =
        selection_unknown_tags(memory, plan.context, NULL, pool, &response->n_unknown_tags);
    return !*workspace->cancelled &&
           plan_demand(&query, closed, goals, request->max_rows, response);
}
