/* enactl cognitive-map. */
#include "client/cli/arguments/values.h"
#include "client/cli/commands/commands.h"
#include "client/cli/drawings/globe_svg.h"
#include "client/cli/options/context_options.h"

static const char *phrase_summary(const Enad__V1__GetCognitiveMapResponse *map)
{
    const char *counts = phrase("%s from %s.", phrase_count(map->n_points, "node"),
                                phrase_count(map->episode_count, "episode"));
    if (map->n_points == 0 || map->n_explained_variance < 3)
        return counts;
    const double *shares = map->explained_variance;
    return phrase("%s The axes hold %.0f%%, %.0f%% and %.0f%% of the variance.", counts,
                  100 * shares[0], 100 * shares[1], 100 * shares[2]);
}

static void print_points(const Enad__V1__GetCognitiveMapResponse *map)
{
    if (map->n_points == 0)
        return;
    Table table = table_new("NODE|X|Y|Z");
    for (size_t i = 0; i < map->n_points; i++) {
        const Enad__V1__MapPoint *point = map->points[i];
        table_add(&table, point->node, phrase("% .4f", point->x), phrase("% .4f", point->y),
                  phrase("% .4f", point->z), NULL);
    }
    table_print(&table);
}

bool run_cognitive_map(Invocation *invocation, GError **error)
{
    Enad__V1__GetCognitiveMapRequest request = ENAD__V1__GET_COGNITIVE_MAP_REQUEST__INIT;
    ContextOptions context;
    context_options_init(&context);
    char **ceilings = NULL;
    char *svg = NULL;
    const GOptionEntry options[] = {
        AVOID_OPTION(&request.avoid),
        CEILING_OPTION(&ceilings),
        TEXT_OPTION("svg", &svg, "FILE", "Draw the sphere, in place of the coordinates"),
        G_OPTION_ENTRY_NULL,
    };
    if (!parse_arguments(invocation, OPTION_TABLES(context.entries, options), error) ||
        !parse_ceilings(invocation, ceilings, &request.ceilings, &request.n_ceilings, error))
        return false;
    request.n_avoid = count_of(request.avoid);
    request.context = context_options_finish(&context, error);
    if (!request.context)
        return false;
    g_autoptr(Response) response = call_daemon(
        invocation->client, REQUEST(GET_COGNITIVE_MAP, get_cognitive_map, &request), error);
    if (!response)
        return false;
    const Enad__V1__GetCognitiveMapResponse *map = response->get_cognitive_map;
    warn_of_unknown_tags(map->unknown_tags, map->n_unknown_tags);
    if (!is_standard_output(svg) && !print_if_json(invocation, &map->base)) {
        say("%s", phrase_summary(map));
        if (!svg)
            print_points(map);
    }
    return !svg || write_globe_svg(map, phrase_summary(map), svg, error);
}
