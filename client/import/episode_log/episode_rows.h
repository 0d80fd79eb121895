/* Reads a log with a row per episode. */
#pragma once

#include "client/import/episode/episode.h"
#include "client/import/log/log.h"

/* Borrows from the record and the draft. */
typedef struct {
    Episode episode;
    const char *robot;
    const char *label;
    Moment start;
} EpisodeRow;

/* Returns false if the record has a problem. */
bool read_episode_row(Log *log, Record *record, Draft *draft, EpisodeRow *row);
