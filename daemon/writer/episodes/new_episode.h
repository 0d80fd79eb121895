/* An episode of an imprint, on its way into the catalog's IDs and the table's texts. */
#pragma once

#include "daemon/writer/working_copy.h"

/* The row's lists, as the table holds them. */
struct row_texts {
    const char *nodes;
    const char *actions;
    const char *microseconds;
};

struct new_episode {
    const Enad__V1__Episode *episode;
    struct episode_row row;
    struct ids tag_set;
    /* The names were known ahead of the writer, and the texts have been made. */
    bool has_names;
    struct row_texts texts;
};

struct head_start {
    /* One for each episode of the request. */
    struct new_episode *episodes;
    /* The IDs hold as long as the catalog has been truncated no more often than this. */
    uint64_t truncations;
};

/* For any thread, so that the writer has less to do: looks up what the catalog already has. */
struct head_start *new_episodes_prepare(struct catalog *catalog,
                                        const Enad__V1__ImprintRequest *request, struct pool *pool);

/* For the writer: adds to the catalog what it lacks, and gives the row its lists and annotation. */
void new_episode_register(struct new_episode *new, struct catalog *catalog, struct pool *pool);

struct row_texts format_row(const struct episode_row *row, GString *scratch, struct pool *pool);
