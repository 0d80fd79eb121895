#include "client/import/step_log/pieces.h"

enum {
    /* How many late rows may have come between two steps of a stored episode. */
    MAX_ROWS_BETWEEN = 1000,
};

/* The row at this index, if it is in the piece's track. */
static Row *row_of_piece(const Timeline *timeline, const Piece *piece, size_t index)
{
    Row *row = index < timeline->rows->len ? timeline_row(timeline, index) : NULL;
    return row && row->track == timeline_row(timeline, piece->first_row)->track ? row : NULL;
}

/* Where to search for the piece's next step. Rows of the same time may be in any order. */
static size_t search_start(const Timeline *timeline, const Piece *piece)
{
    size_t start = MAX(piece->next_row, piece->first_row + 1) - 1;
    const Row *last = timeline_row(timeline, start);
    while (start > 0 && start + MAX_ROWS_BETWEEN > piece->next_row &&
           row_of_piece(timeline, piece, start - 1) &&
           timeline_row(timeline, start - 1)->time == last->time)
        start--;
    return start;
}

static bool take_row(const Timeline *timeline, Piece *piece, const Step *step, size_t index)
{
    Row *row = row_of_piece(timeline, piece, index);
    if (!row || row->is_stored || !row_holds(row, step) ||
        !same_tags(row->tags, g_strv_length(row->tags), piece->episode))
        return false;
    row->is_stored = true;
    piece->next_row = index + 1;
    return true;
}

/* Late visits may have split a stored step in several. Those are new, and the piece goes on. */
static bool skip_split_step(const Timeline *timeline, Piece *piece, const Step *step)
{
    const Row *first = row_of_piece(timeline, piece, piece->next_row);
    if (!shape_is_visits(timeline->log->shape) || !first ||
        g_strcmp0(first->step.from, step->from) != 0)
        return false;
    for (size_t i = piece->next_row; timeline_continues(timeline, i); i++) {
        const Row *row = timeline_row(timeline, i + 1);
        int64_t taken = row->time + row->step.micros - first->time;
        if (taken > step->micros)
            break;
        if (taken == step->micros && g_strcmp0(row->step.to, step->to) == 0) {
            piece->split_row = first;
            piece->next_row = i + 2;
            return true;
        }
    }
    return false;
}

static bool match_step(const Timeline *timeline, Piece *piece)
{
    Step step = episode_step(piece->episode, piece->next_step);
    if (take_row(timeline, piece, &step, piece->next_row))
        return true;
    if (!timeline_has_clock(timeline))
        return false;
    if (skip_split_step(timeline, piece, &step))
        return true;
    size_t start = search_start(timeline, piece);
    const Row *last = timeline_row(timeline, start);
    int64_t latest = last->time;
    if (piece->next_step > 0)
        latest += MAX(episode_step(piece->episode, piece->next_step - 1).micros, 0) +
                  timeline->gap_micros;
    for (size_t i = start; i < piece->next_row + MAX_ROWS_BETWEEN; i++) {
        const Row *row = row_of_piece(timeline, piece, i);
        if (!row || row->time > latest)
            break;
        if (take_row(timeline, piece, &step, i))
            return true;
    }
    return false;
}

Match match_piece(const Timeline *timeline, Piece *piece, size_t limit)
{
    for (; piece->next_step < MIN(limit, episode_step_count(piece->episode)); piece->next_step++) {
        if (match_step(timeline, piece))
            continue;
        const Row *row = row_of_piece(timeline, piece, piece->next_row);
        if (!row)
            return MATCH_CUT_SHORT;
        if (row->is_step && !row->is_stored &&
            (piece->next_step == 0 || timeline_row_after(timeline, piece->next_row - 1)))
            return MATCH_DIFFERS;
        piece->next_row++;
    }
    const Row *first = timeline_row(timeline, piece->first_row);
    bool other_lone_visit = episode_step_count(piece->episode) == 0 &&
                            !g_str_equal(piece->episode->nodes[0], first->step.from);
    return other_lone_visit ? MATCH_DIFFERS : MATCH_SAME;
}
