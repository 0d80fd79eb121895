#include "daemon/writer/decisions/decisions.h"

#include <inttypes.h>

#include "daemon/writer/inhibitions/stored_inhibitions.h"
#include "proto/contract.h"
#include "storage/site_tables.h"

enum {
    /* Huge requests shorten the log instead of filling the disk. */
    MAX_MEAN_DECISION_BYTES = 2048,
    MIN_LOG_BYTES = 64 << 20,
    /* Lowering the bound trims the log bit by bit, without one long transaction. */
    MAX_BLOCKS_DELETED = 16,
    BLOCKS_BETWEEN_PRUNES = 256,
    MAX_HELD_BYTES = 16 << 20,
    /* What a held block takes beside its contents, roughly. */
    HELD_BLOCK_OVERHEAD = 512,
    MAX_BYTES_STORED_AT_ONCE = 1 << 20,
    MAX_SEARCH_US = 4000,
};

struct bounds {
    /* The ordinals of the oldest stored and of the next. */
    uint64_t first;
    uint64_t next;
    uint64_t bytes;
    uint64_t blocks_deleted;
};

struct decisions {
    uint64_t max_kept;
    struct bounds bounds;
    struct bounds committed_bounds;
    /* Of struct decision_block, oldest first: those that wait for the disk. */
    GQueue held_blocks;
    uint64_t held_bytes;
    uint64_t held_count;
    int64_t next_store_us;
    uint64_t lost;
};

struct decisions *decisions_load(struct sql *sql, uint64_t max_kept)
{
    struct decisions *decisions = g_new0(struct decisions, 1);
    decisions->max_kept = max_kept;
    struct block_header oldest;
    struct block_header newest;
    g_autoptr(Rows) rows = decision_table_rows(sql, INT64_MAX);
    if (decision_table_next(sql, rows, &newest) && decision_table_find_oldest(sql, &oldest))
        decisions->bounds =
            (struct bounds){oldest.first_ordinal, newest.first_ordinal + newest.count,
                            .bytes = site_table_get(sql, COUNTER_DECISION_BYTES)};
    decisions->committed_bounds = decisions->bounds;
    return decisions;
}

struct decisions_status decisions_status(const struct decisions *decisions)
{
    uint64_t count = decisions->bounds.next - decisions->bounds.first + decisions->held_count;
    return (struct decisions_status){MIN(count, decisions->max_kept), decisions->max_kept,
                                     decisions->held_count, decisions->lost};
}

void decisions_end_transaction(struct decisions *decisions, bool committed)
{
    if (committed)
        decisions->committed_bounds = decisions->bounds;
    else
        decisions->bounds = decisions->committed_bounds;
}

static bool delete_oldest_if_surplus(struct writer *writer)
{
    struct bounds *bounds = &writer->decisions->bounds;
    uint64_t max_kept = writer->decisions->max_kept;
    struct block_header oldest;
    if (!decision_table_find_oldest(&writer->sql, &oldest))
        return false;
    uint64_t after = oldest.first_ordinal + oldest.count;
    uint64_t max_bytes = MAX(MIN_LOG_BYTES, max_kept * MAX_MEAN_DECISION_BYTES);
    if (bounds->next - after < max_kept && bounds->bytes <= max_bytes)
        return false;
    decision_table_delete(&writer->sql, oldest.first_ordinal);
    bounds->first = after;
    bounds->bytes -= oldest.bytes;
    if (bounds->blocks_deleted++ % BLOCKS_BETWEEN_PRUNES == 0)
        stored_inhibitions_prune(writer, oldest.version);
    return true;
}

static void insert_block(struct writer *writer, const struct decision_block *block)
{
    const struct closures *closures = block->closures;
    stored_inhibitions_add_missing(writer, closures);
    g_autofree int64_t *ids = g_new(int64_t, closures->count + 1);
    for (uint32_t i = 0; i < closures->count; i++)
        ids[i] = closures->at[i].inhibition->row;
    struct bounds *bounds = &writer->decisions->bounds;
    struct block_header header = {bounds->next,
                                  block->first_id,
                                  block->count,
                                  block->version,
                                  block->first_time_us,
                                  block->last_time_us,
                                  decision_block_bytes(block)};
    decision_table_insert(
        &writer->sql, header,
        (struct block_contents){{ids, closures->count}, decision_block_contents(block)});
    bounds->next += header.count;
    bounds->bytes += header.bytes;
    for (int i = 0; i < MAX_BLOCKS_DELETED && delete_oldest_if_surplus(writer);)
        i++;
    site_table_set(&writer->sql, COUNTER_DECISION_BYTES, bounds->bytes);
}

static size_t held_size(const struct decision_block *block)
{
    return decision_block_bytes(block) + HELD_BLOCK_OVERHEAD +
           block->closures->count * sizeof(struct closure);
}

/* Returns the number of its decisions. */
static uint32_t drop_oldest_held(struct decisions *decisions)
{
    g_autofree struct decision_block *block = g_queue_pop_head(&decisions->held_blocks);
    decisions->held_bytes -= held_size(block);
    decisions->held_count -= block->count;
    decision_block_clear(block);
    return block->count;
}

void decisions_append(struct decisions *decisions, const struct decision_block *block)
{
    g_queue_push_tail(&decisions->held_blocks, decision_block_copy(block));
    decisions->held_bytes += held_size(block);
    decisions->held_count += block->count;
    while (decisions->held_bytes > MAX_HELD_BYTES)
        decisions->lost += drop_oldest_held(decisions);
}

int64_t decisions_due_us(const struct decisions *decisions)
{
    if (decisions->held_count == 0)
        return INT64_MAX;
    return decisions->held_bytes >= DECISIONS_FULL_BYTES ? 0 : decisions->next_store_us;
}

