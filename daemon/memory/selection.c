#include "daemon/memory/selection.h"

static const Enad__V1__Context NO_CONTEXT = ENAD__V1__CONTEXT__INIT;
static const Enad__V1__EpisodeSet NO_MODELS = ENAD__V1__EPISODE_SET__INIT;

static struct ids find_tags(const struct memory *memory, char **names, size_t count,
                            struct pool *pool)
{
    uint32_t *tags = POOL_ARRAY(pool, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t tag = catalog_find(memory->catalog, TABLE_TAGS, names[i]);
        tags[i] = tag < memory->sizes.of[TABLE_TAGS] ? tag : 0;
    }
    return ids_make_set(tags, count);
}

void selection_init(struct selection *selection, const struct memory *memory,
                    const Enad__V1__Context *context, const Enad__V1__EpisodeSet *models,
                    struct pool *pool)
{
    context = context ? context : &NO_CONTEXT;
    *selection = (struct selection){
        .memory = memory,
        .all = find_tags(memory, context->all, context->n_all, pool),
        .any = find_tags(memory, context->any, context->n_any, pool),
        .none = find_tags(memory, context->none, context->n_none, pool),
        .prefer = find_tags(memory, context->prefer, context->n_prefer, pool),
        .min_rating = context->rated_case ? context->min_rating : NAN,
        .admits_unrated = !context->rated_case || context->admit_unrated,
        .limits_time = context->since_us || context->before_us || context->max_age_seconds > 0,
        .since_us = context->since_us ? context->since_us : INT64_MIN,
        .before_us = context->before_us ? context->before_us : INT64_MAX,
        .max_age_us = (int64_t)ceil(context->max_age_seconds * G_USEC_PER_SEC),
        .newest_us = memory->version.newest_us,
        .verdicts = POOL_ARRAY(pool, struct verdicts, 1),
    };
    *selection->verdicts = (struct verdicts){pool, NULL};
    if (!models)
        return;
    uint64_t *ids = POOL_ARRAY(pool, uint64_t, models->n_ids);
    for (size_t i = 0; i < models->n_ids; i++)
        ids[i] = models->ids[i];
    qsort(ids, models->n_ids, sizeof(*ids), compare_u64);
    selection->has_models = true;
    selection->model_tags = find_tags(memory, models->tags, models->n_tags, pool);
    selection->model_ids = ids;
    selection->model_id_count = models->n_ids;
}

const uint64_t *selection_find_model(const struct selection *selection, uint64_t id)
{
    return bsearch(&id, selection->model_ids, selection->model_id_count, sizeof(id), compare_u64);
}

void selection_append_context_key(const struct selection *selection, GByteArray *key)
{
    key_append_ids(key, selection->all);
    key_append_ids(key, selection->any);
    key_append_ids(key, selection->none);
    key_append_ids(key, selection->prefer);
    g_byte_array_append(key, (const uint8_t *)&selection->min_rating,
                        sizeof(selection->min_rating));
    int64_t limits[] = {selection->admits_unrated, selection->since_us, selection->before_us,
                        selection->max_age_us};
    g_byte_array_append(key, (const uint8_t *)limits, sizeof(limits));
}

void selection_append_models_key(const struct selection *selection, GByteArray *key)
{
    key_append_ids(key, selection->model_tags);
    key_append_ids(key, (struct ids){(const uint32_t *)selection->model_ids,
                                     2 * (uint32_t)selection->model_id_count});
}

char **selection_unknown_tags(const struct memory *memory, const Enad__V1__Context *context,
                              const Enad__V1__EpisodeSet *models, struct pool *pool, size_t *count)
{
    context = context ? context : &NO_CONTEXT;
    models = models ? models : &NO_MODELS;
    char **lists[] = {context->all, context->any, context->none, context->prefer, models->tags};
    size_t lengths[] = {context->n_all, context->n_any, context->n_none, context->n_prefer,
                        models->n_tags};
    char **unknown = POOL_ZEROS(pool, char *,
                                lengths[0] + lengths[1] + lengths[2] + lengths[3] + lengths[4] + 1);
    *count = 0;
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (size_t i = 0; i < lengths[list]; i++) {
            char *name = lists[list][i];
            if (!memory_find_tag(memory, name) && !g_strv_contains((const char **)unknown, name))
                unknown[(*count)++] = name;
        }
    }
    return unknown;
}

static uint32_t count_shared(const struct annotation *annotation, struct ids set)
{
    uint32_t shared = 0;
    for (uint32_t i = 0; i < annotation->tag_count && set.count; i++)
        shared += id_set_has(set, annotation->tags[i]);
    return shared;
}

