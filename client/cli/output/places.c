#include "client/cli/output/places.h"

#include <math.h>

/* To the millimetre. Adding 0 turns -0 into 0. */
static const char *phrase_metres(double metres)
{
    return phrase("%.12g", round(metres * 1000) / 1000 + 0.0);
}

const char *phrase_pose(const Enad__V1__Pose *pose)
{
    return phrase("%s,%s", phrase_metres(pose->x), phrase_metres(pose->y));
}

const char *phrase_region(const Enad__V1__Region *region)
{
    return phrase("%s,%s,%s,%s", phrase_metres(region->min_x), phrase_metres(region->min_y),
                  phrase_metres(region->max_x), phrase_metres(region->max_y));
}

const char *phrase_code(const Enad__V1__Code *code)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < code->n_bits; i++)
        g_string_append_printf(text, "%s%u", i ? "," : "", code->bits[i]);
    return phrase("%s", text->str);
}

const char *phrase_start(const Enad__V1__PlanStepRequest *request)
{
    if (request->pose)
        return phrase_pose(request->pose);
    return request->node_code ? phrase_code(request->node_code) : request->node;
}

const char *phrase_goals(const Enad__V1__PlanStepRequest *request)
{
    if (request->goal_pose)
        return phrase_pose(request->goal_pose);
    size_t count = request->n_goals + request->n_goal_codes;
    if (count == 0)
        return "the end of the episodes to follow";
    g_autofree const char **goals = g_new(const char *, count);
    for (size_t i = 0; i < count; i++)
        goals[i] = i < request->n_goals ? request->goals[i]
                                        : phrase_code(request->goal_codes[i - request->n_goals]);
    return phrase_names((char *const *)goals, count, request->visit_all ? " and " : " or ");
}
