#include "daemon/writer/episodes/listing.h"

#include <inttypes.h>

#include "daemon/memory/selection.h"
#include "daemon/writer/episodes/episodes.h"
#include "daemon/writer/site/present_names.h"
#include "proto/contract.h"

enum {
    DEFAULT_PAGE_SIZE = 100,
    /* With one more episode of the largest size, a page still fits in a frame. */
    MAX_PAGE_BYTES = 2 << 20,
    /* Bounds how long a page with few matches keeps writes waiting. */
    MAX_MOVES_SEARCHED = 1 << 22,
};

struct page {
    struct writer *writer;
    struct pool *pool;
    Enad__V1__ListEpisodesResponse *response;
    struct selection selection;
    struct window dates;
    bool filters_by_node;
    bool present_names;
    uint32_t node;
    size_t size;
    size_t bytes;
    size_t moves_searched;
};

static bool visits_node(struct page *page, struct episode episode)
{
    const struct move *moves = page->writer->memory->topology->moves;
    struct range range = episode_moves(episode);
    page->moves_searched += range.end - range.begin;
    for (uint32_t i = range.begin; i < range.end; i++)
        if (moves[episode_move_at(episode, i)].to == page->node)
            return true;
    return false;
}

/* Returns false, leaving the episode for the next page, if this one is finished. */
static bool offer(struct page *page, struct episode episode)
{
    Enad__V1__ListEpisodesResponse *response = page->response;
    uint64_t sequence = episode_get(episode, COLUMN_SEQUENCE);
    bool searched_enough = page->moves_searched++ > MAX_MOVES_SEARCHED;
    if (!searched_enough && (selection_depth(&page->selection, episode) == 0 ||
                             !window_holds(page->dates, episode_stated_start(episode)) ||
                             (page->filters_by_node && !visits_node(page, episode))))
        return true;
    if (searched_enough || response->n_episodes == page->size || page->bytes > MAX_PAGE_BYTES) {
        response->next_page_token = pool_printf(page->pool, "%" PRIu64, sequence - 1);
        return false;
    }
    Enad__V1__Episode *stored = episodes_read(page->writer, sequence, page->pool);
    if (!stored)
        return false;
    if (page->present_names)
        present_names_apply(page->writer, stored);
    else
        present_names_leave(stored);
    response->episodes[response->n_episodes++] = stored;
    page->bytes += enad__v1__episode__get_packed_size(stored);
    return true;
}

static void offer_named(struct page *page, const Enad__V1__ListEpisodesRequest *request,
                        uint64_t after)
{
    g_autoptr(GArray) sequences = sequences_new();
    for (size_t i = 0; i < request->n_keys; i++)
        episodes_with_key(page->writer, request->keys[i], sequences);
    for (size_t i = 0; i < request->n_episode_ids; i++) {
        uint64_t sequence = episodes_find_id(page->writer, request->episode_ids[i]);
        if (sequence)
            g_array_append_val(sequences, sequence);
    }
    sequences_make_set(sequences);
    for (uint32_t i = 0; i < sequences->len; i++) {
        uint64_t sequence = g_array_index(sequences, uint64_t, i);
        struct episode episode;
        if (sequence > after && memory_seek(page->writer->memory, sequence, &episode) &&
            !offer(page, episode))
            return;
    }
}

static void offer_all(struct page *page, uint64_t after)
{
    for (struct episode episode; memory_seek(page->writer->memory, after + 1, &episode);
         after = segment_last_sequence(episode.segment))
        for (; episode_find_kept(&episode); episode.index++)
            if (!offer(page, episode))
                return;
}

void listing_fill_page(struct writer *writer, const Enad__V1__ListEpisodesRequest *request,
                       uint64_t after, struct pool *pool, Enad__V1__ListEpisodesResponse *response)
{
    const struct memory *memory = writer->memory;
    struct page page = {
        .writer = writer,
        .pool = pool,
        .response = response,
        .present_names = request->present_names,
        .filters_by_node = *request->node != '\0',
        .node = memory_find_node(memory, request->node),
        .size = request->page_size ? request->page_size : DEFAULT_PAGE_SIZE,
    };
    selection_init(&page.selection, memory, request->context, NULL, pool);
    page.dates = selection_take_dates(&page.selection);
    response->unknown_tags =
        selection_unknown_tags(memory, request->context, NULL, pool, &response->n_unknown_tags);
    response->episodes = POOL_ARRAY(pool, Enad__V1__Episode *, page.size);
    if (page.present_names && after == 0)
        present_names_list_renamings(memory, pool, response);
    if (page.filters_by_node && page.node == NOWHERE)
        return;
    G_GNUC_UNUSED g_autoptr(Rows) reading = sql_keep_reading(&writer->sql);
    if (request->n_keys || request->n_episode_ids)
        offer_named(&page, request, after);
    else
        offer_all(&page, after);
}
