#include "daemon/writer/episodes/new_episode.h"

#include "daemon/memory/codes.h"
#include "daemon/writer/episodes/comparison.h"
#include "daemon/writer/number_list.h"

typedef uint32_t (*name_resolver)(struct catalog *catalog, enum table table, const char *text);

static bool resolve_names(struct catalog *catalog, name_resolver resolve, enum table table,
                          char *const *names, size_t count, uint32_t *ids)
{
    for (size_t i = 0; i < count; i++)
        if (!(ids[i] = resolve(catalog, table, names[i])) && *names[i])
            return false;
    return true;
}

/* Returns whether every name has an ID. */
static bool resolve_lists(struct new_episode *new, struct catalog *catalog, name_resolver resolve,
                          struct pool *pool)
{
    const Enad__V1__Episode *episode = new->episode;
    uint32_t *tags =
        POOL_ARRAY(pool, uint32_t, episode->n_tags + episode->n_nodes + episode->n_actions);
    uint32_t *nodes = tags + episode->n_tags;
    uint32_t *labels = nodes + episode->n_nodes;
    if (!resolve_names(catalog, resolve, TABLE_TAGS, episode->tags, episode->n_tags, tags) ||
        !resolve_names(catalog, resolve, TABLE_NODES, episode->nodes, episode->n_nodes, nodes) ||
        !resolve_names(catalog, resolve, TABLE_LABELS, episode->actions, episode->n_actions,
                       labels))
        return false;
    new->tag_set = ids_make_set(tags, episode->n_tags);
    new->row.nodes = (struct ids){nodes, (uint32_t)episode->n_nodes};
    new->row.labels = (struct ids){labels, (uint32_t)episode->n_actions};
    return true;
}

static const char *keep_text(struct pool *pool, const char *text)
{
    return *text ? pool_strdup(pool, text) : NULL;
}

struct row_texts format_row(const struct episode_row *row, GString *scratch, struct pool *pool)
{
    size_t timed_steps = row->microseconds ? row_step_count(row) : 0;
    struct row_texts texts;
    texts.nodes = keep_text(pool, format_ids(scratch, row->nodes));
    texts.actions = keep_text(pool, format_ids(scratch, row->labels));
    texts.microseconds = keep_text(pool, format_numbers(scratch, row->microseconds, timed_steps));
    return texts;
}

static void prepare(struct new_episode *new, struct catalog *catalog, GString *scratch,
                    struct pool *pool)
{
    struct pool times = {0};
    new->row.microseconds = episode_microseconds(new->episode, &times);
    catalog_begin_peeking(catalog);
    new->has_names = resolve_lists(new, catalog, catalog_peek_name, pool);
    if (new->has_names)
        row_peek_moves(&new->row, catalog, pool);
    catalog_end_peeking(catalog);
    if (new->has_names)
        new->texts = format_row(&new->row, scratch, pool);
    new->row.microseconds = NULL;
    pool_clear(&times);
}

struct head_start *new_episodes_prepare(struct catalog *catalog,
                                        const Enad__V1__ImprintRequest *request, struct pool *pool)
{
    struct head_start *start = POOL_ARRAY(pool, struct head_start, 1);
    *start = (struct head_start){POOL_ZEROS(pool, struct new_episode, request->n_episodes),
                                 catalog_truncations(catalog)};
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (size_t i = 0; i < request->n_episodes; i++) {
        start->episodes[i].episode = request->episodes[i];
        if (!request->episodes[i]->n_poses)
            prepare(&start->episodes[i], catalog, scratch, pool);
    }
    return start;
}

void new_episode_register(struct new_episode *new, struct catalog *catalog, struct pool *pool)
{
    const Enad__V1__Episode *episode = new->episode;
    if (!new->has_names)
        resolve_lists(new, catalog, catalog_add_name, pool);
    if (!new->row.made_count)
        new->row.microseconds = episode_microseconds(episode, pool);
    new->row.header.of[COLUMN_ANNOTATION] =
        catalog_add_annotation(catalog, new->tag_set, episode->rated_case ? episode->rating : NAN);
    for (size_t i = 0; i < episode->n_codes; i++)
        code_register(catalog, new->row.nodes.at[i],
                      (struct ids){episode->codes[i]->bits, (uint32_t)episode->codes[i]->n_bits});
}
