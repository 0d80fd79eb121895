#include "daemon/writer/decisions/decision_block.h"

#include "daemon/base/hash.h"

enum {
    /* A smaller set of blocked moves is always stored whole. */
    LARGE_SET = 256,
};

/* Marks the place of a set that is given as its differences from another. */
static const uint32_t DIFFERENCES = 1U << 31;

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

/* Most of a large set is the site's doing, and so the same for all robots of a kind. */
static uint32_t place_blocked_set(struct decision_block *block, struct ids set)
{
    if (set.count < LARGE_SET)
        return place_set(block, set);
    g_autoptr(GArray) entry = id_array_new();
    for (uint32_t i = 0; i < MIN(block->model_count, MAX_MODEL_SETS); i++) {
        g_array_set_size(entry, 0);
        id_array_add(entry, block->models[i]);
        id_sets_compare(set, set_at(ids_of(block->move_sets), block->models[i]), entry);
        if (entry->len <= set.count / 8)
            return place_set(block, ids_of(entry)) | DIFFERENCES;
    }
    return block->models[block->model_count++ % MAX_MODEL_SETS] = place_set(block, set);
}

void decision_block_add(struct decision_block *block, ProtobufCBinaryData decision,
                        const struct basis *basis, int64_t time_us)
{
    block->count++;
    block->first_time_us = MIN(block->first_time_us, time_us);
    block->last_time_us = MAX(block->last_time_us, time_us);
    struct record_header header = {.time_us = time_us, .length = (uint32_t)decision.len};
    for (int part = 0; part < BASIS_PART_COUNT; part++)
        header.set_places[part] =
            (part == BASIS_BLOCKED ? place_blocked_set : place_set)(block, basis->moves[part]);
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

struct decision_block *decision_block_copy(const struct decision_block *block)
{
    closures_ref(block->closures);
    g_array_ref(block->move_sets);
    g_byte_array_ref(block->records);
    g_hash_table_ref(block->set_places);
    return g_memdup2(block, sizeof(*block));
}

struct block_bytes decision_block_contents(const struct decision_block *block)
{
    return (struct block_bytes){
        {block->move_sets->len * sizeof(uint32_t), (uint8_t *)block->move_sets->data},
        {block->records->len, block->records->data}};
}

/* The highest moves may have been freed since. */
static struct ids keep_below(struct ids moves, uint32_t bound, struct pool *pool)
{
    uint32_t *kept = POOL_ARRAY(pool, uint32_t, moves.count);
    uint32_t count = 0;
    FOR_EACH_ID (move, moves)
        if (move < bound)
            kept[count++] = move;
    return (struct ids){kept, count};
}

static bool has_set_at(struct ids sets, uint32_t place)
{
    return place < sets.count && sets.at[place] < sets.count - place;
}

static bool unpack_set(struct ids sets, uint32_t place, struct pool *pool, struct ids *set)
{
    if (!has_set_at(sets, place & ~DIFFERENCES))
        return false;
    *set = set_at(sets, place & ~DIFFERENCES);
    if (!(place & DIFFERENCES))
        return true;
    if (set->count == 0 || !has_set_at(sets, set->at[0]))
        return false;
    g_autoptr(GArray) moves = id_array_new();
    id_sets_compare(set_at(sets, set->at[0]), (struct ids){set->at + 1, set->count - 1}, moves);
    *set = (struct ids){pool_copy_array(pool, moves), moves->len};
    return true;
}

static bool unpack_basis(ProtobufCBinaryData bytes, const struct record_header *header,
                         uint32_t move_count, struct pool *pool, struct basis *basis)
{
    struct ids sets = {.count = (uint32_t)(bytes.len / sizeof(uint32_t))};
    if (sets.count == 0)
        return false;
    sets.at =
        memcpy(POOL_ARRAY(pool, uint32_t, sets.count), bytes.data, sets.count * sizeof(uint32_t));
    for (int part = 0; part < BASIS_PART_COUNT; part++) {
        if (!unpack_set(sets, header->set_places[part], pool, &basis->moves[part]))
            return false;
        basis->moves[part] = keep_below(basis->moves[part], move_count, pool);
    }
    return true;
}

bool decision_block_next(ProtobufCBinaryData *records, struct decision_record *record)
{
    struct record_header header;
    if (records->len < sizeof(header))
        return false;
    memcpy(&header, records->data, sizeof(header));
    if (header.length > records->len - sizeof(header))
        return false;
    *record =
        (struct decision_record){header.time_us, {header.length, records->data + sizeof(header)}};
    records->data += sizeof(header) + header.length;
    records->len -= sizeof(header) + header.length;
    return true;
}

Enad__V1__Decision *decision_record_unpack(struct decision_record record, struct pool *pool)
{
    Enad__V1__Decision *decision = pool_unpack(pool, &enad__v1__decision__descriptor,
                                               record.encoded.data, record.encoded.len, NULL);
    if (!decision || !decision->request || !decision->response || !decision->memory)
        return NULL;
    decision->time_us = record.time_us;
    return decision;
}

bool decision_block_unpack(struct block_bytes bytes, uint64_t index, uint32_t move_count,
                           struct pool *pool, struct past_decision *past)
{
    for (struct decision_record record; decision_block_next(&bytes.records, &record);) {
        if (index-- > 0)
            continue;
        struct record_header header;
        memcpy(&header, record.encoded.data - sizeof(header), sizeof(header));
        past->decision = decision_record_unpack(record, pool);
        return past->decision &&
               unpack_basis(bytes.move_sets, &header, move_count, pool, &past->basis);
    }
    return false;
}
