#include "daemon/paper/cognitive_map.h"

#include <arpack.h>

#include "daemon/memory/scan.h"
#include "proto/contract.h"

enum {
    AXES = 3,
    /* ARPACK needs a few more dimensions than axes, so a tiny site is padded with zeros. */
    MIN_DIMENSIONS = 8,
    LANCZOS_VECTORS = 32,
    MAX_RESTARTS = 300,
    MAX_POINTS = 100000,
    MAX_LINKS = 1000000,
};

static const double TOLERANCE = 1e-10;

/* The rows of Q that are not silenced, over the nodes that they visit. */
struct rows {
    const struct memory *memory;
    const atomic_bool *cancelled;
    struct pool *pool;
    GArray *episodes;
    /* The nodes by name; per move, 1 + its end's place among them, or 0. */
    GArray *nodes;
    uint32_t *places;
    bool *made;
    /* Per place, the last row that was read with it. */
    uint64_t *stamps;
    uint64_t stamp;
    uint32_t *row;
};

static int compare_nodes(const void *left, const void *right, void *memory)
{
    return strcmp(node_name(memory, *(const uint32_t *)left),
                  node_name(memory, *(const uint32_t *)right));
}

static void select_rows(struct rows *rows, const struct selection *selection,
                        const struct marks *marks)
{
    const struct topology *topology = rows->memory->topology;
    struct scan scan;
    scan_begin(&scan,
               (struct scan_filter){rows->memory, .every_episode = true, .selection = selection});
    for (struct episode episode; scan_next(&scan, &episode);) {
        if (!passes_nothing_blocked(marks, episode))
            continue;
        g_array_append_val(rows->episodes, episode);
        struct range range = episode_moves(episode);
        for (uint32_t i = range.begin; i < range.end; i++)
            rows->made[episode_move_at(episode, i)] = true;
    }
    for (uint32_t move = 1; move < topology->move_count; move++)
        if (rows->made[move] && topology->moves[move].to != NOWHERE)
            id_array_add(rows->nodes, topology->moves[move].to);
    id_array_make_set(rows->nodes);
    g_array_sort_with_data(rows->nodes, compare_nodes, (void *)rows->memory);
    for (uint32_t i = 0; i < rows->nodes->len; i++)
        FOR_EACH_ID (move, moves_into(topology, ids_of(rows->nodes).at[i]))
            rows->places[move] = i + 1;
    rows->stamps = POOL_ZEROS(rows->pool, uint64_t, rows->nodes->len + 1);
    rows->row = POOL_ARRAY(rows->pool, uint32_t, rows->nodes->len + 1);
}

/* The distinct places of one episode, valid until the next call. */
static struct ids read_row(struct rows *rows, uint32_t index)
{
    struct episode episode = g_array_index(rows->episodes, struct episode, index);
    struct range range = episode_moves(episode);
    struct packed moves = episode.segment->columns[COLUMN_MOVE];
    uint64_t stamp = rows->stamps[0] = ++rows->stamp;
    uint32_t count = 0;
    for (uint32_t i = range.begin; i < range.end; i++) {
        uint32_t place = rows->places[packed_get(&moves, i)];
        rows->row[count] = place - 1;
        count += rows->stamps[place] != stamp;
        rows->stamps[place] = stamp;
    }
    return (struct ids){rows->row, count};
}

static double mean_of(const double *values, uint32_t count)
{
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += values[i];
    return sum / count;
}

/* out = (I + J Q'Q J) in, where J centres. The identity keeps the operator from being singular. */
static void apply(struct rows *rows, const double *in, double *out, int dimensions)
{
    uint32_t count = rows->nodes->len;
    double mean = mean_of(in, count);
    memset(out, 0, (size_t)dimensions * sizeof(*out));
    for (uint32_t index = 0; index < rows->episodes->len; index++) {
        struct ids row = read_row(rows, index);
        double sum = -mean * row.count;
        FOR_EACH_ID (place, row)
            sum += in[place];
        FOR_EACH_ID (place, row)
            out[place] += sum;
    }
    mean = mean_of(out, count);
    for (int i = 0; i < dimensions; i++)
        out[i] += in[i] - ((uint32_t)i < count ? mean : 0);
}

/* The largest eigenvalues of the operator, ascending, and their vectors. */
static bool find_axes(struct rows *rows, int n, double *values, double *vectors)
{
    struct pool *pool = rows->pool;
    int basis_size = MIN(n, LANCZOS_VECTORS);
    int work_size = basis_size * (basis_size + 8);
    double *residual = POOL_ARRAY(pool, double, n);
    double *basis = POOL_ZEROS(pool, double, (size_t)n *(size_t)basis_size);
    double *exchange = POOL_ZEROS(pool, double, 3 * (size_t)n);
    double *work = POOL_ZEROS(pool, double, work_size);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < n; i++)
        residual[i] = g_rand_double_range(random, -1, 1);
    /* Exact shifts, the limit on restarts, and the plain eigenproblem. */
    a_int settings[11] = {[0] = 1, [2] = MAX_RESTARTS, [3] = 1, [6] = 1};
    a_int pointers[14] = {0};
    a_int request = 0;
    /* 1 says that `residual` is the starting vector. */
    a_int status = 1;
    while (!*rows->cancelled) {
        dsaupd_c(&request, "I", n, "LA", AXES, TOLERANCE, residual, basis_size, basis, n, settings,
                 pointers, exchange, work, work_size, &status);
        if (abs(request) != 1)
            break;
        apply(rows, exchange + pointers[0] - 1, exchange + pointers[1] - 1, n);
    }
    if (abs(request) == 1 || status != 0)
        return false;
    a_int selected[LANCZOS_VECTORS] = {0};
    dseupd_c(true, "A", selected, values, vectors, n, 0, "I", n, "LA", AXES, TOLERANCE, residual,
             basis_size, basis, n, settings, pointers, exchange, work, work_size, &status);
    return status == 0;
}

