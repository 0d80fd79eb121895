/* Decisions are kept in blocks, which makes logging one nearly free. */
#pragma once

#include "daemon/memory/basis.h"
#include "daemon/memory/memory.h"
#include "storage/decision_table.h"

enum {
    MAX_MODEL_SETS = 8
};

/* Decisions with consecutive IDs, made under the same inhibitions. */
struct decision_block {
    uint64_t first_id;
    uint32_t count;
    uint64_t version;
    int64_t first_time_us;
    int64_t last_time_us;
    struct closures *closures;
    /* As the schema describes them. */
    GArray *move_sets;
    GByteArray *records;
    /* From the hash of a set to its place, so that a block holds each set once. */
    GHashTable *set_places;
    /* The places of the latest large sets of blocked moves, which others are told apart from. */
    uint32_t models[MAX_MODEL_SETS];
    uint32_t model_count;
};

/* Builds a block; any thread may. */
void decision_block_init(struct decision_block *block, uint64_t first_id,
                         const struct memory *memory);
void decision_block_add(struct decision_block *block, ProtobufCBinaryData decision,
                        const struct basis *basis, int64_t time_us);
/* The copy shares its contents, so add to neither. Clear and free it. */
struct decision_block *decision_block_copy(const struct decision_block *block);
void decision_block_clear(struct decision_block *block);

static inline size_t decision_block_bytes(const struct decision_block *block)
{
    return block->records->len + block->move_sets->len * sizeof(uint32_t);
}

struct past_decision {
    Enad__V1__Decision *decision;
    struct basis basis;
    /* The inhibitions that it was made under. */
    struct closures *closures;
};

struct block_bytes decision_block_contents(const struct decision_block *block);

struct decision_record {
    int64_t time_us;
    ProtobufCBinaryData encoded;
};

/* Takes the first off `records`. Returns false if no whole one is left. */
bool decision_block_next(ProtobufCBinaryData *records, struct decision_record *record);
/* NULL if it is malformed. */
Enad__V1__Decision *decision_record_unpack(struct decision_record record, struct pool *pool);

/* Sets the decision and its basis. Returns false if the bytes are malformed. */
bool decision_block_unpack(struct block_bytes bytes, uint64_t index, uint32_t move_count,
                           struct pool *pool, struct past_decision *past);
