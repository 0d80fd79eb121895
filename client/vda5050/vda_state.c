#include "client/vda5050/vda_state.h"

#include <math.h>
#include <string.h>

#include "client/formats/tables/json_reader.h"
#include "client/formats/values/dates.h"
#include "proto/contract.h"

enum {
    /* yajl frees a tree by recursion. */
    MAX_NESTING = 100,
};

/* NULL if the field is missing or null. */
static yajl_val member(yajl_val object, const char *name)
{
    yajl_val value = yajl_tree_get(object, (const char *[]){name, NULL}, yajl_t_any);
    return YAJL_IS_NULL(value) ? NULL : value;
}

static const char *text_of(yajl_val value)
{
    if (YAJL_IS_NUMBER(value))
        return value->u.number.r;
    return YAJL_IS_STRING(value) ? value->u.string : NULL;
}

static yajl_val either_member(yajl_val object, const char *version_2, const char *version_3)
{
    yajl_val value = member(object, version_2);
    return value ? value : member(object, version_3);
}

static size_t length_of(yajl_val list)
{
    return YAJL_IS_ARRAY(list) ? list->u.array.len : 0;
}

static bool is_either(const char *text, const char *one, const char *other)
{
    return text && (g_ascii_strcasecmp(text, one) == 0 || g_ascii_strcasecmp(text, other) == 0);
}

static Spot read_spot(yajl_val json)
{
    yajl_val x = member(json, "x");
    yajl_val y = member(json, "y");
    const char *map = text_of(member(json, "mapId"));
    Spot spot = {.map = map && *map ? g_str_hash(map) : 0};
    if (YAJL_IS_DOUBLE(x) && YAJL_IS_DOUBLE(y) &&
        !YAJL_IS_FALSE(either_member(json, "positionInitialized", "localized")))
        spot = (Spot){true, YAJL_GET_DOUBLE(x), YAJL_GET_DOUBLE(y), spot.map};
    return spot;
}

double spot_distance(Spot one, Spot other)
{
    return one.is_known && other.is_known && one.map == other.map
               ? hypot(one.x - other.x, one.y - other.y)
               : NAN;
}

static bool read_text(yajl_val object, const char *name, const char **text, GError **error)
{
    *text = text_of(member(object, name));
    if (!*text)
        return FAIL(error, INVALID_ARGUMENT, "%s is missing, or is not text", name);
    return check_text(name, *text, MAX_NAME_BYTES, error);
}

static bool read_count(yajl_val object, const char *name, int64_t *count, GError **error)
{
    const char *text = text_of(member(object, name));
    char *end = NULL;
    double value = text ? g_ascii_strtod(text, &end) : -1;
    if (!(value >= 0 && value < 1e15) || end == text || *end || value != (double)(int64_t)value)
        return FAIL(error, INVALID_ARGUMENT, "%s is missing, or is not a whole number", name);
    *count = (int64_t)value;
    return true;
}

static bool read_time(VdaState *state, GError **error)
{
    const char *text = NULL;
    if (!read_text(state->json, "timestamp", &text, error))
        return false;
    g_auto(DateStyle) style;
    date_style_init(&style, NULL, NULL, NULL);
    Moment moment;
    if (!parse_moment(&style, text, 0, &moment, NULL) || moment.kind != MOMENT_INSTANT ||
        moment.micros <= 0)
        return FAIL(error, INVALID_ARGUMENT,
                    "timestamp '%s' is not a time such as 2024-03-31T14:05:00.25Z", text);
    state->time = moment.micros;
    return true;
}

static int compare_parts(const void *one, const void *other)
{
    return COMPARE(((const OrderPart *)one)->sequence, ((const OrderPart *)other)->sequence);
}

static bool read_parts(yajl_val json, const char *name, const char *id_name, GArray *parts,
                       GError **error)
{
    yajl_val list = member(json, name);
    if (list && !YAJL_IS_ARRAY(list))
        return FAIL(error, INVALID_ARGUMENT, "%s is not a list", name);
    for (size_t i = 0; list && i < list->u.array.len; i++) {
        yajl_val entry = list->u.array.values[i];
        OrderPart part = {.is_released = YAJL_IS_TRUE(member(entry, "released")),
                          .position = read_spot(member(entry, "nodePosition"))};
        if (!read_text(entry, id_name, &part.id, error) ||
            !read_count(entry, "sequenceId", &part.sequence, error)) {
            g_prefix_error(error, "%s[%zu]: ", name, i);
            return false;
        }
        g_array_append_val(parts, part);
    }
    g_array_sort(parts, compare_parts);
    return true;
}

