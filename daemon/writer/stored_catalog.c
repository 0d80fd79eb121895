#include "daemon/writer/stored_catalog.h"

#include "daemon/memory/codes.h"
#include "daemon/writer/number_list.h"
#include "proto/contract.h"
#include "storage/checksum.h"

static const struct {
    const char *select;
    const char *insert;
} NAME_TABLES[NAME_TABLE_COUNT] = {
    [TABLE_NODES] = {"SELECT id, name FROM nodes ORDER BY id", "INSERT INTO nodes VALUES (?, ?)"},
    [TABLE_LABELS] = {"SELECT id, name FROM action_names ORDER BY id",
                      "INSERT INTO action_names VALUES (?, ?)"},
    [TABLE_TAGS] = {"SELECT id, name FROM tags ORDER BY id", "INSERT INTO tags VALUES (?, ?)"},
};

static void expect_id(struct sql *sql, Rows *rows, uint32_t id)
{
    if (id == 0 || id != sqlite3_column_int64(rows, 0))
        sql_damaged(sql, "a name, annotation or move is missing, repeated or invalid");
}

static void load_names(struct sql *sql, struct catalog *catalog, enum table table)
{
    g_autoptr(Rows) rows = sql_query(sql, NAME_TABLES[table].select, &(struct sql_value){0});
    while (sql_next(sql, rows)) {
        const char *name = sql_text(rows, 1);
        expect_id(sql, rows,
                  check_name("", name, NULL) ? catalog_add_name(catalog, table, name) : 0);
    }
}

static void load_annotations(struct sql *sql, struct catalog *catalog)
{
    uint32_t tag_bound = catalog_sizes(catalog).of[TABLE_TAGS];
    g_autoptr(Rows) rows = SQL_QUERY(sql, "SELECT id, tags, rating FROM annotations ORDER BY id");
    while (sql_next(sql, rows)) {
        struct pool pool = {0};
        struct ids tags;
        bool valid = parse_ids(sql_text(rows, 1), 1, tag_bound, &pool, &tags);
        double rating =
            sqlite3_column_type(rows, 2) == SQLITE_NULL ? NAN : sqlite3_column_double(rows, 2);
        expect_id(sql, rows, valid ? catalog_add_annotation(catalog, tags, rating) : 0);
        pool_clear(&pool);
    }
}

static void load_moves(struct sql *sql, struct catalog *catalog)
{
    struct catalog_sizes sizes = catalog_sizes(catalog);
    g_autoptr(Rows) rows =
        SQL_QUERY(sql, "SELECT id, node, action, outcome FROM moves ORDER BY id");
    while (sql_next(sql, rows)) {
        uint32_t from = (uint32_t)sqlite3_column_int(rows, 1);
        uint32_t label = (uint32_t)sqlite3_column_int(rows, 2);
        uint32_t to = (uint32_t)sqlite3_column_int(rows, 3);
        bool valid = MAX(from, to) < sizes.of[TABLE_NODES] && label < sizes.of[TABLE_LABELS];
        expect_id(sql, rows, valid ? catalog_add_move(catalog, from, label, to) : 0);
    }
}

static void load_codes(struct sql *sql, struct catalog *catalog)
{
    g_autoptr(Rows) rows = SQL_QUERY(sql, "SELECT id, node, bits FROM codes ORDER BY id");
    while (sql_next(sql, rows)) {
        struct pool pool = {0};
        struct ids bits;
        uint32_t node = (uint32_t)sqlite3_column_int(rows, 1);
        if (node < catalog_sizes(catalog).of[TABLE_NODES] &&
            parse_ids(sql_text(rows, 2), 0, (uint64_t)UINT32_MAX + 1, &pool, &bits) && bits.count)
            code_register(catalog, node, bits);
        expect_id(sql, rows, catalog_sizes(catalog).of[TABLE_CODES] - 1);
        pool_clear(&pool);
    }
}

void catalog_load(struct sql *sql, struct catalog *catalog)
{
    for (int table = 0; table < NAME_TABLE_COUNT; table++)
        load_names(sql, catalog, table);
    load_annotations(sql, catalog);
    load_codes(sql, catalog);
    load_moves(sql, catalog);
}

