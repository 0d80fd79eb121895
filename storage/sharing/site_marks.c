#include "storage/sharing/site_marks.h"

#include "daemon/memory/codes.h"
#include "storage/episodes.h"
#include "storage/layout.h"
#include "storage/node_attributes.h"
#include "storage/sharing/claims.h"
#include "storage/sharing/episode_marks.h"
#include "storage/trajectories.h"

void site_marks_add_map(struct database *database)
{
    Enad__V1__SiteMap none = ENAD__V1__SITE_MAP__INIT;
    const struct site_map *map = database->head.site.map;
    marks_add(database, MARK_OF(MAP, .map = map ? map->definition : &none));
}

void site_marks_add_arena(struct database *database)
{
    if (!database->ledger)
        return;
    marks_add(database, MARK_OF(ARENA, .arena = database->head.site.space->definition));
    g_autoptr(GArray) marked = sequences_new();
    claims_take_waiting(database, marked);
    episode_marks_retag(database, marked);
}

static void mark_alias(struct database *database, char *node, char *new_name)
{
    Enad__V1__RenameNodeRequest rename = ENAD__V1__RENAME_NODE_REQUEST__INIT;
    rename.node = node;
    rename.new_name = new_name;
    marks_add(database, MARK_OF(RENAME, .rename = &rename));
}

/* This also withdraws marks that had been passed over, so that they cannot come to life later. */
void site_marks_add_aliases(struct database *database)
{
    if (!database->ledger)
        return;
    struct pool scratch = {0};
    g_autoptr(GHashTable) marked = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(Rows) rows = marks_of_kind(&database->sql, MARK_KIND(RENAME));
    for (const Mark *mark; (mark = marks_next(&database->sql, rows, &scratch));)
        if (*mark->rename->new_name)
            g_hash_table_insert(marked, mark->rename->node, mark->rename->new_name);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, database->head.site.aliases);
    for (void *from, *to; g_hash_table_iter_next(&iterator, &from, &to);) {
        char *node = catalog_name(database->head.catalog, TABLE_NODES, GPOINTER_TO_UINT(from));
        char *new_name = catalog_name(database->head.catalog, TABLE_NODES, GPOINTER_TO_UINT(to));
        if (g_strcmp0(g_hash_table_lookup(marked, node), new_name) != 0)
            mark_alias(database, node, new_name);
        g_hash_table_remove(marked, node);
    }
    g_hash_table_iter_init(&iterator, marked);
    for (void *node; g_hash_table_iter_next(&iterator, &node, NULL);)
        mark_alias(database, node, "");
    pool_clear(&scratch);
}

void site_marks_add_codes(struct database *database, uint32_t first_code)
{
    const struct catalog *catalog = database->head.catalog;
    for (uint32_t id = first_code; id < catalog_sizes(catalog).of[TABLE_CODES]; id++) {
        struct code *known = catalog_entry(catalog, TABLE_CODES, id);
        Enad__V1__Code code = ENAD__V1__CODE__INIT;
        code.bits = known->bits;
        code.n_bits = known->count;
        marks_add(database, MARK_OF(CODE, .code = &code));
    }
}

static void follow_renames(struct database *database)
{
    struct pool scratch = {0};
    g_autoptr(GPtrArray) renames = g_ptr_array_new();
    g_autoptr(Rows) rows = marks_of_kind(&database->sql, MARK_KIND(RENAME));
    for (const Mark *mark; (mark = marks_next(&database->sql, rows, &scratch));)
        if (*mark->rename->new_name)
            g_ptr_array_add(renames, mark->rename);
    g_autoptr(GError) error = NULL;
    if (!layout_replace_aliases(database, renames, &error))
        ledger_refuse(database->ledger, error->message);
    pool_clear(&scratch);
}

/* What memory keeps of a trajectory depends on the arena, so each is worked out again. */
static bool follow_arena(struct database *database, const Enad__V1__Arena *pool, GArray *marked,
                         GError **error)
{
    const struct space *space = database->head.site.space;
    if (space && same_message(&space->definition->base, &pool->base))
        return true;
    claims_set_trajectories_aside(database);
    bool defined = trajectories_define_arena(database, pool, error);
    claims_take_waiting(database, marked);
    return defined;
}

static bool follow_code(struct database *database, const Enad__V1__Code *code, GError **error)
{
    struct catalog *catalog = database->head.catalog;
    struct catalog_sizes before = catalog_sizes(catalog);
    struct pool scratch = {0};
    code_register(catalog, catalog_add_name(catalog, TABLE_NODES, code_name(code, &scratch)),
                  (struct ids){code->bits, (uint32_t)code->n_bits});
    pool_clear(&scratch);
    database->head.version.number++;
    if (catalog_check_limits(catalog, error))
        return true;
    catalog_truncate(catalog, before);
    return false;
}

void site_marks_follow(struct database *database, const GPtrArray *marks, GArray *marked)
{
    bool renamed = false;
    int64_t attributes = -1;
    for (uint32_t i = 0; i < marks->len; i++) {
        const Mark *mark = marks->pdata[i];
        g_autoptr(GError) error = NULL;
        renamed |= mark->kind_case == MARK_KIND(RENAME);
        if (mark->kind_case == MARK_KIND(MAP))
            layout_set_map(database, mark->map, &error);
        else if (mark->kind_case == MARK_KIND(ARENA))
            follow_arena(database, mark->arena, marked, &error);
        else if (mark->kind_case == MARK_KIND(CODE))
            follow_code(database, mark->code, &error);
        else if (mark->kind_case == MARK_KIND(ATTRIBUTE))
            node_attributes_put(database, mark->attribute, mark->removed, &attributes, &error);
        if (error)
            ledger_refuse(database->ledger, error->message);
    }
    if (renamed)
        follow_renames(database);
    if (attributes >= 0)
        node_attributes_note_change(database);
}
