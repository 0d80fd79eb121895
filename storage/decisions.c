#include "storage/decisions.h"

#include <inttypes.h>

#include "daemon/memory/hash.h"
#include "proto/contract.h"
#include "storage/inhibitions.h"
#include "storage/number_list.h"

enum {
    /* Huge requests shorten the log instead of filling the disk. */
    MAX_MEAN_DECISION_BYTES = 2048,
    MIN_LOG_BYTES = 64 << 20,
    /* Lowering the bound trims the log bit by bit, without one long transaction. */
    MAX_BLOCKS_DELETED = 16,
    BLOCKS_BETWEEN_PRUNES = 256,
    MOVE_SETS_FIELD = 4,
    RECORDS_FIELD,
};

struct record_header {
    int64_t time_us;
    uint32_t set_places[BASIS_PART_COUNT];
    uint32_t length;
} __attribute__((packed));

void decision_block_init(struct decision_block *block, uint64_t first_id,
                         const struct memory *memory)
{
    *block = (struct decision_block){
        .first_id = first_id,
        .version = memory->version.number,
        .first_time_us = INT64_MAX,
        .last_time_us = INT64_MIN,
        .closures = closures_ref(memory->closures),
        .move_sets = id_array_new(),
        .records = g_byte_array_new(),
        .set_places = g_hash_table_new(NULL, NULL),
    };
    /* The empty set. */
    id_array_add(block->move_sets, 0);
}

static struct ids set_at(struct ids sets, uint32_t place)
{
    return (struct ids){sets.at + place + 1, sets.at[place]};
}

static uint32_t place_set(struct decision_block *block, struct ids set)
{
    if (set.count == 0)
        return 0;
    void *hash = GUINT_TO_POINTER(hash_bytes(set.at, set.count * sizeof(*set.at)));
    uint32_t place = GPOINTER_TO_UINT(g_hash_table_lookup(block->set_places, hash));
    if (ids_equal(set, set_at(ids_of(block->move_sets), place)))
        return place;
    place = block->move_sets->len;
    id_array_add(block->move_sets, set.count);
    g_array_append_vals(block->move_sets, set.at, set.count);
    g_hash_table_insert(block->set_places, hash, GUINT_TO_POINTER(place));
    return place;
}

void decision_block_add(struct decision_block *block, ProtobufCBinaryData decision,
                        const struct basis *basis, int64_t time_us)
{
    block->count++;
    block->first_time_us = MIN(block->first_time_us, time_us);
    block->last_time_us = MAX(block->last_time_us, time_us);
    struct record_header header = {.time_us = time_us, .length = (uint32_t)decision.len};
    for (int part = 0; part < BASIS_PART_COUNT; part++)
        header.set_places[part] = place_set(block, basis->moves[part]);
    g_byte_array_append(block->records, (const uint8_t *)&header, sizeof(header));
    g_byte_array_append(block->records, decision.data, header.length);
}

void decision_block_clear(struct decision_block *block)
{
    closures_unref(block->closures);
    g_array_unref(block->move_sets);
    g_byte_array_unref(block->records);
    g_hash_table_unref(block->set_places);
}

void decisions_load(struct database *database)
{
    struct sql *sql = &database->sql;
    g_autoptr(Rows) rows = SQL_QUERY(sql, "SELECT (SELECT min(first_ordinal) FROM decisions), "
                                          "first_ordinal + count, "
                                          "(SELECT decision_bytes FROM site) "
                                          "FROM decisions ORDER BY first_ordinal DESC LIMIT 1");
    if (sql_next(sql, rows))
        database->decisions = (struct decision_bounds){(uint64_t)sqlite3_column_int64(rows, 0),
                                                       (uint64_t)sqlite3_column_int64(rows, 1),
                                                       (uint64_t)sqlite3_column_int64(rows, 2), 0};
}

static bool delete_oldest_if_surplus(struct database *database)
{
    struct sql *sql = &database->sql;
    struct decision_bounds *bounds = &database->decisions;
    g_autoptr(Rows) rows = SQL_QUERY(sql,
                                     "SELECT count, length(move_sets) + length(records), version "
                                     "FROM decisions WHERE first_ordinal = ?",
                                     SQL_INT(bounds->first));
    if (!sql_next(sql, rows))
        return false;
    uint64_t after = bounds->first + (uint64_t)sqlite3_column_int64(rows, 0);
    uint64_t bytes = (uint64_t)sqlite3_column_int64(rows, 1);
    uint64_t version = (uint64_t)sqlite3_column_int64(rows, 2);
    sqlite3_reset(rows);
    uint64_t max_bytes = MAX(MIN_LOG_BYTES, database->max_decisions * MAX_MEAN_DECISION_BYTES);
    if (bounds->next - after < database->max_decisions && bounds->bytes <= max_bytes)
        return false;
    SQL_RUN(sql, "DELETE FROM decisions WHERE first_ordinal = ?", SQL_INT(bounds->first));
    bounds->first = after;
    bounds->bytes -= bytes;
    if (bounds->blocks_deleted++ % BLOCKS_BETWEEN_PRUNES == 0)
        inhibitions_prune(database, version);
    return true;
}

