/* Marks the rows that a stored episode holds, from the row under whose key it was found. */
#pragma once

#include "client/import/step_log/timeline.h"

/* A stored episode, and how far it has been matched. */
typedef struct {
    const Episode *episode;
    size_t first_row;
    size_t next_row;
    size_t next_step;
    /* The latest row at which late visits split one of its steps, or NULL. */
    const Row *split_row;
} Piece;

typedef enum {
    MATCH_SAME,
    /* The log ends first, as an older copy does. */
    MATCH_CUT_SHORT,
    MATCH_DIFFERS,
} Match;

/* Matches the piece's steps up to `limit`. A row that has turned bad is passed over. */
Match match_piece(const Timeline *timeline, Piece *piece, size_t limit);
