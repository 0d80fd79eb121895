#include "daemon/writer/episodes/tidying.h"

#include "daemon/base/scratch.h"
#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/episodes/key_index.h"
#include "daemon/writer/episodes/stored_w.h"
#include "daemon/writer/episodes/sweep.h"
#include "daemon/writer/stored_catalog.h"
#include "storage/segment_table.h"

enum {
    /* It waits for a lull in the forgetting, but not for ever. */
    LULL_US = G_USEC_PER_SEC,
    LONGEST_WAIT_US = 60 * G_USEC_PER_SEC,
    LOOK_US = 100 * 1000,
    RETRY_US = 10 * G_USEC_PER_SEC,
    /* Whoever forgets so many, and one in so many, may need the room at once. */
    URGENT_COUNT = 1000,
    URGENT_SHARE = 16,
    STALE_KEY_SHARE = 4,
};

struct tidying tidying_begin(void)
{
    return (struct tidying){g_get_monotonic_time() + LULL_US, .latest_us = INT64_MAX};
}

void tidying_note_removal(struct tidying *tidying, uint64_t count, uint64_t of_all)
{
    int64_t now = g_get_monotonic_time();
    tidying->removed += count;
    tidying->stale_keys += count;
    bool is_urgent = tidying->removed >= MAX(URGENT_COUNT, of_all / URGENT_SHARE);
    tidying->latest_us = MIN(tidying->latest_us, is_urgent ? now : now + LONGEST_WAIT_US);
    tidying->due_us = MIN(now + LULL_US, tidying->latest_us);
}

static bool shrink_segment(struct writer *writer, uint32_t index)
{
    const struct segment *segment = writer->working.segments->pdata[index];
    scratch_reserve(draft_bytes_for(segment));
    struct segment *remainder = draft_remainder(segment);
    scratch_release(draft_bytes_for(segment));
    transaction_begin(writer);
    stored_w_replace(writer, segment, remainder);
    if (!transaction_commit(writer, NULL)) {
        g_clear_pointer(&remainder, segment_unref);
        return false;
    }
    working_copy_shrink_segment(&writer->working, index, remainder);
    transaction_publish(writer);
    return true;
}

static bool free_the_rest(struct writer *writer)
{
    struct tidying *tidying = &writer->episodes->tidying;
    struct catalog *rest =
        sweep_catalog(writer, tidying->expired == 0 || tidying->removed > tidying->expired);
    if (!rest && gap_table_is_empty(&writer->sql))
        return sql_finish(&writer->sql, NULL);
    transaction_begin(writer);
    stored_w_drop_outdated(writer);
    gap_table_clear(&writer->sql);
    if (rest)
        stored_catalog_replace(&writer->sql, writer->working.catalog, rest);
    if (!transaction_commit(writer, NULL)) {
        g_clear_pointer(&rest, catalog_unref);
        return false;
    }
    if (rest) {
        working_copy_replace_catalog(&writer->working, rest);
        transaction_publish(writer);
    }
    if (tidying->stale_keys > writer->memory->episode_count / STALE_KEY_SHARE) {
        g_clear_pointer(&writer->episodes->keys, key_index_free);
        tidying->stale_keys = 0;
    }
    sql_give_space_back(&writer->sql);
    /* The episodes are gone either way. */
    (void)sql_finish(&writer->sql, NULL);
    return true;
}

static bool take_step(struct writer *writer)
{
    const GPtrArray *segments = writer->working.segments;
    for (uint32_t i = 0; i < segments->len; i++)
        if (((const struct segment *)segments->pdata[i])->forgotten)
            return shrink_segment(writer, i);
    if (!free_the_rest(writer))
        return false;
    struct tidying *tidying = &writer->episodes->tidying;
    *tidying = (struct tidying){INT64_MAX, INT64_MAX, .stale_keys = tidying->stale_keys};
    return true;
}

int64_t tidying_go_on(struct writer *writer)
{
    struct tidying *tidying = &writer->episodes->tidying;
    int64_t late_us = g_get_monotonic_time() - tidying->due_us;
    /* Such work also holds a version, and with it every segment that is replaced meanwhile. */
    if (late_us >= 0 && late_us < LONGEST_WAIT_US && scratch_is_in_use())
        return g_get_monotonic_time() + LOOK_US;
    if (late_us >= 0 && !take_step(writer))
        tidying->due_us = g_get_monotonic_time() + RETRY_US;
    return tidying->due_us;
}

void tidying_finish(struct writer *writer)
{
    while (writer->episodes->tidying.removed && take_step(writer))
        continue;
}
