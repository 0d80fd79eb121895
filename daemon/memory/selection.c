#include "daemon/memory/selection.h"

static const Enad__V1__Context NO_CONTEXT = ENAD__V1__CONTEXT__INIT;
static const Enad__V1__EpisodeSet NO_MODELS = ENAD__V1__EPISODE_SET__INIT;

static struct ids find_tags(const struct memory *memory, char **names, size_t count,
                            struct arena *arena)
{
    uint32_t *tags = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t tag = catalog_find(memory->catalog, TABLE_TAGS, names[i]);
        tags[i] = tag < memory->sizes.of[TABLE_TAGS] ? tag : 0;
    }
    return ids_make_set(tags, count);
}

void selection_init(struct selection *selection, const struct memory *memory,
                    const Enad__V1__Context *context, const Enad__V1__EpisodeSet *models,
                    struct arena *arena)
{
    context = context ? context : &NO_CONTEXT;
    *selection = (struct selection){
        .memory = memory,
        .all = find_tags(memory, context->all, context->n_all, arena),
        .any = find_tags(memory, context->any, context->n_any, arena),
        .none = find_tags(memory, context->none, context->n_none, arena),
        .prefer = find_tags(memory, context->prefer, context->n_prefer, arena),
        .min_rating = context->rated_case ? context->min_rating : NAN,
        .admits_unrated = !context->rated_case || context->admit_unrated,
        .verdicts = ARENA_ZEROS(arena, uint8_t, memory->sizes.of[TABLE_ANNOTATIONS]),
    };
    if (!models)
        return;
    uint64_t *ids = ARENA_ARRAY(arena, uint64_t, models->n_ids);
    for (size_t i = 0; i < models->n_ids; i++)
        ids[i] = models->ids[i];
    qsort(ids, models->n_ids, sizeof(*ids), compare_u64);
    selection->has_models = true;
    selection->model_tags = find_tags(memory, models->tags, models->n_tags, arena);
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
    g_byte_array_append(key, (const uint8_t *)&selection->admits_unrated, sizeof(bool));
}

void selection_append_models_key(const struct selection *selection, GByteArray *key)
{
    key_append_ids(key, selection->model_tags);
    key_append_ids(key, (struct ids){(const uint32_t *)selection->model_ids,
                                     2 * (uint32_t)selection->model_id_count});
}

char **selection_unknown_tags(const struct memory *memory, const Enad__V1__Context *context,
                              const Enad__V1__EpisodeSet *models, struct arena *arena,
                              size_t *count)
{
    context = context ? context : &NO_CONTEXT;
    models = models ? models : &NO_MODELS;
    char **lists[] = {context->all, context->any, context->none, context->prefer, models->tags};
    size_t lengths[] = {context->n_all, context->n_any, context->n_none, context->n_prefer,
                        models->n_tags};
    char **unknown = ARENA_ZEROS(
        arena, char *, lengths[0] + lengths[1] + lengths[2] + lengths[3] + lengths[4] + 1);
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

uint32_t selection_judge(const struct selection *selection, uint32_t annotation)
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

void selection_for_each_change(const struct selection *selection, struct version then,
                               void (*change)(struct episode episode, uint32_t old_depth,
                                              uint32_t depth, void *data),
                               void *data)
{
    g_autoptr(GHashTable) revised =
        then.imprints ? memory_annotations_at(selection->memory, then.number) : NULL;
    if (!revised)
        return;
    struct selection past = *selection;
    past.past_annotations = revised;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, revised);
    for (void *sequence; g_hash_table_iter_next(&iterator, &sequence, NULL);) {
        struct episode episode;
        if (GPOINTER_TO_SIZE(sequence) > then.imprints ||
            !memory_seek(selection->memory, GPOINTER_TO_SIZE(sequence), &episode) ||
            episode_get(episode, COLUMN_SEQUENCE) != GPOINTER_TO_SIZE(sequence))
            continue;
        uint32_t old_depth = selection_depth(&past, episode);
        uint32_t depth = selection_depth(selection, episode);
        if (old_depth != depth)
            change(episode, old_depth, depth, data);
    }
}
