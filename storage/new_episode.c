#include "storage/new_episode.h"

#include "daemon/memory/codes.h"
#include "storage/number_list.h"
#include "storage/sameness.h"

typedef bool (*name_resolver)(struct catalog *catalog, enum table table, char *const *names,
                              size_t count, uint32_t *ids);

static bool add_names(struct catalog *catalog, enum table table, char *const *names, size_t count,
                      uint32_t *ids)
{
    for (size_t i = 0; i < count; i++)
        ids[i] = catalog_add_name(catalog, table, names[i]);
    return true;
}

static bool fill_lists(struct new_episode *new, struct catalog *catalog, name_resolver resolve,
                       struct arena *arena)
{
    const Enad__V1__Episode *episode = new->episode;
    uint32_t *tags =
        ARENA_ARRAY(arena, uint32_t, episode->n_tags + episode->n_nodes + episode->n_actions);
    uint32_t *nodes = tags + episode->n_tags;
    uint32_t *labels = nodes + episode->n_nodes;
    if (!resolve(catalog, TABLE_TAGS, episode->tags, episode->n_tags, tags) ||
        !resolve(catalog, TABLE_NODES, episode->nodes, episode->n_nodes, nodes) ||
        !resolve(catalog, TABLE_LABELS, episode->actions, episode->n_actions, labels))
        return false;
    new->tag_set = ids_make_set(tags, episode->n_tags);
    new->row = (struct episode_row){
        .nodes = {nodes, (uint32_t)episode->n_nodes},
        .labels = {labels, (uint32_t)episode->n_actions},
        .microseconds = episode_microseconds(episode, arena),
    };
    return true;
}

static const char *keep_text(struct arena *arena, const char *text)
{
    return *text ? arena_strdup(arena, text) : NULL;
}

struct row_texts format_row(const struct episode_row *row, GString *scratch, struct arena *arena)
{
    size_t timed_steps = row->microseconds ? row_step_count(row) : 0;
    struct row_texts texts;
    texts.nodes = keep_text(arena, format_ids(scratch, row->nodes));
    texts.actions = keep_text(arena, format_ids(scratch, row->labels));
    texts.microseconds = keep_text(arena, format_numbers(scratch, row->microseconds, timed_steps));
    return texts;
}

struct head_start *new_episodes_prepare(struct catalog *catalog,
                                        const Enad__V1__ImprintRequest *request,
                                        struct arena *arena)
{
    struct head_start *start = ARENA_ARRAY(arena, struct head_start, 1);
    *start = (struct head_start){ARENA_ZEROS(arena, struct new_episode, request->n_episodes),
                                 catalog_truncations(catalog)};
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (size_t i = 0; i < request->n_episodes; i++) {
        struct new_episode *new = &start->episodes[i];
        new->episode = request->episodes[i];
        new->is_ready =
            !new->episode->n_poses &&fill_lists(new, catalog, catalog_find_names, arena);
        if (new->is_ready)
            new->texts = format_row(&new->row, scratch, arena);
    }
    return start;
}

void new_episode_register(struct new_episode *new, struct catalog *catalog, struct arena *arena)
{
    const Enad__V1__Episode *episode = new->episode;
    if (!new->is_ready)
        fill_lists(new, catalog, add_names, arena);
    new->row.header.of[COLUMN_ANNOTATION] =
        catalog_add_annotation(catalog, new->tag_set, episode->rated_case ? episode->rating : NAN);
    for (size_t i = 0; i < episode->n_codes; i++)
        code_register(catalog, new->row.nodes.at[i],
                      (struct ids){episode->codes[i]->bits, (uint32_t)episode->codes[i]->n_bits});
}
