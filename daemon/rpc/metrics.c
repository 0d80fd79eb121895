#include "daemon/rpc/metrics.h"

#include "daemon/rpc/calls.h"

#define REQUEST_TYPE enad__v1__request__descriptor
#define CAUSE_TYPE enad__v1__cause__descriptor

enum {
    ERROR_CODES = ENAD__V1__ERROR_CODE__ERROR_CODE_UNAUTHENTICATED + 1
};

struct call_counts {
    struct histogram latency;
    uint64_t errors[ERROR_CODES];
};

struct metrics {
    /* By field number, and by cause. */
    struct call_counts *calls;
    uint64_t *no_routes;
};

struct metrics *metrics_new(void)
{
    struct metrics *metrics = g_new(struct metrics, 1);
    metrics->calls =
        g_new0(struct call_counts, REQUEST_TYPE.fields[REQUEST_TYPE.n_fields - 1].id + 1);
    metrics->no_routes = g_new0(uint64_t, CAUSE_TYPE.values[CAUSE_TYPE.n_values - 1].value + 1);
    return metrics;
}

void metrics_free(struct metrics *metrics)
{
    g_free(metrics->calls);
    g_free(metrics->no_routes);
    g_free(metrics);
}

void metrics_count_call(struct metrics *metrics, uint32_t field, const GError *error,
                        int64_t microseconds)
{
    histogram_add(&metrics->calls[field].latency, microseconds);
    if (error && error->code < ERROR_CODES)
        metrics->calls[field].errors[error->code]++;
}

void metrics_count_no_route(struct metrics *metrics, Enad__V1__Cause cause)
{
    metrics->no_routes[cause]++;
}

static Enad__V1__CallMetrics *describe_call(const char *name, const struct call_counts *counts,
                                            struct pool *pool)
{
    Enad__V1__CallMetrics *message = NEW_MESSAGE(pool, CallMetrics, call_metrics);
    message->call = (char *)name;
    message->latency = histogram_describe(&counts->latency, pool);
    message->errors = POOL_ARRAY(pool, Enad__V1__ErrorCount *, ERROR_CODES);
    for (int code = 0; code < ERROR_CODES; code++) {
        if (!counts->errors[code])
            continue;
        Enad__V1__ErrorCount *error = NEW_MESSAGE(pool, ErrorCount, error_count);
        error->code = code;
        error->count = counts->errors[code];
        message->errors[message->n_errors++] = error;
    }
    return message;
}

static void describe_metrics(struct call *call)
{
    const struct metrics *metrics = call->service->metrics;
    struct pool *pool = &call->pool;
    Enad__V1__GetMetricsResponse *result = call->result;
    result->calls = POOL_ARRAY(pool, Enad__V1__CallMetrics *, REQUEST_TYPE.n_fields + 1);
    for (unsigned i = 0; i < REQUEST_TYPE.n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &REQUEST_TYPE.fields[i];
        if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF)
            result->calls[result->n_calls++] =
                describe_call(field->name, &metrics->calls[field->id], pool);
    }
    result->calls[result->n_calls++] = describe_call("unknown", &metrics->calls[0], pool);
    result->no_routes = POOL_ARRAY(pool, Enad__V1__CauseCount *, CAUSE_TYPE.n_values);
    for (unsigned i = 1; i < CAUSE_TYPE.n_values; i++) {
        Enad__V1__CauseCount *count = NEW_MESSAGE(pool, CauseCount, cause_count);
        count->cause = CAUSE_TYPE.values[i].value;
        count->count = metrics->no_routes[count->cause];
        result->no_routes[result->n_no_routes++] = count;
    }
    struct store_status store = store_status(call->service->store);
    result->commits = histogram_describe(&store.commits, pool);
}

const struct call_type CALL_GET_METRICS = {.role = ROLE(ROBOT), .finish = describe_metrics};
