#include "daemon/plan/incident.h"

#include "daemon/memory/shortlist.h"

enum {
    /* A longer list would swell the log, and part of one would not be decisive. */
    MAX_NOTED_EPISODES = 256,
    MAX_READ_ACTIONS = 32,
};

/* A passage is bad if it failed, or took this many times the usual. */
static const double SLOW_RATIO = 1.2;

struct inquiry {
    const struct query *query;
    /* The action that will be worded: its newest bad passages in a row, their time, and its bad
     * passages around this hour. */
    uint32_t worded;
    uint32_t in_a_row;
    double seconds;
    uint32_t at_this_hour;
    /* Of double: the times of its other successes. */
    GArray *other_times;
    /* Of struct term. */
    GArray *episodes;
};

char *name_span(const struct query *query, uint32_t action)
{
    const struct topology *topology = query->memory->topology;
    char *start = topology->node_names[topology->actions[action].node];
    if (topology->targets[action] == NOWHERE)
        return pool_printf(query->pool, "'%s' by '%s'", start, topology->action_names[action]);
    return pool_printf(query->pool, "'%s' to '%s'", start,
                       topology->node_names[topology->targets[action]]);
}

char *word_seconds(double seconds, struct pool *pool)
{
    return pool_printf(pool, seconds < 100 ? "%.3g s" : "%.0f s", seconds);
}

/* A rhythm shares what it sees with the hours on either side. */
static bool is_near_hour(uint8_t a, uint8_t b)
{
    return (a % HOURS_A_DAY + HOURS_A_DAY + 1 - b % HOURS_A_DAY) % HOURS_A_DAY <= 2;
}

static void read_sample(const struct sample *sample, void *data)
{
    struct inquiry *inquiry = data;
    const struct costs *costs = &inquiry->query->costs;
    const struct summary *summary = know_action(&costs->knowledge, sample->action).summary;
    bool is_in_row = true;
    for (uint32_t i = sample->count; i-- > 0;) {
        const struct passage *passage = &sample->passages[i];
        bool is_bad =
            passage_failed(passage) || passage->seconds > SLOW_RATIO * summary->timing.usual;
        bool is_at_hour =
            summary->has_rhythm &&
            is_near_hour(passage->hour_of_week, costs->prices->conditions.departure.hour_of_week);
        is_in_row &= is_bad;
        if (!is_bad || !(is_in_row || is_at_hour)) {
            if (sample->action == inquiry->worded && passage->seconds > 0 &&
                !passage_failed(passage))
                g_array_append_val(inquiry->other_times, passage->seconds);
            continue;
        }
        struct term term = {1, episode_recency(*sample->episodes[i]), *sample->episodes[i]};
        g_array_append_val(inquiry->episodes, term);
        if (sample->action != inquiry->worded)
            continue;
        inquiry->in_a_row += is_in_row;
        inquiry->seconds += is_in_row ? passage->seconds : 0;
        inquiry->at_this_hour += is_at_hour;
    }
}

static void read_samples(struct inquiry *inquiry, struct ids disrupted)
{
    const struct query *query = inquiry->query;
    g_autoptr(GArray) all = id_array_new();
    id_array_add(all, inquiry->worded);
    FOR_EACH_ID (action, ((struct ids){disrupted.at, MIN(disrupted.count, MAX_READ_ACTIONS)}))
        g_array_append_vals(all, (uint32_t[]){action, query->memory->topology->reverses[action]},
                            2);
    id_array_make_set(all);
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
        g_autoptr(GArray) actions = id_array_new();
        FOR_EACH_ID (action, ids_of(all))
            if (action && costs_quote(&query->costs, action).layer == layer)
                id_array_add(actions, action);
        if (actions->len)
            estimates_sample(query->costs.knowledge.layers[layer], query->memory, ids_of(actions),
                             read_sample, inquiry);
    }
}

static void note_episodes(GArray *terms, Enad__V1__Decision *decision, struct pool *pool)
{
    g_array_sort(terms, compare_terms);
    uint64_t *ids = POOL_ARRAY(pool, uint64_t, terms->len);
    size_t count = 0;
    for (uint32_t i = 0; i < terms->len; i++) {
        ids[count] = g_array_index(terms, struct term, i).recency.id;
        count += count == 0 || ids[count] != ids[count - 1];
    }
    decision->decisive_ids = ids;
    decision->n_decisive_ids = count <= MAX_NOTED_EPISODES ? count : 0;
}