/* Scales an eigenvector to coordinates, with its most extreme node positive. */
static void scale_axis(double *axis, uint32_t count, double variance)
{
    double extreme = 0;
    for (uint32_t i = 0; i < count; i++)
        if (fabs(axis[i]) > fabs(extreme) * (1 + 1e-6))
            extreme = axis[i];
    for (uint32_t i = 0; i < count; i++)
        axis[i] *= copysign(sqrt(variance), extreme);
}

static double total_variance(struct rows *rows)
{
    double total = 0;
    for (uint32_t index = 0; index < rows->episodes->len; index++) {
        double visited = read_row(rows, index).count;
        total += visited * (1 - visited / rows->nodes->len);
    }
    return total;
}

static bool place_points(struct rows *rows, Enad__V1__GetCognitiveMapResponse *response)
{
    struct pool *pool = rows->pool;
    uint32_t count = rows->nodes->len;
    int n = MAX((int)count, MIN_DIMENSIONS);
    double values[AXES] = {0};
    double *vectors = POOL_ZEROS(pool, double, (size_t)n *AXES);
    double total = total_variance(rows);
    if (total > 0 && !find_axes(rows, n, values, vectors))
        return false;
    double *axes[AXES];
    response->explained_variance = POOL_ZEROS(pool, double, AXES);
    response->n_explained_variance = AXES;
    for (int axis = 0; axis < AXES; axis++) {
        double variance = values[AXES - 1 - axis] - 1;
        variance = variance > 1e-9 * total ? variance : 0;
        axes[axis] = vectors + (size_t)(AXES - 1 - axis) * (size_t)n;
        scale_axis(axes[axis], count, variance);
        response->explained_variance[axis] = variance > 0 ? variance / total : 0;
    }
    response->points = POOL_ARRAY(pool, Enad__V1__MapPoint *, count);
    for (uint32_t i = 0; i < count; i++) {
        double length = hypot(hypot(axes[0][i], axes[1][i]), axes[2][i]);
        double scale = length > 1e-7 * sqrt(total / count) ? 1 / length : 0;
        Enad__V1__MapPoint *point = response->points[response->n_points++] =
            NEW_MESSAGE(pool, MapPoint, map_point);
        point->node = node_name(rows->memory, ids_of(rows->nodes).at[i]);
        point->x = axes[0][i] * scale;
        point->y = axes[1][i] * scale;
        point->z = axes[2][i] * scale;
    }
    return true;
}

static void list_links(const struct rows *rows, Enad__V1__GetCognitiveMapResponse *response)
{
    const struct topology *topology = rows->memory->topology;
    g_autoptr(GArray) links = id_array_new();
    g_autoptr(GArray) ends = id_array_new();
    for (uint32_t from = 0; from < rows->nodes->len && links->len < 2 * MAX_LINKS; from++) {
        g_array_set_size(ends, 0);
        FOR_EACH_ID (action, actions_at(topology, ids_of(rows->nodes).at[from]))
            FOR_EACH_ID (move, moves_of(topology, action))
                if (rows->made[move] && rows->places[move] && rows->places[move] != from + 1)
                    id_array_add(ends, rows->places[move] - 1);
        id_array_make_set(ends);
        FOR_EACH_ID (to, ids_of(ends))
            g_array_append_vals(links, (uint32_t[]){from, to}, 2);
    }
    response->links = pool_copy_array(rows->pool, links);
    response->n_links = links->len;
}

bool cognitive_map(const struct selection *selection, const struct marks *marks,
                   const atomic_bool *cancelled, struct pool *pool,
                   Enad__V1__GetCognitiveMapResponse *response, GError **error)
{
    uint32_t moves = selection->memory->topology->move_count;
    g_autoptr(GArray) episodes = g_array_new(false, false, sizeof(struct episode));
    g_autoptr(GArray) nodes = id_array_new();
    struct rows rows = {
        .memory = selection->memory,
        .cancelled = cancelled,
        .pool = pool,
        .episodes = episodes,
        .nodes = nodes,
        .places = POOL_ZEROS(pool, uint32_t, moves),
        .made = POOL_ZEROS(pool, bool, moves),
    };
    select_rows(&rows, selection, marks);
    response->episode_count = episodes->len;
    if (!check_count("nodes in a cognitive map", nodes->len, MAX_POINTS, error))
        return false;
    if (!place_points(&rows, response))
        return FAIL(error, LIMIT_EXCEEDED, "the principal axes did not settle: narrow the context");
    list_links(&rows, response);
    return true;
}
