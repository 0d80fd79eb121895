/* Gives small, permanent numbers to everything that episodes are made of.
 *
 * Only the writer adds. Any thread may look up a name, or read an entry below the sizes of a
 * published memory. ID 0 of every table means "none". */
#pragma once

#include "daemon/base/ids.h"
#include "daemon/base/pool.h"

enum table {
    TABLE_NODES,
    /* The names of actions. */
    TABLE_LABELS,
    TABLE_TAGS,
    TABLE_ANNOTATIONS,
    TABLE_REVISIONS,
    TABLE_CODES,
    TABLE_ACTIONS,
    TABLE_MOVES,
    TABLE_COUNT,
    NAME_TABLE_COUNT = TABLE_ANNOTATIONS,
    POINTER_TABLE_COUNT = TABLE_ACTIONS,
};

/* Node 0: where an episode comes from, and where a try with an unknown end point goes. */
enum {
    NOWHERE = 0
};

struct action {
    uint32_t node;
    uint32_t label;
};

/* An action with one of its outcomes. An episode is a list of moves; the first is action 0, from
 * nowhere to its first node. */
struct move {
    uint32_t action;
    uint32_t to;
};

/* What a context selects on. Episodes that agree in it share one entry. */
struct annotation {
    /* NAN if there is none. */
    double rating;
    uint32_t tag_count;
    /* Ascending. */
    uint32_t tags[];
};

/* A change to an episode's annotation. */
struct revision {
    uint64_t version;
    uint64_t sequence;
    uint32_t before;
    uint32_t after;
};

struct catalog_sizes {
    uint32_t of[TABLE_COUNT];
};

struct catalog *catalog_new(void);
void catalog_free(struct catalog *catalog);

/* For any thread. */
uint32_t catalog_find(struct catalog *catalog, enum table table, const void *key);
void *catalog_entry(const struct catalog *catalog, enum table table, uint32_t id);
char *catalog_name(const struct catalog *catalog, enum table table, uint32_t id);
const struct annotation *catalog_annotation(const struct catalog *catalog, uint32_t id);
/* In the order of their bytes. */
char **catalog_tag_names(const struct catalog *catalog, uint32_t annotation, struct pool *pool,
                         size_t *count);
/* How many episodes have it in the newest memory. */
uint32_t catalog_tag_uses(const struct catalog *catalog, uint32_t tag);

/* For the writer. Each returns the entry's ID, adding it if need be. */
uint32_t catalog_add_name(struct catalog *catalog, enum table table, const char *text);
uint32_t catalog_add_annotation(struct catalog *catalog, struct ids tag_set, double rating);
/* For revisions and codes. Takes `entry` over. `key` is a number, or NULL. */
uint32_t catalog_append(struct catalog *catalog, enum table table, void *key, void *entry);
/* Label 0 stands for the name of `to`, unless the move starts an episode. */
uint32_t catalog_add_move(struct catalog *catalog, uint32_t from, uint32_t label, uint32_t to);

const struct action *catalog_actions(const struct catalog *catalog);
const struct move *catalog_moves(const struct catalog *catalog);
void catalog_count_tags(struct catalog *catalog, uint32_t annotation, int episodes);
struct catalog_sizes catalog_sizes(const struct catalog *catalog);

/* Call after each episode: the tables have room for one beyond their limits, and no more. */
bool catalog_check_limits(const struct catalog *catalog, GError **error);

/* Takes back everything added since `sizes`. */
void catalog_truncate(struct catalog *catalog, struct catalog_sizes sizes);
/* Does so, and fails, if a table is beyond its limit. */
bool catalog_keep_within_limits(struct catalog *catalog, struct catalog_sizes sizes,
                                GError **error);
