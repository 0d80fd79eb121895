/* convert frames BATCH | convert jsonl: turns a workload on standard input into imprint requests
 * for `drive`, or into a log for `enactl import`. */
#include <inttypes.h>
#include <stdlib.h>

#include "daemon/memory/arena.h"
#include "tests/bench/runs.h"

static char *numbered(struct arena *arena, const char *prefix, uint32_t number)
{
    char name[32];
    g_snprintf(name, sizeof(name), "%s%u", prefix, number);
    return arena_strdup(arena, name);
}

static char *node_name(uint32_t node)
{
    static char *names[1 << 20];
    g_assert(node < G_N_ELEMENTS(names));
    return names[node] ? names[node] : (names[node] = g_strdup_printf("n%u", node));
}

static Enad__V1__Episode *describe(const struct run *run, struct arena *arena)
{
    Enad__V1__Episode *episode = NEW_MESSAGE(arena, Episode, episode);
    episode->key = numbered(arena, "run", run->number);
    episode->start_time_us = run_start_seconds(run) * G_USEC_PER_SEC;
    episode->nodes = ARENA_ARRAY(arena, char *, run->visits);
    for (; episode->n_nodes < run->visits; episode->n_nodes++)
        episode->nodes[episode->n_nodes] = node_name(run->nodes[episode->n_nodes]);
    episode->seconds = ARENA_ARRAY(arena, double, run->visits);
    for (; run->timed && episode->n_seconds + 1 < run->visits; episode->n_seconds++)
        episode->seconds[episode->n_seconds] = run->milliseconds[episode->n_seconds] / 1000.0;
    char *tags[] = {numbered(arena, "shift", run->shift), numbered(arena, "load", run->load),
                    numbered(arena, "robot", run->robot)};
    episode->tags = memcpy(arena_alloc(arena, sizeof(tags)), tags, sizeof(tags));
    episode->n_tags = G_N_ELEMENTS(tags);
    return episode;
}

static bool write_batch(size_t size)
{
    static struct run run;
    struct arena arena = {0};
    Enad__V1__Request request = ENAD__V1__REQUEST__INIT;
    request.call_case = ENAD__V1__REQUEST__CALL_IMPRINT;
    Enad__V1__ImprintRequest *batch = request.imprint =
        NEW_MESSAGE(&arena, ImprintRequest, imprint_request);
    batch->episodes = ARENA_ARRAY(&arena, Enad__V1__Episode *, size);
    while (batch->n_episodes < size && read_run(stdin, &run))
        batch->episodes[batch->n_episodes++] = describe(&run, &arena);
    bool any = batch->n_episodes > 0;
    if (any) {
        ProtobufCBinaryData bytes = arena_pack(&arena, &request.base);
        uint32_t lengths[] = {(uint32_t)(bytes.len + sizeof(uint32_t)),
                              GUINT32_TO_BE((uint32_t)bytes.len)};
        fwrite(lengths, sizeof(lengths), 1, stdout);
        fwrite(bytes.data, bytes.len, 1, stdout);
    }
    arena_clear(&arena);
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
