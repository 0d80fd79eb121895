#include "daemon/names/catalog.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/base/hash.h"
#include "daemon/base/stable_array.h"
#include "proto/contract.h"

enum {
    NODE_BITS = 21
};

static const struct {
    const char *what;
    uint32_t limit;
} LIMITS[TABLE_COUNT] = {
    [TABLE_NODES] = {"distinct nodes", 1000000},
    [TABLE_LABELS] = {"distinct action names", 3000000},
    [TABLE_TAGS] = {"distinct tags", 4000000},
    [TABLE_ANNOTATIONS] = {"distinct combinations of tags and rating", 16000000},
    [TABLE_REVISIONS] = {"changes to tags and ratings", 16000000},
    [TABLE_CODES] = {"distinct codes", 1000000},
    [TABLE_ACTIONS] = {"distinct actions", 8000000},
    [TABLE_MOVES] = {"distinct outcomes of actions", 8000000},
};

struct name {
    /* For a tag, how many episodes have it. */
    gint uses;
    char text[];
};

struct catalog {
    /* Keeps the writer from changing an index while another thread searches it. */
    GRWLock lock;
    /* To IDs: from names and annotations in `entries`, and otherwise from numbers. */
    GHashTable *index[TABLE_COUNT];
    struct stable_array entries[POINTER_TABLE_COUNT];
    GArray *actions;
    GArray *moves;
    GByteArray *scratch;
};

static size_t annotation_bytes(const struct annotation *annotation)
{
    return offsetof(struct annotation, tags) + annotation->tag_count * sizeof(*annotation->tags);
}

static guint hash_annotation(const void *annotation)
{
    return hash_bytes(annotation, annotation_bytes(annotation));
}

static gboolean same_annotation(const void *a, const void *b)
{
    return annotation_bytes(a) == annotation_bytes(b) && memcmp(a, b, annotation_bytes(a)) == 0;
}

static struct name *name_at(const struct catalog *catalog, enum table table, uint32_t id)
{
    return stable_array_get(&catalog->entries[table], id);
}

/* The writer needs no lock for this. */
static uint32_t look_up(const struct catalog *catalog, enum table table, const void *key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(catalog->index[table], key));
}

static uint32_t remember(struct catalog *catalog, enum table table, void *key, uint32_t id)
{
    g_rw_lock_writer_lock(&catalog->lock);
    g_hash_table_insert(catalog->index[table], key, GUINT_TO_POINTER(id));
    g_rw_lock_writer_unlock(&catalog->lock);
    return id;
}

static struct annotation *annotation_fill(struct annotation *entry, struct ids tag_set,
                                          double rating)
{
    /* Entries are compared as bytes, so NAN and 0 each need one spelling. */
    entry->rating = isnan(rating) ? NAN : rating + 0.0;
    entry->tag_count = 0;
    FOR_EACH_ID (tag, tag_set)
        entry->tags[entry->tag_count++] = tag;
    return entry;
}

struct catalog *catalog_new(void)
{
    struct catalog *catalog = g_new0(struct catalog, 1);
    g_rw_lock_init(&catalog->lock);
    for (int table = 0; table < TABLE_COUNT; table++)
        catalog->index[table] = table < NAME_TABLE_COUNT ? g_hash_table_new(hash_text, g_str_equal)
                                : table == TABLE_ANNOTATIONS
                                    ? g_hash_table_new(hash_annotation, same_annotation)
                                    : g_hash_table_new(hash_number, NULL);
    for (int table = 0; table < NAME_TABLE_COUNT; table++)
        stable_array_add(&catalog->entries[table], g_malloc0(sizeof(struct name) + 1));
    stable_array_add(&catalog->entries[TABLE_ANNOTATIONS],
                     annotation_fill(g_new(struct annotation, 1), (struct ids){0}, NAN));
    for (int table = TABLE_ANNOTATIONS + 1; table < POINTER_TABLE_COUNT; table++)
        stable_array_add(&catalog->entries[table], NULL);
    catalog->actions = g_array_set_size(g_array_new(false, true, sizeof(struct action)), 1);
    catalog->moves = g_array_set_size(g_array_new(false, true, sizeof(struct move)), 1);
    catalog->scratch = g_byte_array_new();
    return catalog;
}

