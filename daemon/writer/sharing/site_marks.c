#include "daemon/writer/sharing/site_marks.h"

#include "daemon/memory/codes.h"
#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/sharing/episode_marks.h"
#include "daemon/writer/sharing/shared_imprints.h"
#include "daemon/writer/site/aliases.h"
#include "daemon/writer/site/arena.h"
#include "daemon/writer/site/node_attributes.h"
#include "daemon/writer/site/stored_map.h"
#include "daemon/writer/site/time_zone.h"

void site_marks_add_map(struct writer *writer)
{
    Enad__V1__SiteMap none = ENAD__V1__SITE_MAP__INIT;
    const struct site_map *map = writer->working.site.map;
    const struct lineage *lineage = writer->working.site.lineage;
    marks_add(writer, MARK_OF(MAP, .map = map ? map->definition : &none,
                              .lineage = lineage ? lineage->definition : NULL));
}

void site_marks_add_arena(struct writer *writer)
{
    marks_add(writer, MARK_OF(ARENA, .arena = writer->working.site.space->definition));
    g_autoptr(GArray) marked = sequences_new();
    shared_imprints_take_waiting(writer, marked);
    episode_marks_retag_all(writer, marked);
}

void site_marks_add_time_zone(struct writer *writer)
{
    marks_add(writer, MARK_OF(TIME_ZONE, .time_zone = writer->working.site.time_zone_name));
}

static void mark_alias(struct writer *writer, char *node, char *new_name)
{
    Enad__V1__RenameNodeRequest rename = ENAD__V1__RENAME_NODE_REQUEST__INIT;
    rename.node = node;
    rename.new_name = new_name;
    marks_add(writer, MARK_OF(RENAME, .rename = &rename));
}

/* This also withdraws marks that had been passed over, so that they cannot come to life later. */
void site_marks_add_aliases(struct writer *writer)
{
    struct pool scratch = {0};
    g_autoptr(GHashTable) marked = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(Rows) rows = mark_table_rows_of_kind(&writer->sql, MARK_KIND(RENAME));
    for (const Mark *mark; (mark = mark_table_next(&writer->sql, rows, pool_allocator(&scratch)));)
        if (*mark->rename->new_name)
            g_hash_table_insert(marked, mark->rename->node, mark->rename->new_name);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, writer->working.site.aliases);
    for (void *from, *to; g_hash_table_iter_next(&iterator, &from, &to);) {
        char *node = catalog_name(writer->working.catalog, TABLE_NODES, GPOINTER_TO_UINT(from));
        char *new_name = catalog_name(writer->working.catalog, TABLE_NODES, GPOINTER_TO_UINT(to));
        if (g_strcmp0(g_hash_table_lookup(marked, node), new_name) != 0)
            mark_alias(writer, node, new_name);
        g_hash_table_remove(marked, node);
    }
    g_hash_table_iter_init(&iterator, marked);
    for (void *node; g_hash_table_iter_next(&iterator, &node, NULL);)
        mark_alias(writer, node, "");
    pool_clear(&scratch);
}

void site_marks_add_code(struct writer *writer, uint32_t id)
{
    struct code *known = catalog_entry(writer->working.catalog, TABLE_CODES, id);
    Enad__V1__Code code = ENAD__V1__CODE__INIT;
    code.bits = known->bits;
    code.n_bits = known->count;
    marks_add(writer, MARK_OF(CODE, .code = &code));
}

static void follow_renames(struct writer *writer)
{
    struct pool scratch = {0};
    g_autoptr(GPtrArray) renames = g_ptr_array_new();
    g_autoptr(Rows) rows = mark_table_rows_of_kind(&writer->sql, MARK_KIND(RENAME));
    for (const Mark *mark; (mark = mark_table_next(&writer->sql, rows, pool_allocator(&scratch)));)
        if (*mark->rename->new_name)
            g_ptr_array_add(renames, mark->rename);
    g_autoptr(GError) error = NULL;
    if (!aliases_replace(writer, renames, &error))
        ledger_refuse(writer->ledger, error->message);
    pool_clear(&scratch);
}

/* What memory keeps of a trajectory depends on the arena, so each is worked out again. */
static bool follow_arena(struct writer *writer, const Enad__V1__Arena *arena, GArray *marked,
                         GError **error)
{
    const struct space *space = writer->working.site.space;
    if (space && same_message(&space->definition->base, &arena->base))
        return true;
    shared_imprints_set_trajectories_aside(writer);
    bool defined = arena_set(writer, arena, error);
    shared_imprints_take_waiting(writer, marked);
    return defined;
}

static bool follow_code(struct writer *writer, const Enad__V1__Code *code, GError **error)
{
    struct catalog *catalog = writer->working.catalog;
    struct catalog_sizes before = catalog_sizes(catalog);
    struct pool scratch = {0};
    code_register(catalog, catalog_add_name(catalog, TABLE_NODES, code_name(code, &scratch)),
                  (struct ids){code->bits, (uint32_t)code->n_bits});
    pool_clear(&scratch);
    writer->working.version.number++;
    return catalog_keep_within_limits(catalog, before, error);
}

void site_marks_follow(struct writer *writer, const GPtrArray *marks, GArray *marked)
{
    bool renamed = false;
    int64_t attributes = -1;
    for (uint32_t i = 0; i < marks->len; i++) {
        const Mark *mark = marks->pdata[i];
        g_autoptr(GError) error = NULL;
        renamed |= mark->kind_case == MARK_KIND(RENAME);
        if (mark->kind_case == MARK_KIND(MAP))
            stored_map_set(writer, mark->map, mark->lineage, &error);
        else if (mark->kind_case == MARK_KIND(ARENA))
            follow_arena(writer, mark->arena, marked, &error);
        else if (mark->kind_case == MARK_KIND(TIME_ZONE))
            time_zone_set(writer, mark->time_zone);
        else if (mark->kind_case == MARK_KIND(CODE))
            follow_code(writer, mark->code, &error);
        else if (mark->kind_case == MARK_KIND(ATTRIBUTE))
            node_attributes_put(writer, mark->attribute, mark->removed, &attributes, &error);
        if (error)
            ledger_refuse(writer->ledger, error->message);
    }
    if (renamed)
        follow_renames(writer);
    if (attributes >= 0)
        node_attributes_note_change(writer);
}
