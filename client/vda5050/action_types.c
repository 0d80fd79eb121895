#include "client/vda5050/action_types.h"

#define HANDLING "^(pick|drop|finePositioning|startCharging|stopCharging)$"
/* The standard has no action for a door or a lift, so makers name their own. "lift" alone is
 * usually the forks. */
#define PASSAGE "door|gate|elevator|traffic|(wait|call|request|ride|use|enter).{0,8}lift"
/* The standard's actions that run beside the order, and so explain no stop. */
#define BACKGROUND                                                                                 \
    "^((download|delete)(Map|ZoneSet)|(state|factsheet)Request|logReport|(start|stop)Pause|"       \
    "clear(Instant|Zone)Actions|updateCertificate|trigger)$"

void action_types_init(ActionTypes *types, char **named_holds)
{
    *types = (ActionTypes){
        .handling = g_regex_new(HANDLING, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL),
        .holds = g_regex_new(PASSAGE "|" BACKGROUND, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL),
        .named_holds = named_holds,
    };
}

void action_types_clear(ActionTypes *types)
{
    g_regex_unref(types->handling);
    g_regex_unref(types->holds);
}

static bool is_named_hold(const ActionTypes *types, const char *type)
{
    return types->named_holds && g_strv_contains((const char *const *)types->named_holds, type);
}

bool is_handling(const ActionTypes *types, const VdaState *state)
{
    GHashTableIter actions;
    g_hash_table_iter_init(&actions, state->running_actions);
    for (void *type = NULL; g_hash_table_iter_next(&actions, NULL, &type);)
        if (g_regex_match(types->handling, type, 0, NULL) && !is_named_hold(types, type))
            return true;
    return state->is_charging && !state->is_driving;
}

bool has_ended_a_task(const ActionTypes *types, const VdaState *previous, const VdaState *state)
{
    GHashTableIter actions;
    g_hash_table_iter_init(&actions, previous->running_actions);
    for (void *id = NULL, *type = NULL; g_hash_table_iter_next(&actions, &id, &type);)
        if (!g_hash_table_contains(state->running_actions, id) && !is_named_hold(types, type) &&
            !g_regex_match(types->holds, type, 0, NULL))
            return true;
    return false;
}
