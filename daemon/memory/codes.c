#include "daemon/memory/codes.h"

#include <inttypes.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "proto/contract.h"

enum {
    WORD_BITS = 64
};

static const double MIN_MATCH_COSINE = 0.75;

char *code_name(const Enad__V1__Code *code, struct pool *pool)
{
    return pool_printf(pool, "code/%016" PRIx64,
                       XXH3_64bits(code->bits, code->n_bits * sizeof(*code->bits)));
}

void code_register(struct catalog *catalog, uint32_t node, struct ids bits)
{
    if (catalog_find(catalog, TABLE_CODES, GUINT_TO_POINTER(node)))
        return;
    struct code *code = g_malloc(sizeof(*code) + bits.count * sizeof(*bits.at));
    *code = (struct code){node, bits.count};
    memcpy(code->bits, bits.at, bits.count * sizeof(*bits.at));
    catalog_append(catalog, TABLE_CODES, GUINT_TO_POINTER(node), code);
}

Enad__V1__Code *code_of_node(struct catalog *catalog, struct catalog_sizes sizes, uint32_t node,
                             struct pool *pool)
{
    uint32_t id =
        sizes.of[TABLE_CODES] > 1 ? catalog_find(catalog, TABLE_CODES, GUINT_TO_POINTER(node)) : 0;
    if (id == 0 || id >= sizes.of[TABLE_CODES])
        return NULL;
    struct code *known = catalog_entry(catalog, TABLE_CODES, id);
    Enad__V1__Code *code = NEW_MESSAGE(pool, Code, code);
    code->bits = known->bits;
    code->n_bits = known->count;
    return code;
}

/* Returns how many ones the two share and, if there is a mask, marks them by their place in `code`.
 */
static uint32_t overlap(const Enad__V1__Code *code, const struct code *known, uint64_t *mask)
{
    uint32_t shared = 0;
    for (size_t i = 0, j = 0; i < code->n_bits && j < known->count;) {
        uint32_t a = code->bits[i];
        uint32_t b = known->bits[j];
        if (a == b && mask)
            mask[i / WORD_BITS] |= (uint64_t)1 << (i % WORD_BITS);
        shared += a == b;
        i += a <= b;
        j += b <= a;
    }
    return shared;
}

uint32_t code_match(const struct memory *memory, const Enad__V1__Code *code)
{
    uint32_t match = NOWHERE;
    double best = 0;
    for (uint32_t id = 1; id < memory->sizes.of[TABLE_CODES]; id++) {
        const struct code *known = catalog_entry(memory->catalog, TABLE_CODES, id);
        double shared = overlap(code, known, NULL);
        double squared_cosine = shared * shared / ((double)code->n_bits * known->count);
        uint32_t node = memory_find_node(memory, node_name(memory, known->node));
        if (node == NOWHERE || squared_cosine < best)
            continue;
        match = squared_cosine > best ? node : NOWHERE;
        best = squared_cosine;
    }
    return best >= MIN_MATCH_COSINE * MIN_MATCH_COSINE ? match : NOWHERE;
}

struct code_probe code_probe_new(const struct memory *memory, const Enad__V1__Code *code,
                                 struct pool *pool)
{
    size_t words = (code->n_bits + WORD_BITS - 1) / WORD_BITS;
    uint32_t codes = memory->sizes.of[TABLE_CODES];
    struct code_probe probe = {
        .topology = memory->topology,
        .words = words,
        .rows = POOL_ZEROS(pool, uint32_t, memory->topology->node_count),
        .masks = POOL_ZEROS(pool, uint64_t, codes * words),
    };
    for (uint32_t id = 1; id < codes; id++) {
        const struct code *known = catalog_entry(memory->catalog, TABLE_CODES, id);
        /* Nodes that have been merged share a row. */
        uint32_t *row = &probe.rows[canonical_node(memory->topology, known->node)];
        if (overlap(code, known, probe.masks + (*row ? *row : id) * words) && !*row)
            *row = id;
    }
    return probe;
}

uint32_t code_probe_count(const struct code_probe *probe, struct episode episode)
{
    uint64_t seen[MAX_CODE_BITS / WORD_BITS] = {0};
    struct range range = episode_moves(episode);
    for (uint32_t i = range.begin; i < range.end; i++) {
        uint32_t row = probe->rows[probe->topology->moves[episode_move_at(episode, i)].to];
        for (size_t word = 0; word < probe->words; word++)
            seen[word] |= probe->masks[row * probe->words + word];
    }
    uint32_t count = 0;
    for (size_t word = 0; word < probe->words; word++)
        count += (uint32_t)__builtin_popcountll(seen[word]);
    return count;
}
