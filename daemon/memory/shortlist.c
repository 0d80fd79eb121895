#include "daemon/memory/shortlist.h"

int compare_terms(const void *left, const void *right)
{
    const struct term *a = left;
    const struct term *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return is_newer(b->recency, a->recency) - is_newer(a->recency, b->recency);
}

void shortlist_finish(struct shortlist *list)
{
    g_array_sort(list->terms, compare_terms);
    if (list->terms->len < list->limit || list->limit == 0)
        return;
    g_array_set_size(list->terms, (guint)list->limit);
    list->full = true;
    list->floor = g_array_index(list->terms, struct term, list->limit - 1);
}

void shortlist_offer(struct shortlist *list, struct episode episode, double weight)
{
    if (list->limit == 0 || (list->full && weight <= list->floor.weight &&
                             !is_newer(segment_newest(episode.segment), list->floor.recency)))
        return;
    struct term term = {weight, episode_recency(episode), episode};
    if (list->full && compare_terms(&term, &list->floor) > 0)
        return;
    g_array_append_val(list->terms, term);
    if (list->terms->len >= (list->full ? 2 : 1) * list->limit)
        shortlist_finish(list);
}

GArray *shortlist_newest(const struct memory *memory, struct episode_set set, uint32_t count)
{
    struct shortlist list = {.terms = terms_new(), .limit = count};
    struct scan scan;
    scan_begin(&scan, (struct scan_filter){memory, .every_episode = true, .set = set,
                                           .wanted = count, .headers_only = true});
    for (struct episode episode; scan_next(&scan, &episode); shortlist_hurry(&list, &scan))
        shortlist_offer(&list, episode, 1);
    shortlist_finish(&list);
    return list.terms;
}
