#include "tests/unit/stages.h"

#include "daemon/plan/barriers.h"
#include "daemon/route/search.h"

enum {
    MAX_VISITS = 1024
};

static void draft_run(struct working_copy *working, struct draft *draft, char **words)
{
    uint32_t nodes[MAX_VISITS], labels[MAX_VISITS];
    int64_t microseconds[MAX_VISITS];
    struct episode_row row = {
        .nodes.at = nodes, .labels.at = labels + 1, .microseconds = microseconds + 1};
    for (uint32_t i = 0; words[i]; row.labels.count = i++) {
        g_auto(GStrv) timed = g_strsplit(words[i], "=", 2);
        g_auto(GStrv) named = g_strsplit(timed[0], ">", 2);
        const char *node = named[1] ? named[1] : named[0];
        microseconds[i] = timed[1] ? llround(g_ascii_strtod(timed[1], NULL) * 1e6) : -1;
        labels[i] = named[1] ? catalog_add_name(working->catalog, TABLE_LABELS, named[0]) : 0;
        if (*node != '?')
            nodes[row.nodes.count++] = catalog_add_name(working->catalog, TABLE_NODES, node);
    }
    row.header.of[COLUMN_SEQUENCE] = (int64_t)++working->version.imprints;
    row.header.of[COLUMN_ID] = row.header.of[COLUMN_SEQUENCE];
    working_copy_draft_episode(working, draft, &row);
}

static struct memory *remember(struct working_copy *working, const char *runs)
{
    struct draft *draft = draft_new();
    g_auto(GStrv) texts = g_strsplit(runs, "; ", -1);
    for (char **text = texts; *text; text++) {
        g_auto(GStrv) words = g_strsplit(*text, " ", -1);
        uint64_t repeats = g_ascii_strtoull(words[0], NULL, 10);
        for (uint64_t i = 0; i < MAX(repeats, 1); i++)
            draft_run(working, draft, words + (repeats > 0));
    }
    working->version.number++;
    working_copy_add_draft(working, draft);
    return working_copy_publish(working);
}

struct stages *stages_new(const char *runs, const char *goal, const char *closed)
{
    struct stages *stages = g_new0(struct stages, 1);
    struct pool *pool = &stages->pool;
    working_copy_init(&stages->working);
    stages->memory = remember(&stages->working, runs);
    const struct topology *topology = stages->memory->topology;
    selection_init(&stages->selection, stages->memory, NULL, NULL, pool);
    stages->estimates = estimates_update(NULL, (struct version){0}, &stages->selection, 1);
    stages->knowledge = (struct knowledge){topology, .layers = {stages->estimates}};
    stages->prices = prices_update(NULL, &stages->knowledge, 365 * G_TIME_SPAN_DAY, 0);

    uint32_t *nodes = POOL_ARRAY(pool, uint32_t, 2);
    nodes[0] = node_of(stages, goal);
    nodes[1] = closed ? node_of(stages, closed) : NOWHERE;
    stages->goals = (struct ids){nodes, 1};
    struct barriers barriers =
        barriers_raise(stages->memory, &(struct restrictions){.avoided_nodes = {nodes + 1, 1}},
                       stages->goals, pool);
    stages->marks =
        marks_new(topology, moves_into(topology, nodes[0]), barriers.blocked_moves, pool);
    stages->votes = votes_update(NULL, (struct version){0}, &stages->selection, &stages->marks);

    struct network network = {topology, stages->prices, barriers.vetoed,
                              .votes = &stages->votes->counts};
    double *cost_to_go = POOL_ARRAY(pool, double, topology->node_count);
    search_costs_to_go(&network, stages->goals, cost_to_go);
    stages->policy = (struct policy){network, cost_to_go,
                                     POOL_ZEROS(pool, _Atomic struct hop, topology->node_count)};
    return stages;
}

void stages_free(struct stages *stages)
{
    votes_free(stages->votes);
    prices_free(stages->prices);
    estimates_free(stages->estimates);
    memory_unref(stages->memory);
    working_copy_clear(&stages->working);
    pool_clear(&stages->pool);
    g_free(stages);
}

uint32_t node_of(const struct stages *stages, const char *name)
{
    uint32_t node = memory_find_node(stages->memory, name);
    g_assert(node != NOWHERE);
    return node;
}

uint32_t action_of(const struct stages *stages, const char *node, const char *name)
{
    uint32_t action = memory_find_action(stages->memory, node_of(stages, node), name);
    g_assert(action);
    return action;
}

char *list_ids(struct stages *stages, struct evidence evidence)
{
    char *text = "";
    for (size_t i = 0; i < evidence.term_count; i++)
        text = pool_printf(&stages->pool, "%s%s%" G_GUINT64_FORMAT, text, i ? " " : "",
                           evidence.terms[i].recency.id);
    return text;
}