void decisions_append(struct database *database, const struct decision_block *block)
{
    const struct closures *closures = block->closures;
    g_autofree int64_t *ids = g_new(int64_t, closures->count + 1);
    for (uint32_t i = 0; i < closures->count; i++)
        ids[i] = closures->at[i].inhibition->row;
    g_autoptr(GString) text = g_string_new(NULL);
    SQL_RUN(&database->sql, "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            SQL_INT(database->decisions.next), SQL_INT(block->first_id), SQL_INT(block->count),
            SQL_INT(block->version), SQL_INT(block->first_time_us), SQL_INT(block->last_time_us),
            SQL_TEXT(format_numbers(text, ids, closures->count)),
            SQL_BLOB(block->move_sets->data, block->move_sets->len * sizeof(uint32_t)),
            SQL_BLOB(block->records->data, block->records->len));
    database->decisions.next += block->count;
    database->decisions.bytes += decision_block_bytes(block);
    for (int i = 0; i < MAX_BLOCKS_DELETED && delete_oldest_if_surplus(database);)
        i++;
    SQL_RUN(&database->sql, "UPDATE site SET decision_bytes = ?",
            SQL_INT(database->decisions.bytes));
}

static bool unpack_basis(Rows *rows, const struct record_header *header, uint32_t move_count,
                         struct arena *arena, struct basis *basis)
{
    const void *blob = sqlite3_column_blob(rows, MOVE_SETS_FIELD);
    struct ids sets = {.count = (uint32_t)sqlite3_column_bytes(rows, MOVE_SETS_FIELD) /
                                sizeof(uint32_t)};
    if (sets.count == 0)
        return false;
    sets.at = memcpy(ARENA_ARRAY(arena, uint32_t, sets.count), blob, sets.count * sizeof(uint32_t));
    for (int part = 0; part < BASIS_PART_COUNT; part++) {
        uint32_t place = header->set_places[part];
        if (place >= sets.count || sets.at[place] >= sets.count - place)
            return false;
        basis->moves[part] = set_at(sets, place);
        FOR_EACH_ID (move, basis->moves[part])
            if (move >= move_count)
                return false;
    }
    return true;
}

static bool unpack_record(Rows *rows, uint64_t index, uint32_t move_count, struct arena *arena,
                          struct past_decision *past)
{
    const uint8_t *records = sqlite3_column_blob(rows, RECORDS_FIELD);
    size_t size = (size_t)sqlite3_column_bytes(rows, RECORDS_FIELD);
    struct record_header header;
    for (size_t at = 0; size - at >= sizeof(header); at += header.length) {
        memcpy(&header, records + at, sizeof(header));
        at += sizeof(header);
        if (header.length > size - at)
            break;
        if (index-- > 0)
            continue;
        Enad__V1__Decision *decision = past->decision =
            arena_unpack(arena, &enad__v1__decision__descriptor, records + at, header.length, NULL);
        if (decision)
            decision->time_us = header.time_us;
        return decision && decision->request && decision->response && decision->memory &&
               unpack_basis(rows, &header, move_count, arena, &past->basis);
    }
    return false;
}

bool decisions_read(struct database *database, uint64_t id, struct arena *arena,
                    struct past_decision *past, GError **error)
{
    struct sql *sql = &database->sql;
    g_autoptr(Rows) rows =
        SQL_QUERY(sql,
                  "SELECT ?1 - first_id, count, first_ordinal, inhibitions, move_sets, records "
                  "FROM decisions WHERE first_id <= ?1 ORDER BY first_id DESC LIMIT 1",
                  SQL_INT(id));
    bool found = sql_next(sql, rows);
    uint64_t index = found ? (uint64_t)sqlite3_column_int64(rows, 0) : 0;
    if (!found || index >= (uint64_t)sqlite3_column_int64(rows, 1) ||
        (uint64_t)sqlite3_column_int64(rows, 2) + index + database->max_decisions <
            database->decisions.next)
        return FAIL(error, NOT_FOUND,
                    "decision %" PRIu64 " is not in the log: it is too old, or was not made here",
                    id);

    int64_t *ids;
    size_t count;
    if (unpack_record(rows, index, database->memory->topology->move_count, arena, past) &&
        parse_numbers(sql_text(rows, 3), arena, &ids, &count)) {
        past->decision->response->decision_id = id;
        past->closures = inhibitions_read(database, ids, count);
    } else {
        sql_damaged(sql, "a decision is malformed");
    }
    return true;
}
