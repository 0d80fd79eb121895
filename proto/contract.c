#include "proto/contract.h"

#include <math.h>
#include <string.h>

/* The years 1 to 9999, which every date library can print. */
#define MIN_TIME_US (-62135596800LL * G_USEC_PER_SEC)
#define MAX_TIME_US (253402300799LL * G_USEC_PER_SEC)

bool check_text(const char *field, const char *text, size_t max_bytes, GError **error)
{
    size_t length = 0;
    unsigned char bits = 0;
    for (; text[length]; length++)
        bits |= (unsigned char)text[length];
    if (length > max_bytes)
        return FAIL(error, LIMIT_EXCEEDED, "%s is too long: %zu bytes, and the limit is %zu", field,
                    length, max_bytes);
    if (bits >= 0x80 && !g_utf8_validate_len(text, length, NULL))
        return FAIL(error, INVALID_ARGUMENT, "%s is not valid UTF-8", field);
    return true;
}

bool check_name(const char *field, const char *name, GError **error)
{
    if (!*name)
        return FAIL(error, INVALID_ARGUMENT, "%s is empty", field);
    return check_text(field, name, MAX_NAME_BYTES, error);
}

bool check_count(const char *field, size_t count, size_t max_count, GError **error)
{
    if (count > max_count)
        return FAIL(error, LIMIT_EXCEEDED, "%s: %zu is too many, and the limit is %zu", field,
                    count, max_count);
    return true;
}

static bool blame_entry(const char *field, size_t index, GError **error)
{
    g_prefix_error(error, "%s[%zu]", field, index);
    return false;
}