static uint32_t count_layers(const struct selection *selection, uint32_t annotation)
{
    const struct annotation *entry = catalog_annotation(selection->memory->catalog, annotation);
    if (count_shared(entry, selection->all) < selection->all.count ||
        (selection->any.count && !count_shared(entry, selection->any)) ||
        count_shared(entry, selection->none) ||
        (isnan(entry->rating) ? !selection->admits_unrated : entry->rating < selection->min_rating))
        return 0;
    struct ids first = selection->has_models ? selection->model_tags : selection->prefer;
    return first.count && count_shared(entry, first) == first.count ? LAYER_COUNT : 1;
}

uint32_t selection_judge(const struct selection *selection, uint32_t annotation)
{
    struct verdicts *verdicts = selection->verdicts;
    if (!verdicts->of)
        verdicts->of =
            POOL_ZEROS(verdicts->pool, uint8_t, selection->memory->sizes.of[TABLE_ANNOTATIONS]);
    uint32_t depth = count_layers(selection, annotation);
    verdicts->of[annotation] = (uint8_t)(1 + depth);
    return depth;
}

struct comparison {
    const struct selection *now;
    struct selection then;
    uint64_t last_sequence;
    change_fn *change;
    void *data;
};

static void compare(const struct comparison *comparison, struct episode episode)
{
    uint32_t old_depth = selection_depth(&comparison->then, episode);
    uint32_t depth = selection_depth(comparison->now, episode);
    if (old_depth != depth && episode_get(episode, COLUMN_SEQUENCE) <= comparison->last_sequence)
        comparison->change(episode, old_depth, depth, comparison->data);
}

static void compare_revised(void *sequence, G_GNUC_UNUSED void *annotation, void *data)
{
    const struct comparison *comparison = data;
    struct episode episode;
    if (memory_seek(comparison->now->memory, GPOINTER_TO_SIZE(sequence), &episode) &&
        episode_get(episode, COLUMN_SEQUENCE) == GPOINTER_TO_SIZE(sequence))
        compare(comparison, episode);
}

static bool may_have_aged(const struct selection *selection, int64_t newest_then,
                          const struct segment *segment)
{
    return selection->max_age_us && newest_then != selection->newest_us &&
           segment_earliest_start(segment) < selection->newest_us - selection->max_age_us &&
           segment_newest(segment).start_us >= newest_then - selection->max_age_us;
}

uint64_t selection_measure_change(const struct selection *selection, struct version then)
{
    const struct memory *memory = selection->memory;
    uint64_t count = then.imprints ? memory->sizes.of[TABLE_REVISIONS] -
                                         memory_first_revision_after(memory, then.number)
                                   : 0;
    for (uint32_t i = 0; i < memory->segments->len && selection->max_age_us && then.imprints; i++) {
        const struct segment *segment = memory->segments->pdata[i];
        if (!may_have_aged(selection, then.newest_us, segment))
            continue;
        /* As if its episodes were spread evenly in time. */
        double share =
            (double)(selection->newest_us - then.newest_us) /
            (double)(segment_newest(segment).start_us - segment_earliest_start(segment) + 1);
        count += (uint64_t)(segment->episode_count * MIN(share + 0.01, 1));
    }
    return count;
}

/* Those that have grown too old, but for the revised. */
static void compare_aged(const struct comparison *comparison, const struct segment *segment)
{
    int64_t from = comparison->then.newest_us - comparison->now->max_age_us;
    int64_t until = comparison->now->newest_us - comparison->now->max_age_us;
    GHashTable *revised = comparison->then.past_annotations;
    if (!may_have_aged(comparison->now, comparison->then.newest_us, segment))
        return;
    for (struct episode episode = {segment, 0}; episode.index < segment->episode_count;
         episode.index++) {
        int64_t start = (int64_t)episode_get(episode, COLUMN_START);
        if (start >= from && start < until &&
            !(revised && g_hash_table_contains(
                             revised, GSIZE_TO_POINTER(episode_get(episode, COLUMN_SEQUENCE)))))
            compare(comparison, episode);
    }
}

void selection_for_each_change(const struct selection *selection, struct version then,
                               change_fn *change, void *data)
{
    if (then.imprints == 0)
        return;
    const struct memory *memory = selection->memory;
    g_autoptr(GHashTable) revised = memory_annotations_at(memory, then.number);
    struct comparison comparison = {selection, *selection, then.imprints, change, data};
    comparison.then.past_annotations = revised;
    comparison.then.layers = NULL;
    comparison.then.newest_us = then.newest_us;
    if (revised)
        g_hash_table_foreach(revised, compare_revised, &comparison);
    for (uint32_t i = 0; i < memory->segments->len && selection->max_age_us; i++)
        compare_aged(&comparison, memory->segments->pdata[i]);
}
