#include "daemon/site/lineage.h"

#include "daemon/base/hash.h"
#include "proto/contract.h"

static guint hash_edge(const void *data)
{
    const FormerEdge *edge = data;
    return 31 * hash_text(edge->from_node) + hash_text(edge->name);
}

static gboolean is_same_edge(const void *left, const void *right)
{
    const FormerEdge *a = left;
    const FormerEdge *b = right;
    return g_str_equal(a->from_node, b->from_node) && g_str_equal(a->name, b->name);
}

GHashTable *former_edge_set_new(void)
{
    return g_hash_table_new(hash_edge, is_same_edge);
}

struct lineage *lineage_new(const Enad__V1__Lineage *definition)
{
    if (!definition || enad__v1__lineage__get_packed_size(definition) == 0)
        return NULL;
    struct lineage *lineage = g_atomic_rc_box_new0(struct lineage);
    Enad__V1__Lineage *copy = lineage->definition = pool_copy(&lineage->storage, &definition->base);
    lineage->keys = g_hash_table_new(hash_text, g_str_equal);
    lineage->former_nodes = g_hash_table_new(hash_text, g_str_equal);
    lineage->absent_nodes = g_hash_table_new(hash_text, g_str_equal);
    lineage->former_edges = former_edge_set_new();
    for (size_t i = 0; i < copy->n_keys; i++)
        g_hash_table_insert(lineage->keys, key_name(copy->keys[i]), copy->keys[i]);
    for (size_t i = 0; i < copy->n_former_nodes; i++)
        g_hash_table_insert(lineage->former_nodes, copy->former_nodes[i]->node,
                            copy->former_nodes[i]->new_name);
    for (size_t i = 0; i < copy->n_absent_nodes; i++)
        g_hash_table_add(lineage->absent_nodes, copy->absent_nodes[i]->name);
    for (size_t i = 0; i < copy->n_former_edges; i++)
        g_hash_table_add(lineage->former_edges, copy->former_edges[i]);
    return lineage;
}

struct lineage *lineage_ref(struct lineage *lineage)
{
    return lineage ? g_atomic_rc_box_acquire(lineage) : NULL;
}

static void clear_lineage(void *data)
{
    struct lineage *lineage = data;
    g_hash_table_unref(lineage->keys);
    g_hash_table_unref(lineage->former_nodes);
    g_hash_table_unref(lineage->absent_nodes);
    g_hash_table_unref(lineage->former_edges);
    pool_clear(&lineage->storage);
}

void lineage_unref(struct lineage *lineage)
{
    if (lineage)
        g_atomic_rc_box_release_full(lineage, clear_lineage);
}

bool lineage_check(const Enad__V1__Lineage *definition, GError **error)
{
    bool valid = check_names("keys", definition->keys, definition->n_keys, SIZE_MAX, error);
    for (size_t i = 0; valid && i < definition->n_absent_nodes; i++) {
        const Enad__V1__MapNode *node = definition->absent_nodes[i];
        valid = check_name("an absent node", node->name, error) &&
                (!node->position ||
                 check_position("position", node->position->x, node->position->y, error));
    }
    for (size_t i = 0; valid && i < definition->n_former_nodes; i++)
        valid = check_name("a former key", definition->former_nodes[i]->node, error) &&
                check_name("a present key", definition->former_nodes[i]->new_name, error);
    return valid;
}

char *lineage_key(const struct lineage *lineage, const char *name)
{
    return lineage ? g_hash_table_lookup(lineage->keys, name) : NULL;
}

char *lineage_successor(const struct lineage *lineage, const char *key)
{
    return lineage ? g_hash_table_lookup(lineage->former_nodes, key) : NULL;
}

const FormerEdge *lineage_edge(const struct lineage *lineage, const char *key, const char *name)
{
    FormerEdge wanted = {.from_node = (char *)key, .name = (char *)name};
    return lineage ? g_hash_table_lookup(lineage->former_edges, &wanted) : NULL;
}

bool lineage_is_absent(const struct lineage *lineage, const char *key)
{
    return lineage && g_hash_table_contains(lineage->absent_nodes, key);
}

GPtrArray *lineage_list_given_keys(const struct lineage *lineage)
{
    GPtrArray *keys = g_ptr_array_new();
    for (size_t i = 0; lineage && i < lineage->definition->n_keys; i++)
        g_ptr_array_add(keys, lineage->definition->keys[i]);
    for (size_t i = 0; lineage && i < lineage->definition->n_former_nodes; i++)
        g_ptr_array_add(keys, lineage->definition->former_nodes[i]->new_name);
    return keys;
}