static enum price_part largest_passing_part(const struct prediction *prediction)
{
    static const enum price_part PASSING[] = {PART_THIS_HOUR,          PART_THESE_DAYS,
                                              PART_RIGHT_NOW,          PART_REVERSE,
                                              PART_FAILURES_THIS_HOUR, PART_BLOCKAGE};
    enum price_part largest = PASSING[0];
    for (size_t i = 1; i < G_N_ELEMENTS(PASSING); i++)
        largest = prediction->parts[PASSING[i]] > prediction->parts[largest] ? PASSING[i] : largest;
    return largest;
}

/* The action whose own passages say that this one is disrupted. */
static uint32_t find_witness(const struct query *query, uint32_t action)
{
    struct full_quote full = costs_quote(&query->costs, action);
    enum price_part part = largest_passing_part(&full.prediction);
    bool is_hearsay = part == PART_REVERSE ||
                      (part == PART_BLOCKAGE && !full.known.summary->is_blocked) ||
                      (part == PART_FAILURES_THIS_HOUR && !full.known.summary->failures);
    return is_hearsay ? query->memory->topology->reverses[action] : action;
}

static char *word_last_runs(uint32_t count, struct pool *pool)
{
    return count > 1 ? pool_printf(pool, "the last %u runs", count) : "the last run";
}

static int compare_seconds(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* The learnt usual time has already moved toward the runs that it is being compared with. */
static double seconds_on_other_runs(GArray *times, double otherwise)
{
    g_array_sort(times, compare_seconds);
    return times->len ? g_array_index(times, double, times->len / 2) : otherwise;
}

static struct verdict word_incident(const struct inquiry *inquiry)
{
    const struct query *query = inquiry->query;
    struct pool *pool = query->pool;
    struct full_quote full = costs_quote(&query->costs, inquiry->worded);
    enum price_part part = largest_passing_part(&full.prediction);
    char *span = name_span(query, inquiry->worded);
    char *usual = word_seconds(
        seconds_on_other_runs(inquiry->other_times, full.prediction.parts[PART_USUAL]), pool);
    char *runs = word_last_runs(inquiry->in_a_row, pool);
    if (part == PART_FAILURES_THIS_HOUR)
        return (struct verdict){
            DECIDED_BY(FAILURES),
            pool_printf(pool, "is often blocked at this hour: %s went badly on %u runs around it",
                        span, inquiry->at_this_hour)};
    if (part == PART_BLOCKAGE || isinf(full.quote.price))
        return (struct verdict){DECIDED_BY(FAILURES),
                                pool_printf(pool, "seems blocked: %s failed on %s", span, runs)};
    if (part == PART_THIS_HOUR || inquiry->in_a_row == 0)
        return (struct verdict){
            DECIDED_BY(TIMES),
            pool_printf(pool, "is slow at this time: %s takes %s then, and usually %s", span,
                        word_seconds(full.prediction.seconds, pool), usual)};
    return (struct verdict){
        DECIDED_BY(TIMES),
        pool_printf(pool, "is slow now: %s took %s on %s, and usually takes %s", span,
                    word_seconds(inquiry->seconds / inquiry->in_a_row, pool), runs, usual)};
}

struct verdict describe_incidents(const struct query *query, struct ids actions,
                                  Enad__V1__Decision *decision)
{
    uint32_t worst = 0;
    double most = 0;
    FOR_EACH_ID (action, actions) {
        struct full_quote full = costs_quote(&query->costs, action);
        worst = full.quote.price - full.usual_price > most ? action : worst;
        most = MAX(most, full.quote.price - full.usual_price);
    }
    g_autoptr(GArray) episodes = terms_new();
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(double));
    struct inquiry inquiry = {query, find_witness(query, worst), .other_times = times,
                              .episodes = episodes};
    read_samples(&inquiry, actions);
    note_episodes(episodes, decision, query->pool);
    return word_incident(&inquiry);
}
