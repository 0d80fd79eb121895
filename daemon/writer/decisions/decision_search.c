#include "daemon/writer/decisions/decision_search.h"

enum {
    MAX_GOALS_SHOWN = 8
};

/* A name that has passed to another place is no longer one of this node's. */
static const char **find_names(const struct memory *memory, const char *name, struct pool *pool)
{
    const struct topology *topology = memory->topology;
    uint32_t place = *name ? memory_find_node(memory, name) : NOWHERE;
    g_autoptr(GArray) names = g_array_new(false, false, sizeof(char *));
    g_array_append_val(names, name);
    for (uint32_t node = 1; place != NOWHERE && node < topology->node_count; node++)
        if (canonical_node(topology, node) == place &&
            memory_find_node(memory, topology->node_names[node]) == place)
            g_array_append_val(names, topology->node_names[node]);
    g_array_append_vals(names, &(char *){NULL}, 1);
    return pool_copy_array(pool, names);
}

struct decision_search decision_search_begin(const struct memory *memory,
                                             const Enad__V1__ListDecisionsRequest *filter,
                                             uint64_t below, uint32_t room, struct pool *pool)
{
    return (struct decision_search){
        .filter = filter,
        .node_names = find_names(memory, filter->node, pool),
        .since_us = filter->since_us ? filter->since_us : INT64_MIN,
        .before_us = filter->before_us ? filter->before_us : INT64_MAX,
        .below = below ? below : INT64_MAX,
        .pool = pool,
        .found = POOL_ARRAY(pool, Enad__V1__DecisionSummary *, room),
        .room = room,
    };
}

/* Far cheaper than decoding it. */
static bool may_match(const struct decision_search *search, struct decision_record record)
{
    const Enad__V1__ListDecisionsRequest *filter = search->filter;
    ProtobufCBinaryData bytes = record.encoded;
    if (record.time_us < search->since_us || record.time_us >= search->before_us ||
        !memmem(bytes.data, bytes.len, filter->robot, strlen(filter->robot)))
        return false;
    for (const char **name = search->node_names; *name; name++)
        if (memmem(bytes.data, bytes.len, *name, strlen(*name)))
            return true;
    return false;
}

static bool matches(const struct decision_search *search, const Enad__V1__Decision *decision)
{
    const Enad__V1__ListDecisionsRequest *filter = search->filter;
    return (!*filter->robot || g_str_equal(filter->robot, decision->request->robot)) &&
           (!filter->status || filter->status == decision->response->status) &&
           (!*filter->node || g_strv_contains(search->node_names, decision->request->node) ||
            g_strv_contains(search->node_names, decision->response->start_node));
}

static void add_summary(struct decision_search *search, const Enad__V1__Decision *decision,
                        uint64_t id)
{
    const Enad__V1__PlanStepRequest *request = decision->request;
    const Enad__V1__PlanStepResponse *response = decision->response;
    Enad__V1__DecisionSummary summary = ENAD__V1__DECISION_SUMMARY__INIT;
    summary.decision_id = id;
    summary.time_us = decision->time_us;
    summary.robot = request->robot;
    summary.node = request->node;
    summary.goals = request->goals;
    summary.n_goals = MIN(request->n_goals, MAX_GOALS_SHOWN);
    summary.goal_count = (uint32_t)request->n_goals + decision->omitted_goals;
    summary.status = response->status;
    summary.action = response->action;
    summary.next_node = response->next_node;
    summary.trial = response->trial;
    if (response->no_route)
        summary.cause = response->no_route->cause;
    search->found[search->count++] = pool_copy(search->pool, &summary.base);
}

static void search_record(struct decision_search *search, struct decision_record record,
                          uint64_t id)
{
    struct pool scratch = {0};
    const Enad__V1__Decision *decision = decision_record_unpack(record, &scratch);
    if (decision && matches(search, decision))
        add_summary(search, decision, id);
    pool_clear(&scratch);
}

void decision_search_block(struct decision_search *search, struct searched_block block,
                           uint64_t oldest)
{
    g_autoptr(GArray) records = g_array_new(false, false, sizeof(struct decision_record));
    for (struct decision_record record; decision_block_next(&block.records, &record);)
        g_array_append_val(records, record);
    search->below = MIN(search->below, block.first_ordinal + records->len);
    while (search->below > MAX(oldest, block.first_ordinal) && search->count < search->room) {
        uint64_t index = --search->below - block.first_ordinal;
        struct decision_record record = g_array_index(records, struct decision_record, index);
        if (may_match(search, record))
            search_record(search, record, block.first_id + index);
    }
}