void catalog_free(struct catalog *catalog)
{
    for (int table = 0; table < POINTER_TABLE_COUNT; table++)
        stable_array_truncate(&catalog->entries[table], 0);
    for (int table = 0; table < TABLE_COUNT; table++)
        g_hash_table_unref(catalog->index[table]);
    g_array_unref(catalog->actions);
    g_array_unref(catalog->moves);
    g_byte_array_unref(catalog->scratch);
    g_rw_lock_clear(&catalog->lock);
    g_free(catalog);
}

uint32_t catalog_find(struct catalog *catalog, enum table table, const void *key)
{
    g_rw_lock_reader_lock(&catalog->lock);
    uint32_t id = look_up(catalog, table, key);
    g_rw_lock_reader_unlock(&catalog->lock);
    return id;
}

void *catalog_entry(const struct catalog *catalog, enum table table, uint32_t id)
{
    return stable_array_get(&catalog->entries[table], id);
}

uint32_t catalog_append(struct catalog *catalog, enum table table, void *key, void *entry)
{
    uint32_t id = stable_array_add(&catalog->entries[table], entry);
    return key ? remember(catalog, table, key, id) : id;
}

char *catalog_name(const struct catalog *catalog, enum table table, uint32_t id)
{
    return name_at(catalog, table, id)->text;
}

