#include "daemon/names/catalog.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/base/id_index.h"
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
    uint32_t length;
    char text[];
};

struct catalog {
    /* Keeps the writer from replacing an index or a name while another thread reads it. */
    GRWLock lock;
    /* Names and annotations are there by their hashes. */
    struct id_index index[TABLE_COUNT];
    struct stable_array entries[POINTER_TABLE_COUNT];
    GArray *actions;
    GArray *moves;
    /* Per table, the vacant IDs, the lowest last. */
    GArray *vacancies[TABLE_COUNT];
    /* Of struct reuse. */
    GArray *reuses;
    GByteArray *scratch;
};

static size_t annotation_bytes(const struct annotation *annotation)
{
    return offsetof(struct annotation, tags) + annotation->tag_count * sizeof(*annotation->tags);
}

static uint64_t hash_annotation(const struct annotation *annotation)
{
    return hash_wide_bytes(annotation, annotation_bytes(annotation));
}

static bool same_annotation(const struct annotation *a, const struct annotation *b)
{
    return a->tag_count == b->tag_count && memcmp(a, b, annotation_bytes(a)) == 0;
}

static uint32_t find_annotation(const struct catalog *catalog, const struct annotation *annotation)
{
    struct id_search search =
        id_search_begin(&catalog->index[TABLE_ANNOTATIONS], hash_annotation(annotation));
    uint32_t id;
    while ((id = id_search_next(&search)) &&
           !same_annotation(catalog_annotation(catalog, id), annotation))
        continue;
    return id;
}

static struct name *name_at(const struct catalog *catalog, enum table table, uint32_t id)
{
    struct name *name = stable_array_get(&catalog->entries[table], id);
    return name ? name : stable_array_get(&catalog->entries[table], 0);
}

G_ALWAYS_INLINE static inline uint32_t find_name(const struct catalog *catalog, enum table table,
                                                 const char *text)
{
    size_t length = strlen(text);
    struct id_search search =
        id_search_begin(&catalog->index[table], hash_wide_bytes(text, length));
    for (uint32_t id; (id = id_search_next(&search));) {
        const struct name *name = name_at(catalog, table, id);
        if (name->length == length && memcmp(name->text, text, length) == 0)
            return id;
    }
    return 0;
}