bool check_names(const char *field, char *const *names, size_t count, size_t max_count,
                 GError **error)
{
    if (!check_count(field, count, max_count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!check_name("", names[i], error))
            return blame_entry(field, i, error);
    return true;
}

bool check_range(const char *field, double value, double min, double max, GError **error)
{
    if (value >= min && value <= max)
        return true;
    return FAIL(error, INVALID_ARGUMENT, "%s is %g, and must be a number from %.15g to %.15g",
                field, value, min, max);
}

bool check_finite(const char *field, double value, GError **error)
{
    return isfinite(value) ||
           FAIL(error, INVALID_ARGUMENT, "%s is %g, and must be a number", field, value);
}

bool check_date(const char *field, int64_t time_us, GError **error)
{
    return (time_us >= MIN_TIME_US && time_us <= MAX_TIME_US) ||
           FAIL(error, INVALID_ARGUMENT, "%s is outside the years 1 to 9999", field);
}

bool check_position(const char *field, double x, double y, GError **error)
{
    return check_range(field, x, -MAX_METRES, MAX_METRES, error) &&
           check_range(field, y, -MAX_METRES, MAX_METRES, error);
}

bool check_region(const char *field, const Enad__V1__Region *region, GError **error)
{
    if (!region || !(region->min_x < region->max_x && region->min_y < region->max_y))
        return FAIL(error, INVALID_ARGUMENT,
                    "%s must be a rectangle with min_x < max_x and min_y < max_y", field);
    return check_position(field, region->min_x, region->min_y, error) &&
           check_position(field, region->max_x, region->max_y, error);
}

bool check_code(const char *field, const Enad__V1__Code *code, GError **error)
{
    if (code->n_bits == 0)
        return FAIL(error, INVALID_ARGUMENT, "%s has no bits", field);
    for (size_t i = 1; i < code->n_bits; i++)
        if (code->bits[i] <= code->bits[i - 1])
            return FAIL(error, INVALID_ARGUMENT, "%s must have ascending bits", field);
    return check_count("bits in a code", code->n_bits, MAX_CODE_BITS, error);
}

static bool check_visits(const Enad__V1__Episode *episode, GError **error)
{
    if (episode_visit_count(episode) == 0)
        return FAIL(error, INVALID_ARGUMENT, "nodes is empty");
    if (episode->n_poses && (episode->n_nodes || episode->n_codes || episode->n_actions))
        return FAIL(error, INVALID_ARGUMENT, "poses cannot go with nodes, codes or actions");
    if (episode->n_codes && episode->n_nodes && episode->n_codes != episode->n_nodes)
        return FAIL(error, INVALID_ARGUMENT, "codes and nodes differ in number");
    for (size_t i = 0; i < episode->n_codes; i++)
        if (!check_code("", episode->codes[i], error))
            return blame_entry("codes", i, error);
    for (size_t i = 0; i < episode->n_poses; i++)
        if (!check_position("", episode->poses[i]->x, episode->poses[i]->y, error))
            return blame_entry("poses", i, error);
    return check_names("nodes", episode->nodes, episode->n_nodes, MAX_EPISODE_NODES, error) &&
           check_count("visits", episode_visit_count(episode), MAX_EPISODE_NODES, error);
}

static bool check_one_per_step(const char *field, size_t count, size_t steps, GError **error)
{
    if (count == 0 || count == steps)
        return true;
    return FAIL(error, INVALID_ARGUMENT,
                "%s has %zu entries for %zu steps: give one per step or none", field, count, steps);
}

static bool check_actions(const Enad__V1__Episode *episode, GError **error)
{
    size_t count = episode->n_actions;
    if (!check_one_per_step("actions", count, episode_step_count(episode), error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!check_text("", episode->actions[i], MAX_NAME_BYTES, error))
            return blame_entry("actions", i, error);
    if (episode->ends_unknown && (count == 0 || !*episode->actions[count - 1]))
        return FAIL(error, INVALID_ARGUMENT, "ends_unknown needs the name of the last action");
    return true;
}

static bool check_seconds(const Enad__V1__Episode *episode, GError **error)
{
    if (!check_one_per_step("seconds", episode->n_seconds, episode_step_count(episode), error))
        return false;
    for (size_t i = 0; i < episode->n_seconds; i++)
        if (!check_range("", episode->seconds[i], 0, MAX_STEP_SECONDS, error))
            return blame_entry("seconds", i, error);
    for (size_t i = 0; i < episode->n_untimed_steps; i++) {
        uint32_t step = episode->untimed_steps[i];
        if (step >= episode->n_seconds || (i > 0 && step <= episode->untimed_steps[i - 1]))
            return FAIL(error, INVALID_ARGUMENT,
                        "untimed_steps must be ascending indexes into seconds");
    }
    return true;
}

/* A stored episode must fit in a reply. Only a long one can fail to. */
static bool check_size(const Enad__V1__Episode *episode, size_t max_bytes, GError **error)
{
    if (episode->n_codes == 0 && episode->n_nodes < MAX_EPISODE_BYTES / (4 * MAX_NAME_BYTES))
        return true;
    return check_count("bytes in the episode", enad__v1__episode__get_packed_size(episode),
                       max_bytes, error);
}

bool check_episode(const Enad__V1__Episode *episode, GError **error)
{
    return check_episode_within(episode, MAX_EPISODE_BYTES, error);
}

bool check_episode_within(const Enad__V1__Episode *episode, size_t max_bytes, GError **error)
{
    if (episode->id > INT64_MAX)
        return FAIL(error, INVALID_ARGUMENT, "id was not made by enad: leave it 0");
    return check_date("start_time_us", episode->start_time_us, error) &&
           check_date("believed_start_time_us", episode->believed_start_time_us, error) &&
           check_text("author", episode->author, MAX_NAME_BYTES, error) &&
           check_text("robot", episode->robot, MAX_NAME_BYTES, error) &&
           check_text("key", episode->key, MAX_NAME_BYTES, error) && check_visits(episode, error) &&
           check_finite("rating", episode->rating, error) &&
           check_names("tags", episode->tags, episode->n_tags, MAX_EPISODE_TAGS, error) &&
           check_actions(episode, error) && check_seconds(episode, error) &&
           check_size(episode, max_bytes, error);
}

static bool check_scope(const Enad__V1__Scope *scope, GError **error)
{
    return !scope ||
           (check_names("scope.vehicle_types", scope->vehicle_types, scope->n_vehicle_types,
                        MAX_SCOPE_NAMES, error) &&
            check_names("scope.robots", scope->robots, scope->n_robots, MAX_SCOPE_NAMES, error) &&
            check_names("scope.tags", scope->tags, scope->n_tags, MAX_SCOPE_NAMES, error));
}

bool check_inhibition(const Enad__V1__Inhibition *record, GError **error)
{
    bool is_edge = *record->to_node || *record->action;
    if (record->no_transit && (is_edge || record->region))
        return FAIL(error, INVALID_ARGUMENT, "no_transit is for a node, not an edge or a region");
    if (record->region && (*record->node || is_edge))
        return FAIL(error, INVALID_ARGUMENT, "give a node or a region, not both");
    if (record->pins && record->pins->n_nodes == 0)
        return FAIL(error, INVALID_ARGUMENT, "its pins lack a node");
    return (record->region ? check_region("region", record->region, error)
                           : check_name("node", record->node, error)) &&
           check_text("to_node", record->to_node, MAX_NAME_BYTES, error) &&
           check_text("action", record->action, MAX_NAME_BYTES, error) &&
           check_text("owner", record->owner, MAX_NAME_BYTES, error) &&
           check_scope(record->scope, error) &&
           check_text("reason", record->reason, MAX_REASON_BYTES, error);
}

bool check_attribute(const Enad__V1__NodeAttribute *attribute, GError **error)
{
    return check_name("node", attribute->node, error) &&
           check_name("name", attribute->name, error) &&
           check_finite("value", attribute->value, error);
}

bool check_renaming(const Enad__V1__RenameNodeRequest *request, GError **error)
{
    return check_name("node", request->node, error) &&
           check_text("new_name", request->new_name, MAX_NAME_BYTES, error);
}

bool names_contain(char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (g_str_equal(names[i], name))
            return true;
    return false;
}

bool split_address(const char *address, char **host, char **port, GError **error)
{
    const char *colon = strrchr(address, ':');
    if (!colon || colon == address ||
        !g_ascii_string_to_unsigned(colon + 1, 10, 0, UINT16_MAX, NULL, NULL))
        return FAIL(error, INVALID_ARGUMENT, "'%s' is not an address of the form HOST:PORT",
                    address);
    size_t brackets = address[0] == '[' && colon[-1] == ']' ? 1 : 0;
    *host = g_strndup(address + brackets, (size_t)(colon - address) - 2 * brackets);
    *port = g_strdup(colon + 1);
    return true;
}
