#include "daemon/rpc/calls.h"
#include "daemon/rpc/decision_log.h"

static bool describe_memory(struct call *call, const struct workspace *workspace)
{
    const struct memory *memory = workspace->memory;
    Enad__V1__GetStatusResponse *result = call->result;
    result->memory_version = memory->version.number;
    result->episodes = memory->episode_count;
    result->steps = memory->step_count;
    result->nodes = memory->topology->nodes_in_use;
    result->actions = memory->topology->actions_in_use;
    result->inhibitions = memory->closures->count;
    const char *zone = memory->site.time_zone_name;
    result->time_zone = zone ? pool_strdup(&call->pool, zone) : "UTC";
    result->time_zone_missing = zone && !memory->site.time_zone;
    if (memory->site.map) {
        result->map_nodes = memory->site.map->definition->n_nodes;
        result->map_edges = memory->site.map->definition->n_edges;
    }
    return true;
}

static void describe_wrong_clocks(const struct wrong_clocks *list, struct pool *pool,
                                  Enad__V1__GetStatusResponse *result)
{
    result->wrong_clocks = POOL_ARRAY(pool, Enad__V1__WrongClock *, list->count);
    for (const struct wrong_clock *clock = list->at; clock < list->at + list->count; clock++) {
        Enad__V1__WrongClock *entry = NEW_MESSAGE(pool, WrongClock, wrong_clock);
        entry->robot = pool_strdup(pool, clock->robot);
        entry->author = pool_strdup(pool, clock->author);
        entry->gateway = clock->is_gateway;
        entry->episodes = clock->episodes;
        entry->start_time_us = clock->stated_us;
        entry->believed_start_time_us = clock->believed_us;
        result->wrong_clocks[result->n_wrong_clocks++] = entry;
    }
}

static void describe_daemon(struct call *call)
{
    const struct service *service = call->service;
    Enad__V1__GetStatusResponse *result = call->result;
    struct store_status store = store_status(service->store);
    size_t resident_bytes = 0;
    uv_resident_set_memory(&resident_bytes);
    result->daemon_version = ENAD_VERSION;
    result->uptime_seconds =
        (double)(g_get_monotonic_time() - service->started_us) / G_USEC_PER_SEC;
    result->decisions =
        MIN(store.decisions + decision_log_unflushed(service->decisions), store.max_decisions);
    result->decisions_lost = decision_log_lost(service->decisions) + store.decisions_lost;
    result->storage_error = pool_strdup(&call->pool, store.failure);
    result->inhibitions_not_durable = store.inhibitions_unstored;
    result->stalled_seconds = (double)store.stalled_us / G_USEC_PER_SEC;
    result->connections = service->connection_count;
    result->database_bytes = store.database_bytes;
    result->resident_bytes = resident_bytes;
    result->episodes_replayed = store.episodes_replayed;
    describe_wrong_clocks(&store.wrong_clocks, &call->pool, result);
    if (service->replication)
        result->replication = replication_describe(service->replication, &call->pool);
}

const struct call_type CALL_GET_STATUS = {
    .role = ROLE(ROBOT), .read = describe_memory, .finish = describe_daemon};
