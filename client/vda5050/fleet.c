#include "client/vda5050/fleet.h"

#include <string.h>

#include "client/vda5050/step_clock.h"

enum {
    /* Nodes and edges take turns in an order's numbering. */
    NODE_STRIDE = 2,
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
}

void fleet_clear(Fleet *fleet)
{
    g_hash_table_unref(fleet->vehicles);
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
        g_ptr_array_add(way, (void *)node);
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

static void add_step(Fleet *fleet, Vehicle *vehicle, const OrderPart *from, const OrderPart *to,
                     bool has_arrived, ReportedStep step)
{
    /* Some fleets give every node the same ID, and some orders repeat a node for a second task. */
    if (g_str_equal(from->id, to->id))
        return;
    const OrderPart *edge = fleet->options->names_actions_by_edge
                                ? find_released(vehicle->state->edges, from->sequence + 1)
                                : NULL;
    if (!vehicle->run)
        vehicle->run = vehicle_run_new(vehicle->owner, vehicle->tags);
    const char *action = has_arrived ? "" : to->id;
    step.step =
        (Step){from->id, edge ? edge->id : action, has_arrived ? to->id : NULL, step.step.micros};
    vehicle_run_add(vehicle->run, step);
    vehicle->last_step_seen = g_get_monotonic_time();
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
    add_step(fleet, vehicle, &state->last_node, next, false, step);
    finish_run(fleet, vehicle);
    vehicle->clock = (StepClock){0};
}

static void advance(Fleet *fleet, Vehicle *vehicle, const VdaState *state)
{
    const VdaState *previous = vehicle->state;
    g_autoptr(GPtrArray) way = trace_back(vehicle, state);
    bool is_joined = way->pdata[way->len - 1] == &previous->last_node;
    fleet->gaps += !is_joined && vehicle->is_on_order;
    if (!is_joined || !run_can_take(vehicle, state))
        finish_run(fleet, vehicle);
    ReportedStep step = {.earliest = mark_of(state), .reported = mark_of(state)};
    step.step.micros =
        is_joined && way->len == 2 ? step_clock_read(&vehicle->clock, previous, state) : UNTIMED;
    if (is_joined)
        step.earliest = earliest_mark(previous, state);
    for (unsigned i = way->len - 1; i > 0; i--)
        add_step(fleet, vehicle, way->pdata[i], way->pdata[i - 1], true, step);
    vehicle->is_on_order = state->last_node.sequence > previous->last_node.sequence;
    step_clock_arrive(&vehicle->clock, previous, state);
    if (previous->nodes->len && state->nodes->len == 0)
        finish_run(fleet, vehicle);
}

static bool is_on_a_node_of_an_order(const VdaState *state)
{
    return state && state->follows_orders && *state->order && *state->last_node.id;
}

static void follow(Fleet *fleet, Vehicle *vehicle, const VdaState *state)
{
    const VdaState *previous = vehicle->state;
    if (!is_on_a_node_of_an_order(previous) || !is_on_a_node_of_an_order(state) ||
        !g_str_equal(previous->order, state->order)) {
        finish_run(fleet, vehicle);
        vehicle->is_on_order = false;
        vehicle->clock = (StepClock){0};
        /* Later in an order, the vehicle may be anywhere along an edge. */
        if (state->last_node.sequence == 0)
            step_clock_arrive(&vehicle->clock, previous, state);
    } else if (previous->last_node.sequence != state->last_node.sequence ||
               !g_str_equal(previous->last_node.id, state->last_node.id)) {
        advance(fleet, vehicle, state);
    } else {
        give_up_if_blocked(fleet, vehicle, state);
        step_clock_wait(&vehicle->clock, previous, state);
    }
    if (state->nodes->len)
        vehicle->is_on_order = g_array_index(state->nodes, OrderPart, 0).sequence ==
                               state->last_node.sequence + NODE_STRIDE;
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
    if (previous && !mark_precedes(mark_of(previous), mark_of(state))) {
        if (previous->time - state->time <= MAX_LATENESS_MICROS) {
            fleet->repeats++;
            return true;
        }
        g_clear_pointer(&vehicle->state, vda_state_free);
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
