#include "daemon/memory/selection.h"

static const Enad__V1__Context NO_CONTEXT = ENAD__V1__CONTEXT__INIT;
static const Enad__V1__EpisodeSet NO_GOAL_EPISODES = ENAD__V1__EPISODE_SET__INIT;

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
                    const Enad__V1__Context *context, const Enad__V1__EpisodeSet *goal_episodes,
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
        .since_us = context->since_us ? context->since_us : INT64_MIN,
        .before_us = context->before_us ? context->before_us : INT64_MAX,
        .max_age_us = (int64_t)ceil(context->max_age_seconds * G_USEC_PER_SEC),
        .newest_us = memory->version.newest_us,
        .verdicts = POOL_ARRAY(pool, struct verdicts, 1),
    };
    *selection->verdicts = (struct verdicts){pool, NULL};
    if (!goal_episodes)
        return;
    uint64_t *ids = POOL_ARRAY(pool, uint64_t, goal_episodes->n_ids);
    for (size_t i = 0; i < goal_episodes->n_ids; i++)
        ids[i] = goal_episodes->ids[i];
    qsort(ids, goal_episodes->n_ids, sizeof(*ids), compare_u64);
    selection->has_goal_episodes = true;
    selection->goal_tags = find_tags(memory, goal_episodes->tags, goal_episodes->n_tags, pool);
    selection->goal_ids = ids;
    selection->goal_id_count = goal_episodes->n_ids;
}

const uint64_t *selection_find_goal_episode(const struct selection *selection, uint64_t id)
{
    return bsearch(&id, selection->goal_ids, selection->goal_id_count, sizeof(id), compare_u64);
}

/* What follows the lists of tags in a key. */
struct limits {
    double min_rating;
    int64_t admits_unrated;
    int64_t since_us;
    int64_t before_us;
    int64_t max_age_us;
};

void selection_append_context_key(const struct selection *selection, GByteArray *key)
{
    key_append_ids(key, selection->all);
    key_append_ids(key, selection->any);
    key_append_ids(key, selection->none);
    key_append_ids(key, selection->prefer);
    struct limits limits = {selection->min_rating, selection->admits_unrated, selection->since_us,
                            selection->before_us, selection->max_age_us};
    g_byte_array_append(key, (const uint8_t *)&limits, sizeof(limits));
}

/* The number of binary digits in a limit's distance from the newest episode. */
static int64_t size_of_limit(const struct selection *selection, int64_t limit_us)
{
    return ilogb(1 + fabs((double)selection->newest_us - (double)limit_us) / G_TIME_SPAN_MINUTE);
}

void selection_append_family_key(const struct selection *selection, GByteArray *key)
{
    if (!selection_limits_time(selection))
        return;
    struct selection family = *selection;
    struct window window = selection_window(selection);
    family.since_us = size_of_limit(selection, window.from_us);
    family.before_us = size_of_limit(selection, window.until_us);
    family.max_age_us = -1;
    selection_append_context_key(&family, key);
}

static struct ids take_ids(const uint32_t **key)
{
    struct ids ids = {*key + 1, **key};
    *key += 1 + ids.count;
    return ids;
}

struct selection selection_of_key(const struct memory *memory, const uint8_t *key,
                                  struct pool *pool)
{
    struct selection selection;
    selection_init(&selection, memory, NULL, NULL, pool);
    const uint32_t *rest = (const uint32_t *)key;
    selection.all = take_ids(&rest);
    selection.any = take_ids(&rest);
    selection.none = take_ids(&rest);
    selection.prefer = take_ids(&rest);
    struct limits limits;
    memcpy(&limits, rest, sizeof(limits));
    selection.min_rating = limits.min_rating;
    selection.admits_unrated = limits.admits_unrated;
    selection.since_us = limits.since_us;
    selection.before_us = limits.before_us;
    selection.max_age_us = limits.max_age_us;
    return selection;
}

void selection_append_goal_key(const struct selection *selection, GByteArray *key)
{
    key_append_ids(key, selection->goal_tags);
    key_append_ids(key, (struct ids){(const uint32_t *)selection->goal_ids,
                                     2 * (uint32_t)selection->goal_id_count});
}

char **selection_unknown_tags(const struct memory *memory, const Enad__V1__Context *context,
                              const Enad__V1__EpisodeSet *goal_episodes, struct pool *pool,
                              size_t *count)
{
    context = context ? context : &NO_CONTEXT;
    goal_episodes = goal_episodes ? goal_episodes : &NO_GOAL_EPISODES;
    char **lists[] = {context->all, context->any, context->none, context->prefer,
                      goal_episodes->tags};
    size_t lengths[] = {context->n_all, context->n_any, context->n_none, context->n_prefer,
                        goal_episodes->n_tags};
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
    struct ids first = selection->has_goal_episodes ? selection->goal_tags : selection->prefer;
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

/* Whether some of the segment's episodes may have started between two limits. */
static bool spans(const struct segment *segment, int64_t a_us, int64_t b_us)
{
    return a_us != b_us && segment_earliest_start(segment) < MAX(a_us, b_us) &&
           segment_newest(segment).start_us >= MIN(a_us, b_us);
}

/* Those that have entered or left the window, but for the revised. */
static void compare_windows(const struct comparison *comparison, const struct segment *segment)
{
    struct window then = selection_window(&comparison->then);
    struct window now = selection_window(comparison->now);
    GHashTable *revised = comparison->then.past_annotations;
    if (!spans(segment, then.from_us, now.from_us) && !spans(segment, then.until_us, now.until_us))
        return;
    FOR_EACH_EPISODE (episode, segment) {
        int64_t start = (int64_t)episode_get(episode, COLUMN_START);
        if (window_holds(then, start) != window_holds(now, start) &&
            !(revised && g_hash_table_contains(
                             revised, GSIZE_TO_POINTER(episode_get(episode, COLUMN_SEQUENCE)))))
            compare(comparison, episode);
    }
}

static void compare_forgotten(const struct comparison *comparison, const struct segment *copies)
{
    FOR_EACH_EPISODE (episode, copies) {
        uint32_t old_depth = selection_depth(&comparison->then, episode);
        if (old_depth && episode_get(episode, COLUMN_SEQUENCE) <= comparison->last_sequence)
            comparison->change(episode, old_depth, 0, comparison->data);
    }
}

void selection_for_each_change(const struct selection *selection, struct version then,
                               struct window window, change_fn *change, void *data)
{
    if (then.imprints == 0)
        return;
    const struct memory *memory = selection->memory;
    g_autoptr(GHashTable) revised = memory_annotations_at(memory, then.number);
    struct comparison comparison = {selection, *selection, then.imprints, change, data};
    comparison.then.past_annotations = revised;
    comparison.then.layers = NULL;
    comparison.then.since_us = window.from_us;
    comparison.then.before_us = window.until_us;
    comparison.then.max_age_us = 0;
    FOR_EACH_ELEMENT (const struct forgetting, forgetting, memory->forgettings)
        if (forgetting->version > then.number)
            compare_forgotten(&comparison, forgetting->episodes);
    if (revised)
        g_hash_table_foreach(revised, compare_revised, &comparison);
    for (uint32_t i = 0; i < memory->segments->len; i++)
        compare_windows(&comparison, memory->segments->pdata[i]);
}