/* The first object of the list whose `name` is `text`, or NULL. */
static yajl_val find_entry(yajl_val list, const char *name, const char *text)
{
    for (size_t i = 0; i < length_of(list); i++)
        if (g_strcmp0(text_of(member(list->u.array.values[i], name)), text) == 0)
            return list->u.array.values[i];
    return NULL;
}

static const char *find_unreachable_node(yajl_val json)
{
    yajl_val error = find_entry(member(json, "errors"), "errorType", "NODE_UNREACHABLE");
    yajl_val reference = find_entry(member(error, "errorReferences"), "referenceKey", "nodeId");
    return text_of(member(reference, "referenceValue"));
}

static void read_actions(VdaState *state, const char *name)
{
    yajl_val list = member(state->json, name);
    state->lists_actions |= list != NULL;
    for (size_t i = 0; i < length_of(list); i++) {
        yajl_val action = list->u.array.values[i];
        const char *id = text_of(member(action, "actionId"));
        const char *type = text_of(member(action, "actionType"));
        const char *status = text_of(member(action, "actionStatus"));
        if (is_either(status, "FINISHED", "FAILED"))
            state->ended_actions++;
        else if (id && status && g_ascii_strcasecmp(status, "WAITING") != 0)
            g_hash_table_insert(state->running_actions, (char *)id, (char *)(type ? type : ""));
    }
}

/* A protective field, and the stop that lifts itself once it is clear, are part of traffic. */
static bool is_halted(const VdaState *state)
{
    yajl_val stop =
        either_member(member(state->json, "safetyState"), "eStop", "activeEmergencyStop");
    yajl_val errors = member(state->json, "errors");
    bool has_fault =
        find_entry(errors, "errorLevel", "FATAL") || find_entry(errors, "errorLevel", "CRITICAL");
    return YAJL_IS_TRUE(member(state->json, "paused")) ||
           is_either(text_of(stop), "MANUAL", "REMOTE") || (has_fault && !state->is_driving);
}

/* These fields only refine what is learnt, so a message is not refused for them. */
static void read_circumstances(VdaState *state)
{
    yajl_val json = state->json;
    yajl_val loads = member(json, "loads");
    read_count(json, "orderUpdateId", &state->order_update, NULL);
    state->unreachable = find_unreachable_node(json);
    state->position = read_spot(either_member(json, "agvPosition", "mobileRobotPosition"));
    read_actions(state, "actionStates");
    read_actions(state, "instantActionStates");
    read_actions(state, "zoneActionStates");
    state->loads = loads ? (int)length_of(loads) : -1;
    state->follows_orders = is_either(state->mode, "AUTOMATIC", "SEMIAUTOMATIC");
    state->is_speed_manual = g_ascii_strcasecmp(state->mode, "SEMIAUTOMATIC") == 0;
    state->is_driving = YAJL_IS_TRUE(member(json, "driving"));
    state->is_charging =
        YAJL_IS_TRUE(member(either_member(json, "batteryState", "powerSupply"), "charging"));
    state->is_halted = is_halted(state);
}

static bool read_state(VdaState *state, GError **error)
{
    yajl_val json = state->json;
    if (!read_text(json, "manufacturer", &state->manufacturer, error) ||
        !read_text(json, "serialNumber", &state->serial, error) ||
        !check_name("serialNumber", state->serial, error) ||
        !read_count(json, "headerId", &state->header, error) || !read_time(state, error) ||
        !read_text(json, "orderId", &state->order, error) ||
        !read_text(json, "lastNodeId", &state->last_node.id, error) ||
        !read_count(json, "lastNodeSequenceId", &state->last_node.sequence, error) ||
        !read_text(json, "operatingMode", &state->mode, error))
        return false;
    read_circumstances(state);
    return read_parts(json, "nodeStates", "nodeId", state->nodes, error) &&
           read_parts(json, "edgeStates", "edgeId", state->edges, error);
}

