/* Finds the edges that a report lists. All edges are surveyed, and the likely ones then studied. */
#pragma once

#include "daemon/report/ranking.h"
#include "daemon/report/study.h"

struct findings {
    /* Of all edges together. */
    struct tally total;
    int64_t lost_ms;
    /* Of struct edge_study, and two rankings whose indexes point there. */
    GArray *studies;
    GArray *costliest;
    GArray *failing;
};

struct finding_limits {
    uint32_t rows;
    uint32_t examples;
    /* An edge that was tried is among the costliest even if it lost no time. */
    bool lists_all;
};

struct findings findings_new(struct survey_order order, struct finding_limits limits);
void findings_clear(struct findings *findings);

struct changes {
    /* Of struct edge_study twice, of struct contrast, and a ranking whose indexes point there. */
    GArray *before;
    GArray *after;
    GArray *contrasts;
    GArray *surest;
};

/* The orders differ only in their episodes. */
struct changes find_changes(struct survey_order before, struct survey_order after, uint32_t rows);
void changes_clear(struct changes *changes);
