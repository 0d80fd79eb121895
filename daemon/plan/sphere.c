#include "daemon/plan/sphere.h"

#include "daemon/paper/cognitive_map.h"
#include "daemon/plan/query.h"

bool draw_sphere(const struct workspace *workspace, const Enad__V1__GetCognitiveMapRequest *request,
                 Enad__V1__GetCognitiveMapResponse *response)
{
    const struct memory *memory = workspace->memory;
    struct pool *pool = workspace->pool;
    struct selection selection;
    selection_init(&selection, memory, request->context, NULL, pool);
    struct restrictions restrictions = {
        .avoided_nodes = find_nodes(memory, request->avoid, request->n_avoid, pool),
        .ceilings = request->ceilings,
        .ceiling_count = request->n_ceilings,
        .context = request->context,
        .ignores_map = true,
    };
    struct barriers barriers = barriers_raise(memory, &restrictions, (struct ids){0}, pool);
    struct marks marks = marks_new(memory->topology, (struct ids){0}, barriers.blocked_moves, pool);
    response->unknown_tags =
        selection_unknown_tags(memory, request->context, NULL, pool, &response->n_unknown_tags);
    return cognitive_map(&selection, &marks, workspace->cancelled, pool, response,
                         workspace->error);
}