static uint32_t remember(struct catalog *catalog, enum table table, uint64_t hash, uint32_t id)
{
    bool locks = id_index_is_full(&catalog->index[table]);
    if (locks)
        g_rw_lock_writer_lock(&catalog->lock);
    id_index_add(&catalog->index[table], hash, id);
    if (locks)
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
    struct catalog *catalog = g_atomic_rc_box_new0(struct catalog);
    g_rw_lock_init(&catalog->lock);
    for (int table = 0; table < TABLE_COUNT; table++) {
        catalog->index[table] = id_index_new(0);
        catalog->vacancies[table] = id_array_new();
    }
    catalog->reuses = g_array_new(false, false, sizeof(struct reuse));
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

static void clear_catalog(void *data)
{
    struct catalog *catalog = data;
    for (int table = 0; table < POINTER_TABLE_COUNT; table++)
        stable_array_truncate(&catalog->entries[table], 0);
    for (int table = 0; table < TABLE_COUNT; table++) {
        id_index_clear(&catalog->index[table]);
        g_array_unref(catalog->vacancies[table]);
    }
    g_array_unref(catalog->reuses);
    g_array_unref(catalog->actions);
    g_array_unref(catalog->moves);
    g_byte_array_unref(catalog->scratch);
    g_rw_lock_clear(&catalog->lock);
}

struct catalog *catalog_ref(struct catalog *catalog)
{
    return g_atomic_rc_box_acquire(catalog);
}

void catalog_unref(struct catalog *catalog)
{
    g_atomic_rc_box_release_full(catalog, clear_catalog);
}

/* Returns 0 if there is none. */
static uint32_t take_vacancy(struct catalog *catalog, enum table table)
{
    GArray *vacancies = catalog->vacancies[table];
    if (vacancies->len == 0)
        return 0;
    struct reuse reuse = {table, g_array_index(vacancies, uint32_t, vacancies->len - 1)};
    g_array_set_size(vacancies, vacancies->len - 1);
    g_array_append_val(catalog->reuses, reuse);
    return reuse.id;
}

static uint32_t place_entry(struct catalog *catalog, enum table table, void *entry)
{
    uint32_t id = take_vacancy(catalog, table);
    if (!id)
        return stable_array_add(&catalog->entries[table], entry);
    g_rw_lock_writer_lock(&catalog->lock);
    stable_array_set(&catalog->entries[table], id, entry);
    g_rw_lock_writer_unlock(&catalog->lock);
    return id;
}

static GArray *array_of(const struct catalog *catalog, enum table table)
{
    return table == TABLE_ACTIONS ? catalog->actions : catalog->moves;
}

/* For an action or a move. */
static uint32_t place_pair(struct catalog *catalog, enum table table, const void *pair)
{
    G_STATIC_ASSERT(sizeof(struct action) == sizeof(struct move));
    GArray *array = array_of(catalog, table);
    uint32_t id = take_vacancy(catalog, table);
    if (!id)
        return g_array_append_vals(array, pair, 1)->len - 1;
    memcpy(array->data + id * sizeof(struct move), pair, sizeof(struct move));
    return id;
}

uint32_t catalog_find(struct catalog *catalog, enum table table, const void *key)
{
    g_rw_lock_reader_lock(&catalog->lock);
    uint32_t id = table < NAME_TABLE_COUNT
                      ? find_name(catalog, table, key)
                      : id_index_find(&catalog->index[table], hash_wide(GPOINTER_TO_SIZE(key)));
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
    return key ? remember(catalog, table, hash_wide(GPOINTER_TO_SIZE(key)), id) : id;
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

uint32_t catalog_tag_uses(struct catalog *catalog, uint32_t tag)
{
    G_GNUC_UNUSED g_autoptr(GRWLockReaderLocker) locker =
        g_rw_lock_reader_locker_new(&catalog->lock);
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
    uint32_t id = find_name(catalog, table, text);
    if (id || !*text)
        return id;
    size_t length = strlen(text);
    struct name *name = g_malloc0(sizeof(*name) + length + 1);
    name->length = (uint32_t)length;
    memcpy(name->text, text, length + 1);
    return remember(catalog, table, hash_wide_bytes(text, length),
                    place_entry(catalog, table, name));
}

uint32_t catalog_add_place(struct catalog *catalog, const char *key)
{
    catalog_add_name(catalog, TABLE_LABELS, key_name(key));
    return catalog_add_name(catalog, TABLE_NODES, key);
}

uint32_t catalog_add_annotation(struct catalog *catalog, struct ids tag_set, double rating)
{
    if (tag_set.count == 0 && isnan(rating))
        return 0;
    guint bytes = sizeof(struct annotation) + tag_set.count * sizeof(*tag_set.at);
    void *room = g_byte_array_set_size(catalog->scratch, bytes)->data;
    const struct annotation *entry = annotation_fill(room, tag_set, rating);
    uint32_t id = find_annotation(catalog, entry);
    if (id)
        return id;
    id = place_entry(catalog, TABLE_ANNOTATIONS, g_memdup2(entry, bytes));
    return remember(catalog, TABLE_ANNOTATIONS, hash_annotation(entry), id);
}

static uint64_t hash_move(uint32_t from, uint32_t label, uint32_t to)
{
    return hash_wide(((uint64_t)label << NODE_BITS | from) << NODE_BITS | to);
}

static uint32_t add_action(struct catalog *catalog, struct action action)
{
    uint64_t hash = hash_move(action.node, action.label, NOWHERE);
    uint32_t id = id_index_find(&catalog->index[TABLE_ACTIONS], hash);
    if (id || action.node == NOWHERE)
        return id;
    return remember(catalog, TABLE_ACTIONS, hash, place_pair(catalog, TABLE_ACTIONS, &action));
}

/* Apart, so that the usual case, a known move, saves no registers. */
G_NO_INLINE static uint32_t add_new_move(struct catalog *catalog, uint32_t from, uint32_t label,
                                         uint32_t to)
{
    uint32_t id;
    if (!label && from != NOWHERE && to != NOWHERE) {
        char *name = key_name(catalog_name(catalog, TABLE_NODES, to));
        id = catalog_add_move(catalog, from, catalog_add_name(catalog, TABLE_LABELS, name), to);
    } else {
        struct move move = {add_action(catalog, (struct action){from, label}), to};
        id = place_pair(catalog, TABLE_MOVES, &move);
    }
    return remember(catalog, TABLE_MOVES, hash_move(from, label, to), id);
}

uint32_t catalog_add_move(struct catalog *catalog, uint32_t from, uint32_t label, uint32_t to)
{
    uint32_t id = id_index_find(&catalog->index[TABLE_MOVES], hash_move(from, label, to));
    return id ? id : add_new_move(catalog, from, label, to);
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
                                  },
                                  catalog->reuses->len};
    for (int table = 0; table < POINTER_TABLE_COUNT; table++)
        sizes.of[table] = catalog->entries[table].count;
    return sizes;
}

static uint32_t size_of(const struct catalog *catalog, enum table table)
{
    return table < POINTER_TABLE_COUNT ? catalog->entries[table].count
                                       : array_of(catalog, table)->len;
}

uint32_t catalog_count(const struct catalog *catalog, enum table table)
{
    return size_of(catalog, table) - 1 - catalog->vacancies[table]->len;
}

bool catalog_is_vacant(const struct catalog *catalog, enum table table, uint32_t id)
{
    if (table < POINTER_TABLE_COUNT)
        return !catalog_entry(catalog, table, id);
    return table == TABLE_ACTIONS ? catalog_actions(catalog)[id].node == NOWHERE
                                  : move_is_vacant(catalog_moves(catalog)[id]);
}

struct reuse catalog_reuse(const struct catalog *catalog, uint32_t index)
{
    return g_array_index(catalog->reuses, struct reuse, index);
}