/* Orders, instant actions, connection, visualization and factsheets share only the header. */
static bool is_of_another_topic(yajl_val json)
{
    return member(json, "headerId") && !member(json, "lastNodeId") &&
           !member(json, "lastNodeSequenceId") && !member(json, "nodeStates");
}

static bool is_nested_too_deeply(const char *json)
{
    int depth = 0;
    for (bool in_string = false; *json && depth <= MAX_NESTING; json++) {
        if (in_string && *json == '\\' && json[1])
            json++;
        else if (*json == '"')
            in_string = !in_string;
        else if (!in_string)
            depth += (*json == '[' || *json == '{') - (*json == ']' || *json == '}');
    }
    return depth > MAX_NESTING;
}

static yajl_val parse_payload(const char *payload, GError **error)
{
    char cause[128] = "";
    yajl_val json = NULL;
    if (is_nested_too_deeply(payload))
        (void)FAIL(error, INVALID_ARGUMENT, "is nested more than %d deep", MAX_NESTING);
    else if (json_has_half_a_character(payload, strlen(payload)) || strstr(payload, "\\u0000"))
        (void)FAIL(error, INVALID_ARGUMENT, "has a \\u escape that is no character");
    else if (!(json = yajl_tree_parse(payload, cause, sizeof cause)))
        (void)FAIL(error, INVALID_ARGUMENT, "is not one whole JSON object (%.*s)",
                   (int)strcspn(cause, "\n"), cause);
    return json;
}

/* The topic is all before the first " {", or else before the first space. */
static bool names_another_topic(const char *text, const char *payload)
{
    g_autofree char *topic =
        g_strndup(text, payload ? (size_t)(payload - text) : strcspn(text, " "));
    return strchr(topic, '/') && !strchr(topic, '"') &&
           !g_str_has_suffix(g_strchomp(topic), "/state");
}

VdaState *vda_state_parse(const char *text, size_t size, GError **error)
{
    const char *payload = strchr(text, '{');
    if (names_another_topic(text, payload))
        return NULL;
    if (!payload || !g_utf8_validate_len(text, size, NULL)) {
        (void)FAIL(error, INVALID_ARGUMENT, "is not a JSON object in UTF-8");
        return NULL;
    }
    if (*text == '[' && text + 1 + strspn(text + 1, " \t\r\n") == payload) {
        (void)FAIL(error, INVALID_ARGUMENT,
                   "is a JSON array: give its messages one by one, as jq -c '.[]' does");
        return NULL;
    }
    g_autoptr(VdaState) state = g_new(VdaState, 1);
    *state = (VdaState){
        .json = parse_payload(payload, error),
        .nodes = g_array_new(false, false, sizeof(OrderPart)),
        .edges = g_array_new(false, false, sizeof(OrderPart)),
        .running_actions = g_hash_table_new(g_str_hash, g_str_equal),
    };
    if (!state->json || is_of_another_topic(state->json) || !read_state(state, error))
        return NULL;
    return g_steal_pointer(&state);
}

void vda_state_free(VdaState *state)
{
    yajl_tree_free(state->json);
    g_array_unref(state->nodes);
    g_array_unref(state->edges);
    g_hash_table_unref(state->running_actions);
    g_free(state);
}

bool vda_state_is_prompt(const VdaState *previous, const VdaState *state)
{
    return previous && (state->header == previous->header + 1 ||
                        state->time - previous->time <= AT_ONCE_MICROS);
}

char *vda_state_tag(const VdaState *state, const char *field)
{
    yajl_val value = member(state->json, field);
    if (YAJL_IS_ARRAY(value) && g_str_equal(field, "loads"))
        return g_strdup(value->u.array.len ? "loaded" : "unloaded");
    const char *text = YAJL_IS_TRUE(value)    ? "true"
                       : YAJL_IS_FALSE(value) ? "false"
                                              : text_of(value);
    return text && *text ? g_strjoin("=", field, text, NULL) : NULL;
}
