/* enactl arena and enactl arena define. */
#include "client/cli/arguments/values.h"
#include "client/cli/commands/commands.h"
#include "client/cli/drawings/arena_svg.h"
#include "client/cli/output/places.h"
#include "client/formats/messages/arena_file.h"

static void print_arena(const Enad__V1__Arena *arena)
{
    say("Bounds:       %s, with %s", phrase_region(arena->bounds),
        phrase_count(arena->n_walls, "wall"));
    say("Paths:        %g m clear of walls, and to within %g m of the goal", arena->clearance,
        arena->goal_tolerance);
    say("Waypoints:    %zu", arena->n_waypoints);
    say("Place cells:  %zu, with a field scale of %g m and a threshold of %g", arena->n_place_cells,
        arena->field_scale, arena->field_threshold);
}

static bool draw(EnadClient *client, const Enad__V1__Arena *arena, const char *path, GError **error)
{
    g_autoptr(Response) response = fetch_inhibitions(client, error);
    return response &&
           write_arena_svg(
               &(ArenaScene){.arena = arena,
                             .inhibitions = response->list_inhibitions->inhibitions,
                             .inhibition_count = response->list_inhibitions->n_inhibitions},
               path, error);
}

bool run_arena(Invocation *invocation, GError **error)
{
    char *svg = NULL;
    const GOptionEntry options[] = {
        TEXT_OPTION("svg", &svg, "FILE", "Draw it, with its closed regions"),
        G_OPTION_ENTRY_NULL,
    };
    if (!parse_arguments(invocation, OPTION_TABLES(options), error))
        return false;
    g_autoptr(Response) response = fetch_arena(invocation->client, error);
    if (!response)
        return false;
    if (!is_standard_output(svg) && !print_if_json(invocation, &response->get_arena->base))
        print_arena(response->get_arena->arena);
    return !svg || draw(invocation->client, response->get_arena->arena, svg, error);
}

bool run_arena_define(Invocation *invocation, GError **error)
{
    char *encoding = NULL;
    const GOptionEntry options[] = {ENCODING_OPTION(&encoding), G_OPTION_ENTRY_NULL};
    if (!parse_arguments(invocation, OPTION_TABLES(options), error))
        return false;
    Enad__V1__DefineArenaRequest request = ENAD__V1__DEFINE_ARENA_REQUEST__INIT;
    Text *text = text_open(invocation->operands[0], encoding, error);
    request.arena = text ? read_arena(text, error) : NULL;
    g_clear_pointer(&text, text_free);
    if (!request.arena) {
        g_prefix_error(error, "%s: ", invocation->operands[0]);
        return false;
    }
    g_autoptr(Response) response =
        call_daemon(invocation->client, REQUEST(DEFINE_ARENA, define_arena, &request), error);
    enad__v1__arena__free_unpacked(request.arena, NULL);
    if (!response || !check_has_arena(response->define_arena->arena, error))
        return false;
    if (!print_if_json(invocation, &response->define_arena->base))
        print_arena(response->define_arena->arena);
    return true;
}