void catalog_save(struct sql *sql, const struct catalog *catalog, struct catalog_sizes saved)
{
    struct catalog_sizes sizes = catalog_sizes(catalog);
    for (int table = 0; table < NAME_TABLE_COUNT; table++) {
        for (uint32_t id = saved.of[table]; id < sizes.of[table]; id++) {
            struct sql_value values[] = {
                SQL_INT(id), SQL_TEXT(catalog_name(catalog, table, id)), {0}};
            sql_run(sql, sql_query(sql, NAME_TABLES[table].insert, values));
        }
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t id = saved.of[TABLE_ANNOTATIONS]; id < sizes.of[TABLE_ANNOTATIONS]; id++) {
        const struct annotation *annotation = catalog_annotation(catalog, id);
        SQL_RUN(sql, "INSERT INTO annotations VALUES (?, ?, ?)", SQL_INT(id),
                SQL_TEXT(format_ids(text, (struct ids){annotation->tags, annotation->tag_count})),
                isnan(annotation->rating) ? SQL_NULL : SQL_REAL(annotation->rating));
    }
    for (uint32_t id = saved.of[TABLE_CODES]; id < sizes.of[TABLE_CODES]; id++) {
        const struct code *code = catalog_entry(catalog, TABLE_CODES, id);
        SQL_RUN(sql, "INSERT INTO codes VALUES (?, ?, ?)", SQL_INT(id), SQL_INT(code->node),
                SQL_TEXT(format_ids(text, (struct ids){code->bits, code->count})));
    }
    for (uint32_t id = saved.of[TABLE_MOVES]; id < sizes.of[TABLE_MOVES]; id++) {
        struct move move = catalog_moves(catalog)[id];
        struct action action = catalog_actions(catalog)[move.action];
        SQL_RUN(sql, "INSERT INTO moves VALUES (?, ?, ?, ?)", SQL_INT(id), SQL_NONZERO(action.node),
                SQL_NONZERO(action.label), SQL_NONZERO(move.to));
    }
}

static uint64_t entry_checksum(const struct catalog *catalog, enum table table, uint32_t id)
{
    /* Part of the file format, unlike the order of `enum table`. */
    static const uint64_t SALTS[TABLE_COUNT] = {
        [TABLE_NODES] = 0,       [TABLE_LABELS] = 1, [TABLE_TAGS] = 2,
        [TABLE_ANNOTATIONS] = 3, [TABLE_CODES] = 5,  [TABLE_MOVES] = 8};
    uint64_t seed = SALTS[table] << 32 | id;
    if (table < NAME_TABLE_COUNT) {
        const char *name = catalog_name(catalog, table, id);
        return checksum(name, strlen(name), seed);
    }
    if (table == TABLE_ANNOTATIONS) {
        const struct annotation *annotation = catalog_annotation(catalog, id);
        /* SQLite keeps neither the bits of a NaN nor the sign of a zero. */
        double rating = isnan(annotation->rating) ? INFINITY : annotation->rating + 0.0;
        return checksum(annotation->tags, annotation->tag_count * sizeof(uint32_t),
                        checksum(&rating, sizeof(rating), seed));
    }
    if (table == TABLE_CODES) {
        const struct code *code = catalog_entry(catalog, table, id);
        return checksum(code, sizeof(*code) + code->count * sizeof(uint32_t), seed);
    }
    struct move move = catalog_moves(catalog)[id];
    struct action action = catalog_actions(catalog)[move.action];
    uint32_t row[] = {action.node, action.label, move.to};
    return checksum(row, sizeof(row), seed);
}

uint64_t catalog_checksum(const struct catalog *catalog, struct catalog_sizes saved)
{
    static const enum table STORED[] = {TABLE_NODES,       TABLE_LABELS, TABLE_TAGS,
                                        TABLE_ANNOTATIONS, TABLE_CODES,  TABLE_MOVES};
    struct catalog_sizes sizes = catalog_sizes(catalog);
    uint64_t sum = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(STORED); i++)
        for (uint32_t id = MAX(saved.of[STORED[i]], 1); id < sizes.of[STORED[i]]; id++)
            sum += entry_checksum(catalog, STORED[i], id);
    return sum;
}
