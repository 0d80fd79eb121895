/* A small site, taken through the stages of a plan one by one. */
#pragma once

#include "daemon/evidence/votes.h"
#include "daemon/route/choice.h"
#include "daemon/writer/working_copy.h"

struct stages {
    struct pool pool;
    struct working_copy working;
    struct memory *memory;
    struct selection selection;
    struct estimates *estimates;
    struct knowledge knowledge;
    struct prices *prices;
    struct ids goals;
    struct marks marks;
    struct votes *votes;
    struct policy policy;
};

/* `runs` are separated by semicolons. Each is a list of nodes, perhaps after a count such as "3x".
 * "B=10" is reached in 10 s, and "go>B" by the action "go". "?" is an unknown end. All start at one
 * instant, a year before the departure. The IDs count from 1. `closed` names a node, or is NULL. */
struct stages *stages_new(const char *runs, const char *goal, const char *closed);
void stages_free(struct stages *stages);

typedef struct stages Stages;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stages, stages_free)

uint32_t node_of(const struct stages *stages, const char *name);
uint32_t action_of(const struct stages *stages, const char *node, const char *name);

/* Such as "3 1", in the stages' pool. */
char *list_ids(struct stages *stages, struct evidence evidence);
