/* convert frames BATCH | convert jsonl: turns a workload on standard input into imprint requests
 * for `drive`, or into a log for `enactl import`. */
#include <inttypes.h>
#include <stdlib.h>

#include "daemon/base/pool.h"
#include "tests/bench/runs.h"

static char *numbered(struct pool *pool, const char *prefix, uint32_t number)
{
    char name[32];
    g_snprintf(name, sizeof(name), "%s%u", prefix, number);
    return pool_strdup(pool, name);
}

static char *node_name(uint32_t node)
{
    static char *names[1 << 20];
    g_assert(node < G_N_ELEMENTS(names));
    return names[node] ? names[node] : (names[node] = g_strdup_printf("n%u", node));
}

static Enad__V1__Episode *describe(const struct run *run, struct pool *pool)
{
    Enad__V1__Episode *episode = NEW_MESSAGE(pool, Episode, episode);
    episode->key = numbered(pool, "run", run->number);
    episode->start_time_us = run_start_seconds(run) * G_USEC_PER_SEC;
    episode->nodes = POOL_ARRAY(pool, char *, run->visits);
    for (; episode->n_nodes < run->visits; episode->n_nodes++)
        episode->nodes[episode->n_nodes] = node_name(run->nodes[episode->n_nodes]);
    episode->seconds = POOL_ARRAY(pool, double, run->visits);
    for (; run->timed && episode->n_seconds + 1 < run->visits; episode->n_seconds++)
        episode->seconds[episode->n_seconds] = run->milliseconds[episode->n_seconds] / 1000.0;
    char *tags[] = {numbered(pool, "shift", run->shift), numbered(pool, "load", run->load),
                    numbered(pool, "robot", run->robot)};
    episode->tags = memcpy(pool_alloc(pool, sizeof(tags)), tags, sizeof(tags));
    episode->n_tags = G_N_ELEMENTS(tags);
    return episode;
}

static bool write_batch(size_t size)
{
    static struct run run;
    struct pool pool = {0};
    Enad__V1__Request request = ENAD__V1__REQUEST__INIT;
    request.call_case = ENAD__V1__REQUEST__CALL_IMPRINT;
    Enad__V1__ImprintRequest *batch = request.imprint =
        NEW_MESSAGE(&pool, ImprintRequest, imprint_request);
    batch->episodes = POOL_ARRAY(&pool, Enad__V1__Episode *, size);
    while (batch->n_episodes < size && read_run(stdin, &run))
        batch->episodes[batch->n_episodes++] = describe(&run, &pool);
    bool any = batch->n_episodes > 0;
    if (any) {
        ProtobufCBinaryData bytes = pool_pack(&pool, &request.base);
        uint32_t lengths[] = {(uint32_t)(bytes.len + sizeof(uint32_t)),
                              GUINT32_TO_BE((uint32_t)bytes.len)};
        fwrite(lengths, sizeof(lengths), 1, stdout);
        fwrite(bytes.data, bytes.len, 1, stdout);
    }
    pool_clear(&pool);
    return any;
}

static void write_line(const struct run *run)
{
    printf("{\"key\":\"run%u\",\"start_time\":%" PRId64
           ",\"tags\":[\"shift%u\",\"load%u\",\"robot%u\"],\"nodes\":[",
           run->number, run_start_seconds(run), run->shift, run->load, run->robot);
    for (uint32_t i = 0; i < run->visits; i++)
        printf("%s\"%s\"", i ? "," : "", node_name(run->nodes[i]));
    for (uint32_t i = 0; run->timed && i + 1 < run->visits; i++)
        printf("%s%u.%03u", i ? "," : "],\"seconds\":[", run->milliseconds[i] / 1000,
               run->milliseconds[i] % 1000);
    puts("]}");
}

int main(int argc, char **argv)
{
    static struct run run;
    if (argc == 3)
        while (write_batch(strtoul(argv[2], NULL, 10)))
            continue;
    else
        while (read_run(stdin, &run))
            write_line(&run);
    return fflush(stdout) != 0;
}
