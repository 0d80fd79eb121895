/* A plan view of the arena. */
#pragma once

#include "client/cli/drawings/svg.h"

typedef struct {
    const Enad__V1__Arena *arena;
    Enad__V1__Inhibition *const *inhibitions;
    size_t inhibition_count;
    /* A plan between poses, or both NULL. */
    const Enad__V1__PlanStepRequest *request;
    const Enad__V1__PlanStepResponse *answer;
} ArenaScene;

bool write_arena_svg(const ArenaScene *scene, const char *path, GError **error);
