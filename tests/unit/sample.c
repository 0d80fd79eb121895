#include "tests/unit/sample.h"

#include <glib/gstdio.h>

static char **sample_words(struct pool *pool, const char *text, size_t *count)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    char **copies = POOL_ARRAY(pool, char *, g_strv_length(words));
    for (*count = 0; words[*count]; (*count)++)
        copies[*count] = pool_strdup(pool, words[*count]);
    return copies;
}

void sample_draft(struct working_copy *working, struct draft *draft, struct ids nodes,
                  int64_t start_us)
{
    struct episode_row row = {.nodes = nodes};
    row.header.of[COLUMN_SEQUENCE] = (int64_t)++working->version.imprints;
    row.header.of[COLUMN_ID] = row.header.of[COLUMN_SEQUENCE];
    row.header.of[COLUMN_START] = start_us;
    working_copy_draft_episode(working, draft, &row);
    working->version.number++;
}

struct memory *sample_imprint(struct working_copy *working, const char *nodes)
{
    g_auto(GStrv) names = g_strsplit(nodes, " ", -1);
    g_autoptr(GArray) ids = id_array_new();
    for (char **name = names; *name; name++)
        id_array_add(ids, catalog_add_name(working->catalog, TABLE_NODES, *name));
    struct draft *draft = draft_new();
    sample_draft(working, draft, ids_of(ids), 0);
    working_copy_add_draft(working, draft);
    return working_copy_publish(working);
}

Enad__V1__ImprintRequest *sample_imprint_request(struct pool *pool, const char *key,
                                                 const char *nodes)
{
    Enad__V1__ImprintRequest *request = NEW_MESSAGE(pool, ImprintRequest, imprint_request);
    Enad__V1__Episode *episode = NEW_MESSAGE(pool, Episode, episode);
    episode->key = pool_strdup(pool, key);
    episode->nodes = sample_words(pool, nodes, &episode->n_nodes);
    request->episodes = POOL_ARRAY(pool, Enad__V1__Episode *, 1);
    request->episodes[request->n_episodes++] = episode;
    return request;
}

Enad__V1__PlanStepRequest *sample_plan_request(struct pool *pool, const char *node,
                                               const char *goals)
{
    Enad__V1__PlanStepRequest *request = NEW_MESSAGE(pool, PlanStepRequest, plan_step_request);
    request->node = pool_strdup(pool, node);
    request->goals = sample_words(pool, goals, &request->n_goals);
    return request;
}

char *sample_database_path(void)
{
    g_autofree char *directory = g_dir_make_tmp("enad-test-XXXXXX", NULL);
    return g_build_filename(directory, "site.db", NULL);
}

void sample_remove_database(char *path)
{
    g_autofree char *directory = g_path_get_dirname(path);
    g_remove(path);
    g_rmdir(directory);
    g_free(path);
}
