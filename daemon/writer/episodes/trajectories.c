#include "daemon/writer/episodes/trajectories.h"

#include "proto/contract.h"
#include "storage/episode_tables.h"

struct trace {
    const struct space *space;
    GArray *nodes;
    /* Of int64_t. */
    GArray *microseconds;
    GArray *scratch;
    /* Since the last node was entered; negative if part of that is untimed. */
    double elapsed_us;
};

static void pass(struct trace *trace, struct point point, double microseconds)
{
    const struct space *space = trace->space;
    trace->elapsed_us =
        microseconds < 0 || trace->elapsed_us < 0 ? -1 : trace->elapsed_us + microseconds;
    space_find_waypoints(space, space->walls, 0, point, 1, trace->scratch);
    if (trace->scratch->len == 0)
        return;
    uint32_t node = space->nodes[g_array_index(trace->scratch, struct neighbour, 0).index];
    uint32_t count = trace->nodes->len;
    if (count > 0 && node == g_array_index(trace->nodes, uint32_t, count - 1))
        return;
    int64_t taken = llround(MIN(trace->elapsed_us, (double)MAX_STEP_SECONDS * G_USEC_PER_SEC));
    if (count > 0)
        g_array_append_val(trace->microseconds, taken);
    id_array_add(trace->nodes, node);
    trace->elapsed_us = 0;
}

/* Fills in between far-apart poses, so that the waypoints passed are neighbours. A step through a
 * wall is a fault of the log; it stays one move, which is never advised. */
static void travel(struct trace *trace, struct point from, struct point to, double microseconds)
{
    const struct space *space = trace->space;
    int parts = (int)ceil(2 * point_distance(from, to) / space->waypoints.spacing);
    if (parts > 1 && !line_is_clear(space->walls, 0, from, to, false))
        parts = 1;
    for (int part = 1; part <= parts; part++)
        pass(trace, point_between(from, to, (double)part / parts), microseconds / parts);
}

bool trajectories_trace(const struct space *space, const Enad__V1__Episode *episode,
                        struct pool *pool, struct episode_row *row, GError **error)
{
    g_autoptr(GArray) nodes = id_array_new();
    g_autoptr(GArray) microseconds = g_array_new(false, false, sizeof(int64_t));
    g_autoptr(GArray) scratch = neighbours_new();
    struct trace trace = {space, nodes, microseconds, scratch, 0};
    pass(&trace, point_of(episode->poses[0]), 0);
    for (size_t i = 1; i < episode->n_poses && nodes->len <= MAX_EPISODE_NODES; i++)
        travel(&trace, point_of(episode->poses[i - 1]), point_of(episode->poses[i]),
               row->microseconds ? (double)row->microseconds[i - 1] : -1);
    if (nodes->len == 0)
        return FAIL(error, INVALID_ARGUMENT, "no waypoint is in sight of any of the poses");
    row->nodes = (struct ids){pool_copy_array(pool, nodes), nodes->len};
    row->microseconds = row->microseconds ? pool_copy_array(pool, microseconds) : NULL;
    return check_count("waypoints passed", nodes->len, MAX_EPISODE_NODES, error);
}

static struct fingerprint *make_fingerprint(const struct space *space,
                                            const Enad__V1__Episode *episode)
{
    g_autofree float *levels = g_new0(float, space->cells.count);
    g_autoptr(GArray) scratch = neighbours_new();
    for (size_t i = 0; i < episode->n_poses; i++)
        space_activate(space, point_of(episode->poses[i]), levels, scratch);
    size_t active = 0;
    for (uint32_t cell = 0; cell < space->cells.count; cell++)
        active += levels[cell] > 0;
    struct fingerprint *fingerprint =
        g_malloc0(sizeof(*fingerprint) + active * sizeof(struct activity));
    for (uint32_t cell = 0; cell < space->cells.count; cell++)
        if (levels[cell] > 0)
            fingerprint->activities[fingerprint->count++] = (struct activity){cell, levels[cell]};
    return fingerprint;
}

static void load_fingerprint(struct writer *writer, uint64_t sequence, ProtobufCBinaryData bytes)
{
    size_t count = bytes.len / sizeof(struct activity);
    struct fingerprint *fingerprint =
        g_malloc(sizeof(*fingerprint) + count * sizeof(struct activity));
    *fingerprint = (struct fingerprint){sequence, (uint32_t)count};
    if (count)
        memcpy(fingerprint->activities, bytes.data, count * sizeof(struct activity));
    fingerprints_add(&writer->working.fingerprints, fingerprint);
    for (size_t i = 0; i < count; i++)
        if (!writer->working.site.space ||
            fingerprint->activities[i].cell >= writer->working.site.space->cells.count)
            sql_damaged(&writer->sql, "a trajectory does not fit the arena");
}

void trajectories_load(struct writer *writer)
{
    g_autoptr(Rows) rows = trajectory_table_rows(&writer->sql);
    uint64_t sequence;
    for (ProtobufCBinaryData bytes; trajectory_table_next(&writer->sql, rows, &sequence, &bytes);)
        load_fingerprint(writer, sequence, bytes);
}

static void copy_trajectory(Enad__V1__Episode *to, const Enad__V1__Episode *from)
{
    to->poses = from->poses;
    to->n_poses = from->n_poses;
    to->seconds = from->seconds;
    to->n_seconds = from->n_seconds;
    to->untimed_steps = from->untimed_steps;
    to->n_untimed_steps = from->n_untimed_steps;
    to->n_nodes = 0;
}

void trajectories_insert(struct writer *writer, uint64_t sequence, const Enad__V1__Episode *episode)
{
    struct fingerprint *fingerprint = make_fingerprint(writer->working.site.space, episode);
    fingerprint->sequence = sequence;
    fingerprints_add(&writer->working.fingerprints, fingerprint);
    Enad__V1__Episode trajectory = ENAD__V1__EPISODE__INIT;
    copy_trajectory(&trajectory, episode);
    ProtobufCBinaryData bytes = {fingerprint->count * sizeof(struct activity),
                                 (uint8_t *)fingerprint->activities};
    trajectory_table_insert(&writer->sql, sequence, bytes, &trajectory);
}

void trajectories_restore(struct writer *writer, uint64_t sequence, struct pool *pool,
                          Enad__V1__Episode *episode)
{
    if (!writer->working.site.space)
        return;
    const Enad__V1__Episode *trajectory =
        trajectory_table_poses(&writer->sql, sequence, pool_allocator(pool));
    if (trajectory)
        copy_trajectory(episode, trajectory);
}
