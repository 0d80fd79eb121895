/* What became of the nodes and edges of earlier maps. Immutable. NULL is a lineage of nothing. */
#pragma once

#include "daemon/names/catalog.h"

typedef Enad__V1__FormerEdge FormerEdge;

struct lineage {
    struct pool storage;
    Enad__V1__Lineage *definition;
    /* From a name to its key, and from a former key to the present one. */
    GHashTable *keys;
    GHashTable *former_nodes;
    /* Sets: of keys, and of FormerEdges by their start and name. */
    GHashTable *absent_nodes;
    GHashTable *former_edges;
};

/* Copies the definition, which may be NULL. */
struct lineage *lineage_new(const Enad__V1__Lineage *definition);
struct lineage *lineage_ref(struct lineage *lineage);
void lineage_unref(struct lineage *lineage);

bool lineage_check(const Enad__V1__Lineage *definition, GError **error);

/* These return NULL if it says nothing about that. */
char *lineage_key(const struct lineage *lineage, const char *name);
char *lineage_successor(const struct lineage *lineage, const char *key);
const FormerEdge *lineage_edge(const struct lineage *lineage, const char *key, const char *name);

bool lineage_is_absent(const struct lineage *lineage, const char *key);

/* The keys that it gives to names and to former keys. The catalog must keep them even off the map,
 * or each gateway would call such a place by whichever former key it happened to meet first. */
GPtrArray *lineage_list_given_keys(const struct lineage *lineage);

/* An empty set of FormerEdges by their start and name. */
GHashTable *former_edge_set_new(void);
