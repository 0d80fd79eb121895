#include "daemon/memory/memory.h"

#include "daemon/site/places.h"

struct memory *memory_ref(struct memory *memory)
{
    return g_atomic_rc_box_acquire(memory);
}

static void clear_memory(void *data)
{
    struct memory *memory = data;
    closures_unref(memory->closures);
    if (memory->base) {
        memory_unref(memory->base);
        return;
    }
    topology_unref(memory->topology);
    site_unref(memory->site);
    fingerprints_unref(memory->fingerprints);
    g_ptr_array_unref(memory->segments);
    g_array_unref(memory->forgettings);
    catalog_unref(memory->catalog);
}

void memory_unref(struct memory *memory)
{
    g_atomic_rc_box_release_full(memory, clear_memory);
}

struct memory *memory_with_inhibitions(struct memory *base, const GPtrArray *inhibitions)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_autoptr(GHashTable) ids = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t i = 0; i < base->closures->count + inhibitions->len; i++) {
        struct inhibition *inhibition = i < base->closures->count
                                            ? base->closures->at[i].inhibition
                                            : inhibitions->pdata[i - base->closures->count];
        if (g_hash_table_add(ids, &inhibition->record->id))
            g_ptr_array_add(all, inhibition);
    }
    if (all->len == base->closures->count)
        return memory_ref(base);
    struct memory *memory = g_atomic_rc_box_dup(sizeof(*base), base);
    memory->base = memory_ref(base);
    memory->closures = closures_new(all, &base->site, base->catalog);
    return memory;
}

/* The catalog is shared with later versions, and with writes that may yet fail. */
static uint32_t find_name(const struct memory *memory, enum table table, const char *name)
{
    uint32_t id = catalog_find(memory->catalog, table, name);
    return id < memory->sizes.of[table] ? id : 0;
}

uint32_t memory_find_node(const struct memory *memory, const char *name)
{
    uint32_t node = canonical_node(memory->topology, places_find(&memory->site, memory->catalog,
                                                                 places_key(&memory->site, name)));
    return memory->topology->known_nodes[node] ? node : NOWHERE;
}

bool memory_find_place(const struct memory *memory, const char *name, GArray *nodes)
{
    uint32_t node = memory_find_node(memory, name);
    const struct ids *station = node == NOWHERE && memory->site.map
                                    ? g_hash_table_lookup(memory->site.map->stations, name)
                                    : NULL;
    struct ids found = station ? *station : (struct ids){&node, node != NOWHERE};
    FOR_EACH_ID (member, nodes ? found : (struct ids){0})
        id_array_add(nodes, canonical_node(memory->topology, member));
    return found.count > 0;
}

uint32_t memory_find_tag(const struct memory *memory, const char *name)
{
    uint32_t tag = find_name(memory, TABLE_TAGS, name);
    return catalog_tag_uses(memory->catalog, tag) ? tag : 0;
}

/* What an action answers to. Each counts only if no action answers to one before it. */
enum likeness {
    OWN_NAME,
    /* An old name of the node that it is named after. */
    OLD_NAME,
    /* Any name of an edge's end. */
    NAME_OF_END,
};

static bool answers_to(const struct memory *memory, uint32_t action, enum likeness likeness,
                       uint32_t label, uint32_t end)
{
    const struct map_edge *edge = edge_of(memory->topology, action);
    if (likeness == OWN_NAME)
        return memory->topology->actions[action].label == label;
    if (likeness == OLD_NAME)
        return g_str_equal(action_name(memory, action), node_name(memory, end));
    return edge && memory->topology->moves[edge->move].to == end;
}

uint32_t memory_find_actions(const struct memory *memory, uint32_t node, const char *name,
                             GArray *actions)
{
    const struct topology *topology = memory->topology;
    uint32_t label = find_name(memory, TABLE_LABELS, name);
    uint32_t end = topology->canonical_moves ? memory_find_node(memory, name) : NOWHERE;
    uint32_t first = 0;
    for (int likeness = OWN_NAME; likeness <= (end ? NAME_OF_END : OWN_NAME) &&
                                  (!first || (topology->edges && !edge_of(topology, first)));
         likeness++) {
        FOR_EACH_ID (action, actions_at(topology, node)) {
            if (!answers_to(memory, action, likeness, label, end))
                continue;
            /* A former edge may have had the name of one of the map's. */
            if (!first || (edge_of(topology, action) && !edge_of(topology, first)))
                first = action;
            if (actions)
                id_array_add(actions, action);
        }
    }
    return first;
}

uint32_t memory_find_action(const struct memory *memory, uint32_t node, const char *name)
{
    return memory_find_actions(memory, node, name, NULL);
}

bool memory_seek(const struct memory *memory, uint64_t sequence, struct episode *episode)
{
    for (uint32_t i = 0; i < memory->segments->len; i++) {
        const struct segment *segment = memory->segments->pdata[i];
        if (segment_last_sequence(segment) < sequence)
            continue;
        *episode = (struct episode){
            segment, packed_lower_bound(&segment->columns[COLUMN_SEQUENCE], sequence)};
        if (episode_find_kept(episode))
            return true;
    }
    return false;
}

bool memory_has(const struct memory *memory, uint64_t sequence)
{
    struct episode episode;
    return memory_seek(memory, sequence, &episode) &&
           episode_get(episode, COLUMN_SEQUENCE) == sequence;
}

bool memory_has_forgotten_since(const struct memory *memory, uint64_t version)
{
    const GArray *list = memory->forgettings;
    return list->len && g_array_index(list, struct forgetting, list->len - 1).version > version;
}

uint32_t memory_first_revision_after(const struct memory *memory, uint64_t version)
{
    uint32_t low = 1;
    for (uint32_t high = memory->sizes.of[TABLE_REVISIONS]; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const struct revision *revision = catalog_entry(memory->catalog, TABLE_REVISIONS, middle);
        if (revision->version <= version)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

GHashTable *memory_annotations_at(const struct memory *memory, uint64_t version)
{
    GHashTable *annotations = NULL;
    uint32_t first = memory_first_revision_after(memory, version);
    for (uint32_t id = memory->sizes.of[TABLE_REVISIONS] - 1; id >= first; id--) {
        const struct revision *revision = catalog_entry(memory->catalog, TABLE_REVISIONS, id);
        annotations = annotations ? annotations : g_hash_table_new(NULL, NULL);
        g_hash_table_insert(annotations, GSIZE_TO_POINTER(revision->sequence),
                            GUINT_TO_POINTER(revision->before));
    }
    return annotations;
}