bool decisions_store_held(struct writer *writer)
{
    struct decisions *decisions = writer->decisions;
    uint32_t count = 0;
    size_t bytes = 0;
    transaction_begin(writer);
    for (const GList *link = decisions->held_blocks.head; link && bytes < MAX_BYTES_STORED_AT_ONCE;
         link = link->next, count++) {
        insert_block(writer, link->data);
        bytes += held_size(link->data);
    }
    if (!transaction_commit(writer, NULL))
        return false;
    while (count-- > 0)
        drop_oldest_held(decisions);
    if (decisions->held_count == 0)
        decisions->next_store_us =
            g_get_monotonic_time() + DECISIONS_INTERVAL_MS * G_TIME_SPAN_MILLISECOND;
    return true;
}

void decisions_free(struct decisions *decisions)
{
    while (decisions->held_blocks.length)
        drop_oldest_held(decisions);
    g_free(decisions);
}

static bool unpack_stored(struct writer *writer, struct block_header header, uint64_t index,
                          struct pool *pool, struct past_decision *past)
{
    struct pool scratch = {0};
    struct block_contents contents;
    uint32_t move_count = catalog_sizes(writer->working.catalog).of[TABLE_MOVES];
    bool valid = decision_table_read(&writer->sql, header.first_ordinal, pool_allocator(&scratch),
                                     &contents) &&
                 decision_block_unpack(contents.bytes, index, move_count, pool, past);
    if (valid)
        past->closures = stored_inhibitions_read(writer, contents.inhibition_rows);
    else
        sql_damaged(&writer->sql, "a decision is malformed");
    pool_clear(&scratch);
    return valid;
}

static bool is_kept(const struct decisions *decisions, uint64_t ordinal)
{
    return ordinal + decisions->max_kept >= decisions->bounds.next + decisions->held_count;
}

static bool read_held(struct writer *writer, uint64_t id, struct pool *pool,
                      struct past_decision *past)
{
    uint64_t end = writer->decisions->bounds.next;
    for (const GList *link = writer->decisions->held_blocks.head; link; link = link->next) {
        const struct decision_block *block = link->data;
        end += block->count;
        if (id - block->first_id >= block->count ||
            !is_kept(writer->decisions, end - block->count + (id - block->first_id)))
            continue;
        past->closures = closures_ref(block->closures);
        return decision_block_unpack(decision_block_contents(block), id - block->first_id,
                                     UINT32_MAX, pool, past);
    }
    return false;
}

static bool read_stored(struct writer *writer, uint64_t id, struct pool *pool,
                        struct past_decision *past)
{
    struct block_header header;
    if (!decision_table_find_id(&writer->sql, id, &header))
        return false;
    uint64_t index = id - header.first_id;
    return is_kept(writer->decisions, header.first_ordinal + index) &&
           unpack_stored(writer, header, index, pool, past);
}

bool decisions_read(struct writer *writer, uint64_t id, struct pool *pool,
                    struct past_decision *past, GError **error)
{
    if (!read_held(writer, id, pool, past) && !read_stored(writer, id, pool, past))
        return FAIL(error, NOT_FOUND,
                    "decision %" PRIu64 " is not in the log: it is too old, or was not made here",
                    id);
    past->decision->response->decision_id = id;
    return true;
}

static void search_stored(struct sql *sql, struct block_header header, uint64_t oldest,
                          struct decision_search *search)
{
    struct pool scratch = {0};
    struct block_contents contents;
    if (decision_table_read(sql, header.first_ordinal, pool_allocator(&scratch), &contents))
        decision_search_block(
            search,
            (struct searched_block){header.first_id, header.first_ordinal, contents.bytes.records},
            oldest);
    pool_clear(&scratch);
}

bool decisions_search(struct writer *writer, struct decision_search *search)
{
    int64_t deadline = g_get_monotonic_time() + MAX_SEARCH_US;
    uint64_t ordinal = writer->decisions->bounds.next + writer->decisions->held_count;
    uint64_t oldest = ordinal - decisions_status(writer->decisions).kept;
    search->below = MIN(search->below, ordinal);
    for (const GList *link = writer->decisions->held_blocks.tail; link; link = link->prev) {
        const struct decision_block *block = link->data;
        ordinal -= block->count;
        if (ordinal >= search->below)
            continue;
        decision_search_block(search,
                              (struct searched_block){block->first_id, ordinal,
                                                      decision_block_contents(block).records},
                              oldest);
        if (search->count == search->room || g_get_monotonic_time() > deadline)
            return search->below > oldest;
    }
    /* The clock may have been set back, so the order of the blocks says nothing of their times. */
    g_autoptr(Rows) rows = decision_table_rows(&writer->sql, search->below);
    struct block_header header;
    while (search->below > oldest && decision_table_next(&writer->sql, rows, &header)) {
        if (header.last_time_us >= search->since_us && header.first_time_us < search->before_us)
            search_stored(&writer->sql, header, oldest, search);
        else
            search->below = header.first_ordinal;
        if (search->count == search->room || g_get_monotonic_time() > deadline)
            return search->below > oldest;
    }
    return false;
}

uint64_t decisions_check(struct writer *writer)
{
    uint64_t total = 0;
    g_autoptr(Rows) rows = decision_table_rows(&writer->sql, INT64_MAX);
    for (struct block_header header; decision_table_next(&writer->sql, rows, &header);) {
        struct pool pool = {0};
        struct past_decision last = {0};
        if (unpack_stored(writer, header, header.count - 1, &pool, &last))
            closures_unref(last.closures);
        pool_clear(&pool);
        total += header.count;
    }
    return total;
}