bool catalog_skip_to(struct catalog *catalog, enum table table, uint32_t id)
{
    if (id < size_of(catalog, table) ||
        id >= MIN(2 * LIMITS[table].limit, (uint32_t)STABLE_ARRAY_CAPACITY))
        return false;
    if (table >= POINTER_TABLE_COUNT)
        g_array_set_size(array_of(catalog, table), id);
    while (size_of(catalog, table) < id)
        stable_array_add(&catalog->entries[table], NULL);
    return true;
}

void catalog_offer_vacancies(struct catalog *catalog)
{
    for (int table = 0; table < TABLE_COUNT; table++)
        for (uint32_t id = size_of(catalog, table) - 1; id > 0; id--)
            if (catalog_is_vacant(catalog, table, id))
                id_array_add(catalog->vacancies[table], id);
}

static bool is_marked(const void *marks, uint32_t id)
{
    return ((const bool *)marks)[id];
}

static void copy_entry(struct catalog *copy, const struct catalog *catalog, enum table table,
                       uint32_t id)
{
    if (table >= POINTER_TABLE_COUNT) {
        place_pair(copy, table, array_of(catalog, table)->data + id * sizeof(struct move));
        return;
    }
    const void *entry = catalog_entry(catalog, table, id);
    size_t bytes = table == TABLE_ANNOTATIONS
                       ? MAX(annotation_bytes(entry), sizeof(struct annotation))
                       : sizeof(struct name) + name_at(catalog, table, id)->length + 1;
    stable_array_add(&copy->entries[table], g_memdup2(entry, bytes));
}

struct catalog *catalog_select(const struct catalog *catalog, const struct catalog_marks *marks)
{
    struct catalog *copy = catalog_new();
    for (int table = 0; table < TABLE_COUNT; table++) {
        if (table == TABLE_REVISIONS || table == TABLE_CODES)
            continue;
        for (uint32_t id = 1; id < size_of(catalog, table); id++)
            if (marks->of[table][id] && catalog_skip_to(copy, table, id))
                copy_entry(copy, catalog, table, id);
        /* Arrays of an earlier version must never be longer than those of a later one. */
        catalog_skip_to(copy, table, size_of(catalog, table));
        id_index_clear(&copy->index[table]);
        copy->index[table] = id_index_select(&catalog->index[table], is_marked, marks->of[table]);
    }
    catalog_offer_vacancies(copy);
    return copy;
}

bool catalog_check_limits(const struct catalog *catalog, GError **error)
{
    for (int table = 0; table < TABLE_COUNT; table++)
        if (catalog_count(catalog, table) > LIMITS[table].limit)
            return FAIL(error, LIMIT_EXCEEDED, "a database holds at most %u %s",
                        LIMITS[table].limit, LIMITS[table].what);
    return true;
}

static void vacate(struct catalog *catalog, struct reuse reuse)
{
    if (reuse.table < POINTER_TABLE_COUNT) {
        g_free(catalog_entry(catalog, reuse.table, reuse.id));
        stable_array_set(&catalog->entries[reuse.table], reuse.id, NULL);
    } else {
        memset(array_of(catalog, reuse.table)->data + reuse.id * sizeof(struct move), 0,
               sizeof(struct move));
    }
    id_array_add(catalog->vacancies[reuse.table], reuse.id);
}

struct table_of {
    const struct catalog *catalog;
    enum table table;
};

static bool is_there(const void *data, uint32_t id)
{
    const struct table_of *of = data;
    return id < size_of(of->catalog, of->table) && !catalog_is_vacant(of->catalog, of->table, id);
}

void catalog_truncate(struct catalog *catalog, struct catalog_sizes sizes)
{
    uint32_t counts[TABLE_COUNT];
    for (int table = 0; table < TABLE_COUNT; table++)
        counts[table] = catalog_count(catalog, table);
    g_rw_lock_writer_lock(&catalog->lock);
    for (uint32_t i = catalog->reuses->len; i-- > sizes.reuses;)
        vacate(catalog, catalog_reuse(catalog, i));
    g_array_set_size(catalog->reuses, sizes.reuses);
    for (int table = 0; table < POINTER_TABLE_COUNT; table++)
        stable_array_truncate(&catalog->entries[table], sizes.of[table]);
    g_array_set_size(catalog->actions, sizes.of[TABLE_ACTIONS]);
    g_array_set_size(catalog->moves, sizes.of[TABLE_MOVES]);
    for (int table = 0; table < TABLE_COUNT; table++) {
        if (catalog_count(catalog, table) == counts[table])
            continue;
        struct id_index old = catalog->index[table];
        catalog->index[table] = id_index_select(&old, is_there, &(struct table_of){catalog, table});
        id_index_clear(&old);
    }
    g_rw_lock_writer_unlock(&catalog->lock);
}

bool catalog_keep_within_limits(struct catalog *catalog, struct catalog_sizes sizes, GError **error)
{
    if (catalog_check_limits(catalog, error))
        return true;
    catalog_truncate(catalog, sizes);
    return false;
}