const struct annotation *catalog_annotation(const struct catalog *catalog, uint32_t id)
{
    return catalog_entry(catalog, TABLE_ANNOTATIONS, id);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

char **catalog_tag_names(const struct catalog *catalog, uint32_t annotation, struct pool *pool,
                         size_t *count)
{
    const struct annotation *entry = catalog_annotation(catalog, annotation);
    char **names = POOL_ARRAY(pool, char *, entry->tag_count);
    for (uint32_t i = 0; i < entry->tag_count; i++)
        names[i] = catalog_name(catalog, TABLE_TAGS, entry->tags[i]);
    *count = entry->tag_count;
    qsort(names, *count, sizeof(*names), compare_names);
    return names;
}

uint32_t catalog_tag_uses(const struct catalog *catalog, uint32_t tag)
{
    return (uint32_t)g_atomic_int_get(&name_at(catalog, TABLE_TAGS, tag)->uses);
}

void catalog_count_tags(struct catalog *catalog, uint32_t annotation, int episodes)
{
    const struct annotation *entry = catalog_annotation(catalog, annotation);
    for (uint32_t i = 0; i < entry->tag_count; i++)
        g_atomic_int_add(&name_at(catalog, TABLE_TAGS, entry->tags[i])->uses, episodes);
}

uint32_t catalog_add_name(struct catalog *catalog, enum table table, const char *text)
{
    uint32_t id = look_up(catalog, table, text);
    if (id || !*text)
        return id;
    size_t length = strlen(text);
    struct name *name = g_malloc0(sizeof(*name) + length + 1);
    memcpy(name->text, text, length + 1);
    return remember(catalog, table, name->text, stable_array_add(&catalog->entries[table], name));
}

uint32_t catalog_add_annotation(struct catalog *catalog, struct ids tag_set, double rating)
{
    if (tag_set.count == 0 && isnan(rating))
        return 0;
    guint bytes = sizeof(struct annotation) + tag_set.count * sizeof(*tag_set.at);
    void *room = g_byte_array_set_size(catalog->scratch, bytes)->data;
    const struct annotation *entry = annotation_fill(room, tag_set, rating);
    uint32_t id = look_up(catalog, TABLE_ANNOTATIONS, entry);
    if (id)
        return id;
    void *copy = g_memdup2(entry, bytes);
    return catalog_append(catalog, TABLE_ANNOTATIONS, copy, copy);
}

static void *move_key(uint32_t from, uint32_t label, uint32_t to)
{
    return GSIZE_TO_POINTER(((uint64_t)label << NODE_BITS | from) << NODE_BITS | to);
}

static uint32_t add_action(struct catalog *catalog, struct action action)
{
    void *key = move_key(action.node, action.label, NOWHERE);
    uint32_t id = look_up(catalog, TABLE_ACTIONS, key);
    if (id || action.node == NOWHERE)
        return id;
    g_array_append_val(catalog->actions, action);
    return remember(catalog, TABLE_ACTIONS, key, catalog->actions->len - 1);
}

uint32_t catalog_add_move(struct catalog *catalog, uint32_t from, uint32_t label, uint32_t to)
{
    uint32_t id = look_up(catalog, TABLE_MOVES, move_key(from, label, to));
    if (id)
        return id;
    if (!label && from != NOWHERE && to != NOWHERE) {
        char *name = catalog_name(catalog, TABLE_NODES, to);
        id = catalog_add_move(catalog, from, catalog_add_name(catalog, TABLE_LABELS, name), to);
    } else {
        struct move move = {add_action(catalog, (struct action){from, label}), to};
        id = g_array_append_val(catalog->moves, move)->len - 1;
    }
    return remember(catalog, TABLE_MOVES, move_key(from, label, to), id);
}

const struct action *catalog_actions(const struct catalog *catalog)
{
    return (const struct action *)catalog->actions->data;
}

const struct move *catalog_moves(const struct catalog *catalog)
{
    return (const struct move *)catalog->moves->data;
}

struct catalog_sizes catalog_sizes(const struct catalog *catalog)
{
    struct catalog_sizes sizes = {{
        [TABLE_ACTIONS] = catalog->actions->len,
        [TABLE_MOVES] = catalog->moves->len,
    }};
    for (int table = 0; table < POINTER_TABLE_COUNT; table++)
        sizes.of[table] = catalog->entries[table].count;
    return sizes;
}

bool catalog_check_limits(const struct catalog *catalog, GError **error)
{
    struct catalog_sizes sizes = catalog_sizes(catalog);
    for (int table = 0; table < TABLE_COUNT; table++)
        if (sizes.of[table] - 1 > LIMITS[table].limit)
            return FAIL(error, LIMIT_EXCEEDED, "a database holds at most %u %s",
                        LIMITS[table].limit, LIMITS[table].what);
    return true;
}

static gboolean is_beyond(G_GNUC_UNUSED void *key, void *id, void *size)
{
    return GPOINTER_TO_UINT(id) >= *(uint32_t *)size;
}

void catalog_truncate(struct catalog *catalog, struct catalog_sizes sizes)
{
    struct catalog_sizes now = catalog_sizes(catalog);
    g_rw_lock_writer_lock(&catalog->lock);
    for (int table = 0; table < TABLE_COUNT; table++)
        if (now.of[table] > sizes.of[table])
            g_hash_table_foreach_remove(catalog->index[table], is_beyond, &sizes.of[table]);
    g_rw_lock_writer_unlock(&catalog->lock);
    for (int table = 0; table < POINTER_TABLE_COUNT; table++)
        stable_array_truncate(&catalog->entries[table], sizes.of[table]);
    g_array_set_size(catalog->actions, sizes.of[TABLE_ACTIONS]);
    g_array_set_size(catalog->moves, sizes.of[TABLE_MOVES]);
}

bool catalog_keep_within_limits(struct catalog *catalog, struct catalog_sizes sizes, GError **error)
{
    if (catalog_check_limits(catalog, error))
        return true;
    catalog_truncate(catalog, sizes);
    return false;
}
