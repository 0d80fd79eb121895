#include "client/import/step_log/mending.h"

#include "client/import/store/unfinished.h"

static const Row *find_row(const Timeline *timeline, uint32_t track, int64_t time, const char *from)
{
    for (size_t i = timeline_seek(timeline, track, time); i < timeline->rows->len; i++) {
        const Row *row = timeline_row(timeline, i);
        if (row->track != track || row->time != time)
            break;
        if (row->step.from && (!from || g_str_equal(row->step.from, from)))
            return row;
    }
    return NULL;
}

static bool goes_on(const char *cut, const char *whole)
{
    return whole && g_str_has_prefix(whole, cut ? cut : "") && g_strcmp0(cut, whole) != 0;
}

/* An older copy of the log may be cut even shorter. */
static bool may_be_cut(const Timeline *timeline, const Row *row)
{
    const Row *last = shape_is_visits(timeline->log->shape) ? row + 1 : row;
    return unfinished_line_of(timeline->log->text).log_bytes &&
           last->line == timeline->log->last_line;
}

static bool completes(const Timeline *timeline, const Row *row, const Step *cut, bool tags_differ)
{
    if (!row->is_step || (row_holds(row, cut) && !tags_differ))
        return false;
    /* Cut coordinates give any name. */
    bool may_go_there =
        timeline->log->shape == SHAPE_POSES || g_strcmp0(cut->to, row->step.to) == 0;
    return goes_on(cut->to, row->step.to) || (may_go_there && !may_be_cut(timeline, row));
}

OwnedEpisode *mend_last_step(const Timeline *timeline, const DatedRun *run)
{
    Episode episode = *run->episode;
    size_t steps = episode_step_count(&episode);
    if (steps == 0)
        return NULL;
    Step last = episode_step(&episode, steps - 1);
    const Row *row = find_row(timeline, run->track, run->last_step_time, last.from);
    if (row) {
        /* A cut tag makes a step an episode of its own. */
        bool tags_differ = steps == 1 && !same_tags(row->tags, g_strv_length(row->tags), &episode);
        if (!completes(timeline, row, &last, tags_differ))
            return NULL;
        last = row->step;
        episode.tags = tags_differ ? row->tags : episode.tags;
        episode.n_tags = tags_differ ? g_strv_length(row->tags) : episode.n_tags;
    } else {
        /* The window may begin with the very visit that was cut. */
        row = find_row(timeline, run->track, run->last_step_time + last.micros, NULL);
        if (timeline->log->shape != SHAPE_VISITS || !row || !goes_on(last.to, row->step.from))
            return NULL;
        last.action = g_strcmp0(last.action, last.to) == 0 ? "" : last.action;
        last.to = row->step.from;
    }
    g_auto(Draft) draft;
    draft_init(&draft);
    draft_begin(&draft, episode.nodes[0]);
    for (size_t i = 0; i < steps; i++) {
        Step step = i + 1 < steps ? episode_step(&episode, i) : last;
        draft_add_step(&draft, &step);
    }
    draft_lend(&draft, &episode);
    return episode_copy(&episode);
}
