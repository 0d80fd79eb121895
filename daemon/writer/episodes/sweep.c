#include "daemon/writer/episodes/sweep.h"

#include "daemon/memory/codes.h"

enum {
    WORTHWHILE_SHARE = 16
};

struct sweep {
    const struct memory *memory;
    struct catalog *catalog;
    struct catalog_marks used;
};

static void mark_nodes(struct sweep *sweep, const uint32_t *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sweep->used.of[TABLE_NODES][nodes[i]] = true;
}

/* Actions that are named after a node follow it to its new name. */
static void mark_named(struct sweep *sweep, uint32_t node)
{
    const char *name = key_name(catalog_name(sweep->catalog, TABLE_NODES, node));
    sweep->used.of[TABLE_NODES][node] = true;
    sweep->used.of[TABLE_LABELS][catalog_find(sweep->catalog, TABLE_LABELS, name)] = true;
}

static void mark_site(struct sweep *sweep, const struct site *site)
{
    for (size_t i = 0; site->map && i < site->map->definition->n_nodes; i++)
        mark_named(sweep, site->map->nodes[i]);
    for (size_t i = 0; site->map && i < site->map->definition->n_edges; i++)
        sweep->used.of[TABLE_MOVES][site->map->edges[i].move] = true;
    g_autoptr(GPtrArray) keys = lineage_list_given_keys(site->lineage);
    for (uint32_t i = 0; i < keys->len; i++)
        mark_named(sweep, catalog_find(sweep->catalog, TABLE_NODES, keys->pdata[i]));
    if (site->space)
        mark_nodes(sweep, site->space->nodes, site->space->waypoints.count);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, site->aliases);
    for (void *node, *new_node; g_hash_table_iter_next(&iterator, &node, &new_node);) {
        mark_named(sweep, GPOINTER_TO_UINT(node));
        mark_named(sweep, GPOINTER_TO_UINT(new_node));
    }
    g_hash_table_iter_init(&iterator, site->attributes);
    for (void *entries; g_hash_table_iter_next(&iterator, NULL, &entries);)
        FOR_EACH_ELEMENT (const struct attribute, entry, (GArray *)entries)
            mark_nodes(sweep, &entry->node, 1);
}

static void mark_moves(struct sweep *sweep, const GArray *uses)
{
    bool *const *used = sweep->used.of;
    for (uint32_t id = 1; id < sweep->memory->sizes.of[TABLE_MOVES]; id++) {
        used[TABLE_MOVES][id] |= id < uses->len && g_array_index(uses, uint32_t, id) > 0;
        if (!used[TABLE_MOVES][id])
            continue;
        struct move move = catalog_moves(sweep->catalog)[id];
        struct action action = catalog_actions(sweep->catalog)[move.action];
        used[TABLE_ACTIONS][move.action] = used[TABLE_LABELS][action.label] = true;
        used[TABLE_NODES][action.node] = used[TABLE_NODES][move.to] = true;
    }
}

/* Past decisions are explained with the annotations that their episodes had then. */
static void mark_annotations(struct sweep *sweep)
{
    const struct memory *memory = sweep->memory;
    bool *const *used = sweep->used.of;
    for (uint32_t i = 0; i < memory->segments->len; i++)
        FOR_EACH_EPISODE (episode, memory->segments->pdata[i])
            used[TABLE_ANNOTATIONS][episode_get(episode, COLUMN_ANNOTATION)] = true;
    for (uint32_t id = 1; id < memory->sizes.of[TABLE_REVISIONS]; id++) {
        const struct revision *revision = catalog_entry(sweep->catalog, TABLE_REVISIONS, id);
        used[TABLE_REVISIONS][id] = memory_has(memory, revision->sequence);
        used[TABLE_ANNOTATIONS][revision->before] |= used[TABLE_REVISIONS][id];
    }
    for (uint32_t id = 1; id < memory->sizes.of[TABLE_ANNOTATIONS]; id++) {
        const struct annotation *annotation = catalog_annotation(sweep->catalog, id);
        for (uint32_t i = 0; used[TABLE_ANNOTATIONS][id] && i < annotation->tag_count; i++)
            used[TABLE_TAGS][annotation->tags[i]] = true;
    }
}

/* Another gateway that still knows a code does not send it again. */
static void mark_codes(struct sweep *sweep, bool is_shared)
{
    for (uint32_t id = 1; id < sweep->memory->sizes.of[TABLE_CODES]; id++) {
        const struct code *code = catalog_entry(sweep->catalog, TABLE_CODES, id);
        sweep->used.of[TABLE_NODES][code->node] |= is_shared;
        sweep->used.of[TABLE_CODES][id] = sweep->used.of[TABLE_NODES][code->node];
    }
}

static bool is_worthwhile(const struct sweep *sweep, bool thorough)
{
    uint64_t total = 0;
    uint64_t used = 0;
    for (int table = 0; table < TABLE_COUNT; table++) {
        total += catalog_count(sweep->catalog, table);
        for (uint32_t id = 1; id < sweep->memory->sizes.of[table]; id++)
            used += sweep->used.of[table][id];
    }
    return total - used > (thorough ? 0 : total / WORTHWHILE_SHARE);
}

static struct catalog *copy_used(const struct sweep *sweep)
{
    struct catalog *rest = catalog_select(sweep->catalog, &sweep->used);
    for (uint32_t id = 1; id < sweep->memory->sizes.of[TABLE_REVISIONS]; id++)
        if (sweep->used.of[TABLE_REVISIONS][id])
            catalog_append(rest, TABLE_REVISIONS, NULL,
                           g_memdup2(catalog_entry(sweep->catalog, TABLE_REVISIONS, id),
                                     sizeof(struct revision)));
    for (uint32_t id = 1; id < sweep->memory->sizes.of[TABLE_CODES]; id++) {
        const struct code *code = catalog_entry(sweep->catalog, TABLE_CODES, id);
        if (sweep->used.of[TABLE_CODES][id])
            code_register(rest, code->node, (struct ids){code->bits, code->count});
    }
    return rest;
}

struct catalog *sweep_catalog(const struct writer *writer, bool thorough)
{
    struct sweep sweep = {writer->memory, .catalog = writer->working.catalog};
    for (int table = 0; table < TABLE_COUNT; table++)
        sweep.used.of[table] = g_new0(bool, sweep.memory->sizes.of[table]);
    mark_site(&sweep, &writer->working.site);
    mark_moves(&sweep, writer->working.move_uses);
    mark_annotations(&sweep);
    mark_codes(&sweep, writer->ledger);
    struct catalog *rest = is_worthwhile(&sweep, thorough) ? copy_used(&sweep) : NULL;
    for (int table = 0; table < TABLE_COUNT; table++)
        g_free(sweep.used.of[table]);
    return rest;
}
