#include "client/vda5050/fleet.h"

#include <string.h>

#include "client/vda5050/order.h"

enum {
    MAX_RUN_STEPS = 5000,
    /* Leaves room in a key for the marks. */
    MAX_SERIAL_BYTES = 100,
};

/* A message that is older by more than this is no straggler: the vehicle's clock was set back, or
 * a recording starts again. */
#define MAX_LATENESS_MICROS G_TIME_SPAN_MINUTE

typedef struct {
    char owner[MAX_NAME_BYTES + 1];
    /* Its latest message, and the tags of a step that starts there. */
    VdaState *state;
    char **tags;
    /* The last node is known to belong to the present order, and is not left from an earlier. */
    bool is_on_order;
    Whereabouts whereabouts;
    StepClock clock;
    VehicleRun *run;
    /* On the monotonic clock. */
    int64_t last_step_seen;
} Vehicle;

static void vehicle_free(void *data)
{
    Vehicle *vehicle = data;
    g_clear_pointer(&vehicle->state, vda_state_free);
    g_clear_pointer(&vehicle->run, vehicle_run_free);
    g_strfreev(vehicle->tags);
    g_free(vehicle);
}

void fleet_init(Fleet *fleet, const FleetOptions *options, GQueue *finished)
{
    *fleet = (Fleet){
        .options = options,
        .vehicles = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, vehicle_free),
        .finished = finished,
    };
    known_places_init(&fleet->places, options->map);
    action_types_init(&fleet->action_types, options->hold_actions);
}

void fleet_clear(Fleet *fleet)
{
    g_hash_table_unref(fleet->vehicles);
    known_places_clear(&fleet->places);
    action_types_clear(&fleet->action_types);
    hindrance_clear(&fleet->hindrance);
}

static Vehicle *find_vehicle(Fleet *fleet, const VdaState *state)
{
    Digest digest = digest_text((Digest){0}, fleet->options->source ? fleet->options->source : "");
    digest = digest_text(digest_text(digest, state->manufacturer), state->serial);
    char owner[MAX_NAME_BYTES + 1];
    format_key(owner, strlen(state->serial) <= MAX_SERIAL_BYTES ? state->serial : "", digest);
    Vehicle *vehicle = g_hash_table_lookup(fleet->vehicles, owner);
    if (vehicle)
        return vehicle;
    vehicle = g_new0(Vehicle, 1);
    g_strlcpy(vehicle->owner, owner, sizeof vehicle->owner);
    g_hash_table_insert(fleet->vehicles, vehicle->owner, vehicle);
    return vehicle;
}

static char **find_tags(const FleetOptions *options, const VdaState *state)
{
    g_autoptr(GStrvBuilder) tags = g_strv_builder_new();
    for (char **tag = options->tags; tag && *tag; tag++)
        g_strv_builder_add(tags, *tag);
    for (char **field = options->tag_fields; field && *field; field++) {
        g_autofree char *tag = vda_state_tag(state, *field);
        if (tag)
            g_strv_builder_add(tags, tag);
    }
    g_autoptr(GPtrArray) periods = g_ptr_array_new();
    time_tags_add(options->time_tags, state->time, periods);
    for (unsigned i = 0; i < periods->len; i++)
        g_strv_builder_add(tags, periods->pdata[i]);
    return g_strv_builder_end(tags);
}

static void finish_run(Fleet *fleet, Vehicle *vehicle)
{
    if (vehicle->run)
        g_queue_push_tail(fleet->finished, g_steal_pointer(&vehicle->run));
}

static Mark mark_of(const VdaState *state)
{
    return (Mark){state->time, state->header};
}

static const OrderPart *find_part(const GArray *parts, int64_t sequence)
{
    for (unsigned i = 0; i < parts->len; i++)
        if (g_array_index(parts, OrderPart, i).sequence == sequence)
            return &g_array_index(parts, OrderPart, i);
    return NULL;
}

/* Released parts of an order never change. The horizon may have, unseen. */
static const OrderPart *find_released(const GArray *parts, int64_t sequence)
{
    const OrderPart *part = find_part(parts, sequence);
    return part && part->is_released && *part->id ? part : NULL;
}

/* The known nodes on the way to the state's last node, newest first and without a gap. Nothing
 * before a gap is kept: all steps of one message must lie in one run. */
