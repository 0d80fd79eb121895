/* Gives small numbers to everything that episodes are made of. An entry keeps its ID while anything
 * uses it. After that the ID may become vacant, and go to another.
 *
 * Only the writer adds. Any thread may look up a name, or read an entry below the sizes of a
 * published memory. ID 0 of every table means "none". */
#pragma once

#include "daemon/base/ids.h"
#include "daemon/base/pool.h"
#include "daemon/names/node_key.h"

enum table {
    /* By their keys. */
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

static inline bool move_is_vacant(struct move move)
{
    return move.action == 0 && move.to == NOWHERE;
}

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
    /* Bounds of the IDs. */
    uint32_t of[TABLE_COUNT];
    /* How many vacant IDs have been given out again. */
    uint32_t reuses;
};

struct reuse {
    enum table table;
    uint32_t id;
};

/* Per table, a flag for each ID. */
struct catalog_marks {
    bool *of[TABLE_COUNT];
};

struct catalog *catalog_new(void);
struct catalog *catalog_ref(struct catalog *catalog);
void catalog_unref(struct catalog *catalog);

/* For any thread. */
uint32_t catalog_find(struct catalog *catalog, enum table table, const void *key);
void *catalog_entry(const struct catalog *catalog, enum table table, uint32_t id);
char *catalog_name(const struct catalog *catalog, enum table table, uint32_t id);
const struct annotation *catalog_annotation(const struct catalog *catalog, uint32_t id);
/* In the order of their bytes. */
char **catalog_tag_names(const struct catalog *catalog, uint32_t annotation, struct pool *pool,
                         size_t *count);
/* How many episodes have it in the newest memory. */
uint32_t catalog_tag_uses(struct catalog *catalog, uint32_t tag);

/* For the writer. Each returns the entry's ID, adding it if need be. */
uint32_t catalog_add_name(struct catalog *catalog, enum table table, const char *text);
/* A node by its key, and its name as a label, for the actions that were named after the place. */
uint32_t catalog_add_place(struct catalog *catalog, const char *key);
uint32_t catalog_add_annotation(struct catalog *catalog, struct ids tag_set, double rating);
/* For revisions and codes. Takes `entry` over. `key` is a number, or NULL. */
uint32_t catalog_append(struct catalog *catalog, enum table table, void *key, void *entry);
/* Label 0 stands for the name of `to`, unless the move starts an episode. */
uint32_t catalog_add_move(struct catalog *catalog, uint32_t from, uint32_t label, uint32_t to);

const struct action *catalog_actions(const struct catalog *catalog);
const struct move *catalog_moves(const struct catalog *catalog);
void catalog_count_tags(struct catalog *catalog, uint32_t annotation, int episodes);
struct catalog_sizes catalog_sizes(const struct catalog *catalog);

/* Without the vacant. */
uint32_t catalog_count(const struct catalog *catalog, enum table table);
bool catalog_is_vacant(const struct catalog *catalog, enum table table, uint32_t id);
struct reuse catalog_reuse(const struct catalog *catalog, uint32_t index);

/* For loading. The first makes this the table's next ID, and returns false if it cannot be. The
 * second ends the loading, and lets the IDs that were passed over be given out. */
bool catalog_skip_to(struct catalog *catalog, enum table table, uint32_t id);
void catalog_offer_vacancies(struct catalog *catalog);

/* A new catalog with the marked entries under their old IDs, but without revisions and codes. */
struct catalog *catalog_select(const struct catalog *catalog, const struct catalog_marks *marks);

/* Call after each episode: the tables have room for one beyond their limits, and no more. */
bool catalog_check_limits(const struct catalog *catalog, GError **error);

/* Takes back everything added since `sizes`. */
void catalog_truncate(struct catalog *catalog, struct catalog_sizes sizes);
/* Does so, and fails, if a table is beyond its limit. */
bool catalog_keep_within_limits(struct catalog *catalog, struct catalog_sizes sizes,
                                GError **error);
