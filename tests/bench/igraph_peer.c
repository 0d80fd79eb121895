/* Reads 32-bit numbers: counts of edges and of trips, each edge's ends and weight, and each trip's
 * ends. Prints the nanoseconds that igraph's Dijkstra takes for each trip, on a graph built once.
 * With any argument, it prints those of the distances from all the starts to all the ends. */
#include <glib.h>
#include <igraph.h>
#include <time.h>

static uint32_t read_number(void)
{
    uint32_t number;
    if (fread(&number, sizeof(number), 1, stdin) != 1)
        g_error("the input is cut short");
    return number;
}

static void print_time_since(struct timespec start)
{
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%ld\n", (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
}

static void time_paths(const igraph_t *graph, const igraph_vector_t *weights, uint32_t trip_count)
{
    igraph_vector_int_t path;
    igraph_vector_int_init(&path, 0);
    for (uint32_t trip = 0; trip < trip_count; trip++) {
        uint32_t from = read_number();
        uint32_t to = read_number();
        struct timespec start;
        clock_gettime(CLOCK_MONOTONIC, &start);
        igraph_get_shortest_path_dijkstra(graph, &path, NULL, from, to, weights, IGRAPH_OUT);
        print_time_since(start);
    }
    igraph_vector_int_destroy(&path);
}

static void time_distances(const igraph_t *graph, const igraph_vector_t *weights, uint32_t count)
{
    igraph_vector_int_t from;
    igraph_vector_int_t to;
    igraph_matrix_t distances;
    igraph_vector_int_init(&from, count);
    igraph_vector_int_init(&to, count);
    igraph_matrix_init(&distances, count, count);
    for (uint32_t i = 0; i < count; i++) {
        VECTOR(from)[i] = read_number();
        VECTOR(to)[i] = read_number();
    }
    struct timespec start;
    clock_gettime(CLOCK_MONOTONIC, &start);
    igraph_distances_dijkstra(graph, &distances, igraph_vss_vector(&from), igraph_vss_vector(&to),
                              weights, IGRAPH_OUT);
    print_time_since(start);
    igraph_matrix_destroy(&distances);
    igraph_vector_int_destroy(&to);
    igraph_vector_int_destroy(&from);
}

int main(int argc, G_GNUC_UNUSED char **argv)
{
    igraph_integer_t edge_count = read_number();
    uint32_t trip_count = read_number();
    igraph_vector_int_t ends;
    igraph_vector_t weights;
    igraph_vector_int_init(&ends, 2 * edge_count);
    igraph_vector_init(&weights, edge_count);
    for (igraph_integer_t edge = 0; edge < edge_count; edge++) {
        VECTOR(ends)[2 * edge] = read_number();
        VECTOR(ends)[2 * edge + 1] = read_number();
        VECTOR(weights)[edge] = read_number();
    }
    igraph_t graph;
    igraph_create(&graph, &ends, 0, IGRAPH_DIRECTED);
    igraph_set_warning_handler(igraph_warning_handler_ignore);
    (argc > 1 ? time_distances : time_paths)(&graph, &weights, trip_count);
    igraph_destroy(&graph);
    igraph_vector_destroy(&weights);
    igraph_vector_int_destroy(&ends);
    return 0;
}