static GPtrArray *trace_back(const Vehicle *vehicle, const VdaState *state)
{
    const VdaState *previous = vehicle->state;
    GPtrArray *way = g_ptr_array_new();
    const OrderPart *node = &state->last_node;
    const OrderPart *planned = find_released(previous->nodes, node->sequence);
    bool contradicts_order = planned && !g_str_equal(planned->id, node->id);
    while (node) {
        /* Of the two, only the order's entry has the node's position. */
        bool is_planned = node == &state->last_node && planned && !contradicts_order;
        g_ptr_array_add(way, (void *)(is_planned ? planned : node));
        int64_t sequence = node->sequence - NODE_STRIDE;
        const OrderPart *before = vehicle->is_on_order && previous->last_node.sequence == sequence
                                      ? &previous->last_node
                                      : find_released(previous->nodes, sequence);
        bool is_usable = before && !contradicts_order && node != &previous->last_node &&
                         way->len <= MAX_RUN_STEPS;
        node = is_usable ? before : NULL;
    }
    return way;
}

static bool run_can_take(const Vehicle *vehicle, const VdaState *state)
{
    const VehicleRun *run = vehicle->run;
    return run && run->steps->len < MAX_RUN_STEPS &&
           state->time - reported_start(vehicle_run_step(run, 0)) <= MAX_RUN_MICROS &&
           g_strv_equal((const char *const *)run->tags, (const char *const *)vehicle->tags);
}

/* The action that --edge-actions gives the move to `to`, or NULL for the default. */
static const char *name_action(const Fleet *fleet, const Vehicle *vehicle, const OrderPart *to)
{
    const OrderPart *edge = find_released(vehicle->state->edges, to->sequence - 1);
    if (!edge || !fleet->options->names_actions_by_edge)
        return NULL;
    g_autofree char *unnamed = unnamed_edge_id(vehicle->whereabouts.place, to->id);
    return g_str_equal(edge->id, unnamed) ? NULL : edge->id;
}

static void add_step(Fleet *fleet, Vehicle *vehicle, const OrderPart *to, bool has_arrived,
                     ReportedStep step)
{
    const char *from = vehicle->whereabouts.place;
    if (!from || g_str_equal(from, to->id))
        return;
    if (!vehicle->run)
        vehicle->run = vehicle_run_new(vehicle->owner, vehicle->state->serial, vehicle->tags);
    const char *action = name_action(fleet, vehicle, to);
    if (!action)
        action = has_arrived ? "" : to->id;
    step.step = (Step){from, action, has_arrived ? to->id : NULL, step.step.micros};
    vehicle_run_add(vehicle->run, step);
    vehicle->last_step_seen = g_get_monotonic_time();
    fleet->steps++;
}

/* The first message that could have told what `state` tells, had none been lost. */
static Mark earliest_mark(const VdaState *previous, const VdaState *state)
{
    return (Mark){MAX(previous->time, state->time - MAX_SILENCE_MICROS), previous->header + 1};
}

/* Of all errors, only this one says which move failed. It does not say where the vehicle is. */
static void give_up_if_blocked(Fleet *fleet, Vehicle *vehicle, const VdaState *state)
{
    const VdaState *previous = vehicle->state;
    const OrderPart *next = find_released(previous->nodes, state->last_node.sequence + NODE_STRIDE);
    if (!next || !vehicle->is_on_order || g_strcmp0(state->unreachable, next->id) != 0 ||
        g_strcmp0(previous->unreachable, next->id) == 0)
        return;
    if (!run_can_take(vehicle, state))
        finish_run(fleet, vehicle);
    ReportedStep step = {.earliest = earliest_mark(previous, state), .reported = mark_of(state)};
    step.step.micros = step_clock_read(&vehicle->clock, previous, state);
    add_step(fleet, vehicle, next, false, step);
    finish_run(fleet, vehicle);
    vehicle->clock = (StepClock){0};
}

/* The vehicle names a node, and no known step led there. */
static void take_up(Fleet *fleet, Vehicle *vehicle, const OrderPart *node, const VdaState *state)
{
    finish_run(fleet, vehicle);
    whereabouts_take_up(&vehicle->whereabouts, &fleet->places, node, vehicle->state, state);
    vehicle->clock = (StepClock){0};
    /* Later in an order, the vehicle may be anywhere along an edge. */
    if (state->last_node.sequence == 0 && !vehicle->whereabouts.has_left)
        step_clock_begin_order(&vehicle->clock, vehicle->state, state);
}

