/* enactl order and enactl order-update. */
#include "client/vda5050/order.h"

#include "client/cli/commands/commands.h"
#include "client/cli/options/plan_options.h"
#include "client/cli/output/answers.h"
#include "client/formats/files/json_writer.h"

#define DEFAULT_MAP_ID "map"
#define MAX_DEVIATION_METRES 1000

/* The options of both commands, as they were typed. */
typedef struct {
    int base;
    int horizon;
    double deviation;
    char *map_id;
    char *header_id;
} Typed;

#define SHARED_OPTIONS(typed)                                                                      \
    INT_OPTION("base", &(typed).base, "Release only this many edges (default: all)"),              \
        INT_OPTION("horizon", &(typed).horizon, "Send only this many more (default: all)"),        \
        METRES_OPTION("deviation", &(typed).deviation, "A node counts as passed this near"),       \
        TEXT_OPTION("map-id", &(typed).map_id, "NAME", "The mapId of nodes that have no floor"),   \
        TEXT_OPTION("header-id", &(typed).header_id, "N", "The message's headerId")

static bool check_option(const char *option, const char *text, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!text)
        return USAGE_ERROR(error, "give %s", option);
    return check_name(option, text, &cause) || USAGE_ERROR(error, "%s", cause->message);
}

static bool apply_options(const Typed *typed, OrderHead *head, OrderShape *shape, GError **error)
{
    if (typed->base < 0 || typed->horizon < 0)
        return USAGE_ERROR(error, "--base and --horizon cannot be negative");
    g_autoptr(GError) cause = NULL;
    if (!check_range("--deviation", typed->deviation, 0, MAX_DEVIATION_METRES, &cause))
        return USAGE_ERROR(error, "%s", cause->message);
    guint64 header_id = head->header_id;
    if (typed->header_id &&
        !g_ascii_string_to_unsigned(typed->header_id, 10, 0, UINT32_MAX, &header_id, &cause))
        return USAGE_ERROR(error, "--header-id: %s", cause->message);
    head->header_id = (uint32_t)header_id;
    if (typed->map_id || !*head->map_id)
        head->map_id = typed->map_id ? typed->map_id : DEFAULT_MAP_ID;
    *shape = (OrderShape){(size_t)typed->base, (size_t)typed->horizon, typed->deviation};
    return check_option("--map-id", head->map_id, error);
}

static bool parse_order_arguments(Invocation *invocation, PlanOptions *plan,
                                  const GOptionEntry *entries, GError **error)
{
    *plan = (PlanOptions){.request = ENAD__V1__PLAN_STEP_REQUEST__INIT, .more_entries = entries};
    plan->request.want_route = true;
    if (!parse_plan_arguments(invocation, plan, error))
        return false;
    if (plan->request.max_alternatives)
        return USAGE_ERROR(error, "an order has one route, so --alternatives is of no use");
    return (*plan->request.node && !plan->request.on_edge) ||
           USAGE_ERROR(error, "an order starts at a node with a name");
}

static bool plan_and_print(Invocation *invocation, PlanOptions *plan, const Typed *typed,
                           OrderHead *head, GError **error)
{
    OrderShape shape;
    if (!apply_options(typed, head, &shape, error))
        return false;
    g_autoptr(Response) response =
        call_daemon(invocation->client, REQUEST(PLAN_STEP, plan_step, &plan->request), error);
    if (!response)
        return false;
    const Enad__V1__PlanStepResponse *answer = response->plan_step;
    warn_of_unknown_names(answer);
    if (answer->status == ENAD__V1__STATUS__STATUS_NO_ROUTE) {
        complain("no route from '%s': %s", plan->request.node,
                 answer->no_route ? answer->no_route->message : "");
        invocation->exit_code = EXIT_NO_ROUTE;
        return true;
    }
    if (answer->trial)
        complain("note: this is " TRIAL_NOTE);
    g_auto(MappedRoute) route = {0};
    const char *start = *answer->start_node ? answer->start_node : plan->request.node;
    if (!mapped_route_fetch(&route, invocation->client, start, answer, error))
        return false;
    yajl_gen json = yajl_gen_alloc(NULL);
    write_order(json, head, &shape, &route);
    json_write_line(json, stdout);
    yajl_gen_free(json);
    return true;
}

bool run_order(Invocation *invocation, GError **error)
{
    Typed typed = {.base = INT_MAX, .horizon = INT_MAX};
    OrderHead head = {.map_id = ""};
    const GOptionEntry entries[] = {
        TEXT_OPTION("manufacturer", &head.manufacturer, "NAME", "The vehicle's maker (needed)"),
        TEXT_OPTION("serial", &head.serial, "NAME", "Its serial number (needed)"),
        TEXT_OPTION("vda-version", &head.version, "VERSION", "2 (default), 3, or one like 2.1.0"),
        TEXT_OPTION("order-id", &head.order_id, "NAME", "The orderId (default: a random UUID)"),
        SHARED_OPTIONS(typed),
        G_OPTION_ENTRY_NULL,
    };
    PlanOptions plan;
    if (!parse_order_arguments(invocation, &plan, entries, error))
        return false;
    const char *version = head.version ? head.version : "2";
    head.version = strchr(version, '.') ? version : phrase("%s.0.0", version);
    if (!is_order_version(head.version))
        return USAGE_ERROR(error, "--vda-version '%s' is not 2, 3, 2.x.y or 3.x.y", version);
    g_autofree char *uuid = g_uuid_string_random();
    head.order_id = head.order_id ? head.order_id : uuid;
    return check_option("--manufacturer", head.manufacturer, error) &&
           check_option("--serial", head.serial, error) &&
           check_option("--order-id", head.order_id, error) &&
           plan_and_print(invocation, &plan, &typed, &head, error);
}

static bool read_previous_order(const char *path, Document *document, OrderHead *head,
                                GError **error)
{
    Text *text = text_open(path, NULL, error);
    if (!text)
        return false;
    Line line = {0};
    /* The first line starts past any byte order mark. */
    if (text_next_line(text, &line))
        parse_json_document(document, line.start, text->size - (size_t)(line.start - text->start));
    text_free(text);
    if (document->problem) {
        g_propagate_error(error, g_steal_pointer(&document->problem));
        return false;
    }
    return document->root ? order_head_after(document->root, head, error)
                          : FAIL(error, INVALID_ARGUMENT, "it is empty");
}

bool run_order_update(Invocation *invocation, GError **error)
{
    Typed typed = {.base = INT_MAX, .horizon = INT_MAX};
    const GOptionEntry entries[] = {SHARED_OPTIONS(typed), G_OPTION_ENTRY_NULL};
    PlanOptions plan;
    if (!parse_order_arguments(invocation, &plan, entries, error))
        return false;
    /* The file's name stands where a plan has its start. */
    const char *path = plan.request.node;
    g_autoptr(Document) previous = document_new();
    OrderHead head = {0};
    if (!read_previous_order(path, previous, &head, error)) {
        g_prefix_error(error, "%s: ", g_str_equal(path, "-") ? "standard input" : path);
        return false;
    }
    plan.request.node = (char *)head.decision_node;
    for (size_t i = 0; i < plan.request.n_avoid_actions; i++)
        if (plan.request.avoid_actions[i]->node == path)
            plan.request.avoid_actions[i]->node = plan.request.node;
    for (size_t i = 0; i < plan.request.n_extra_seconds; i++)
        if (plan.request.extra_seconds[i]->node == path)
            plan.request.extra_seconds[i]->node = plan.request.node;
    return plan_and_print(invocation, &plan, &typed, &head, error);
}