static void advance(Fleet *fleet, Vehicle *vehicle, const VdaState *state)
{
    const VdaState *previous = vehicle->state;
    g_autoptr(GPtrArray) way = trace_back(vehicle, state);
    const OrderPart *oldest = way->pdata[way->len - 1];
    bool is_joined = oldest == &previous->last_node;
    fleet->gaps += !is_joined && vehicle->is_on_order;
    if (!is_joined)
        take_up(fleet, vehicle, oldest, state);
    else if (!run_can_take(vehicle, state))
        finish_run(fleet, vehicle);
    ReportedStep step = {.earliest = mark_of(state), .reported = mark_of(state)};
    step.step.micros =
        is_joined && way->len == 2 ? step_clock_read(&vehicle->clock, previous, state) : UNTIMED;
    if (is_joined || oldest->sequence == 0)
        step.earliest = earliest_mark(previous, state);
    /* The steps of one message share their marks. Storing only some would keep a fuller recording
     * from filling in the rest. */
    bool has_steps = vehicle->whereabouts.place != NULL;
    bool has_arrived = !is_joined && state->last_node.sequence > 0;
    for (unsigned i = way->len - 1; i > 0; i--) {
        const OrderPart *node = way->pdata[i - 1];
        if (whereabouts_pass_stitch(&vehicle->whereabouts, &fleet->places, node, previous, state))
            continue;
        if (has_steps)
            add_step(fleet, vehicle, node, true, step);
        whereabouts_reach(&vehicle->whereabouts, &fleet->places, node, state);
        has_arrived = true;
    }
    vehicle->is_on_order = state->last_node.sequence > previous->last_node.sequence;
    if (has_arrived)
        step_clock_arrive(&vehicle->clock, previous, state);
    if (previous->nodes->len && state->nodes->len == 0)
        finish_run(fleet, vehicle);
}

static bool is_on_a_node_of_an_order(const VdaState *state)
{
    return state && state->follows_orders && *state->order && *state->last_node.id;
}

/* In a lift, initPosition may give the vehicle another last node. The order goes on as it was. */
static bool reports_another_node(const Vehicle *vehicle, const VdaState *state)
{
    const VdaState *previous = vehicle->state;
    bool rides = vehicle->is_on_order && spots_on_two_maps(previous->position, state->position);
    return previous->last_node.sequence != state->last_node.sequence ||
           (!rides && !g_str_equal(previous->last_node.id, state->last_node.id));
}

static void follow_order(Fleet *fleet, Vehicle *vehicle, const VdaState *state, bool was_moved)
{
    step_clock_run(&vehicle->clock, &fleet->action_types, vehicle->state, state);
    if (reports_another_node(vehicle, state)) {
        advance(fleet, vehicle, state);
        return;
    }
    if (was_moved)
        vehicle->clock = (StepClock){0};
    give_up_if_blocked(fleet, vehicle, state);
}

static void follow(Fleet *fleet, Vehicle *vehicle, const VdaState *state)
{
    const VdaState *previous = vehicle->state;
    bool was_moved = previous && whereabouts_follow(&vehicle->whereabouts, vehicle->is_on_order,
                                                    previous, state);
    if (is_on_a_node_of_an_order(previous) && is_on_a_node_of_an_order(state) &&
        g_str_equal(previous->order, state->order)) {
        follow_order(fleet, vehicle, state, was_moved);
    } else {
        take_up(fleet, vehicle, &state->last_node, state);
        vehicle->is_on_order = false;
    }
    if (state->nodes->len)
        vehicle->is_on_order =
            vda_state_next_node(state)->sequence == state->last_node.sequence + NODE_STRIDE;
    const VehicleRun *run = vehicle->run;
    if (run && state->time - vehicle_run_step(run, run->steps->len - 1)->reported.time >
                   fleet->options->idle_micros)
        finish_run(fleet, vehicle);
}

bool fleet_observe(Fleet *fleet, VdaState *state, GError **error)
{
    g_autoptr(VdaState) owned = state;
    g_auto(GStrv) tags = find_tags(fleet->options, state);
    if (!check_names("tags", tags, g_strv_length(tags), MAX_EPISODE_TAGS, error))
        return false;
    Vehicle *vehicle = find_vehicle(fleet, state);
    const VdaState *previous = vehicle->state;
    if (fleet->steps == 0)
        hindrance_observe(&fleet->hindrance, previous, state);
    if (previous && !mark_precedes(mark_of(previous), mark_of(state))) {
        if (previous->time - state->time <= MAX_LATENESS_MICROS) {
            fleet->repeats++;
            return true;
        }
        g_clear_pointer(&vehicle->state, vda_state_free);
        vehicle->whereabouts = (Whereabouts){0};
    }
    follow(fleet, vehicle, state);
    g_clear_pointer(&vehicle->state, vda_state_free);
    g_strfreev(vehicle->tags);
    vehicle->state = g_steal_pointer(&owned);
    vehicle->tags = g_steal_pointer(&tags);
    return true;
}

static void finish_runs_seen_until(Fleet *fleet, int64_t time)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, fleet->vehicles);
    for (void *vehicle = NULL; g_hash_table_iter_next(&iterator, NULL, &vehicle);)
        if (((Vehicle *)vehicle)->last_step_seen <= time)
            finish_run(fleet, vehicle);
}

void fleet_finish_idle_runs(Fleet *fleet)
{
    finish_runs_seen_until(fleet, g_get_monotonic_time() - fleet->options->idle_micros);
}

void fleet_finish_all_runs(Fleet *fleet)
{
    finish_runs_seen_until(fleet, INT64_MAX);
}
