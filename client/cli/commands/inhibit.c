/* enactl inhibit, renew and release. */
#include "client/cli/arguments/values.h"
#include "client/cli/commands/commands.h"
#include "client/cli/options/context_options.h"
#include "client/cli/output/inhibitions.h"
#include "client/cli/output/site_report.h"

typedef struct {
    Enad__V1__InhibitNodeRequest request;
    Enad__V1__Scope scope;
    Enad__V1__Region region;
} Closure;

typedef struct {
    gboolean is_wanted;
    char *rows;
    char *vehicle;
    ContextOptions context;
} DryRun;

static const char *phrase_until(int64_t expires_us)
{
    return expires_us ? phrase_time(expires_us) : "it is released";
}

static void warn_if_not_durable(bool not_durable)
{
    if (not_durable)
        complain("warning: in effect, but not durable: enad cannot write its database, and a "
                 "restart before it can would undo this");
}

static bool read_closure(Invocation *invocation, Closure *closure, DryRun *dry_run, GError **error)
{
    Enad__V1__InhibitNodeRequest *request = &closure->request;
    Enad__V1__Scope *scope = &closure->scope;
    struct {
        char *ttl, *reason, *owner, *to, *action, *region;
    } typed = {0};
    const GOptionEntry options[] = {
        TEXT_OPTION("ttl", &typed.ttl, "SPAN", "Reopen after this long (default: on release)"),
        TEXT_OPTION("reason", &typed.reason, "TEXT", "Why it is closed"),
        TEXT_OPTION("owner", &typed.owner, "NAME", "Who answers for it (default: your user name)"),
        TEXT_OPTION("to", &typed.to, "NODE", "Close only the edge from NODE to this one"),
        TEXT_OPTION("action", &typed.action, "ACTION", "Close only this action at NODE"),
        FLAG_OPTION("no-transit", &request->no_transit, "NODE may still be a goal"),
        TEXT_OPTION("region", &typed.region, "X0,Y0,X1,Y1", "Close a part of the map or the arena"),
        LIST_OPTION("for-vehicle", &scope->vehicle_types, "TYPE", "Only for such vehicles"),
        LIST_OPTION("for-robot", &scope->robots, "NAME", "Only for these robots"),
        LIST_OPTION("for-tag", &scope->tags, "TAG", "Only for requests in such a context"),
        FLAG_OPTION(
            "dry-run", &dry_run->is_wanted,
            "Close nothing, but show the effect on past trips. The options below need this"),
        TEXT_OPTION("vehicle", &dry_run->vehicle, "TYPE", "Who drives them, for the map's limits"),
        ROWS_OPTION(&dry_run->rows),
        G_OPTION_ENTRY_NULL,
    };
    if (!parse_arguments(invocation, OPTION_TABLES(options, dry_run->context.entries), error) ||
        (typed.ttl && !parse_span("--ttl", typed.ttl, &request->ttl_seconds, error)) ||
        (typed.region && !parse_region(typed.region, &closure->region, error)))
        return false;
    if (!typed.region == !invocation->operands)
        return USAGE_ERROR(error, "give either a NODE or a --region");
    if (!dry_run->is_wanted &&
        (dry_run->rows || dry_run->vehicle || dry_run->context.context.admit_unrated ||
         context_options_are_set(&dry_run->context)))
        return USAGE_ERROR(error,
                           "--vehicle, --rows and the options that choose episodes need --dry-run");
    /* An unset shell variable must not turn an edge's closure into the whole node's. */
    if ((typed.to && !*typed.to) || (typed.action && !*typed.action))
        return USAGE_ERROR(error, "--to and --action cannot be empty");
    request->node = invocation->operands ? invocation->operands[0] : "";
    request->region = typed.region ? &closure->region : NULL;
    request->to_node = or_empty(typed.to);
    request->action = or_empty(typed.action);
    request->reason = or_empty(typed.reason);
    request->owner = typed.owner ? typed.owner : (char *)g_get_user_name();
    scope->n_vehicle_types = count_of(scope->vehicle_types);
    scope->n_robots = count_of(scope->robots);
    scope->n_tags = count_of(scope->tags);
    request->scope = scope->vehicle_types || scope->robots || scope->tags ? scope : NULL;
    return true;
}

static const char *phrase_place(const Enad__V1__InhibitNodeRequest *request)
{
    Enad__V1__Inhibition made = {.node = request->node,
                                 .region = request->region,
                                 .to_node = request->to_node,
                                 .action = request->action,
                                 .no_transit = request->no_transit};
    return phrase_closed(&made);
}

static void warn_of_unknown_place(const Enad__V1__UnknownNode *unknown_node, bool unknown_edge,
                                  const char *node)
{
    if (unknown_node)
        warn_of_unknown_node(unknown_node);
    if (unknown_edge)
        complain("warning: no such edge from '%s' is known", node);
}

static bool preview(Invocation *invocation, Closure *closure, DryRun *dry_run, GError **error)
{
    Enad__V1__PreviewInhibitionRequest request = ENAD__V1__PREVIEW_INHIBITION_REQUEST__INIT;
    Enad__V1__Vehicle vehicle = ENAD__V1__VEHICLE__INIT;
    vehicle.type = dry_run->vehicle;
    request.vehicle = vehicle.type ? &vehicle : NULL;
    request.inhibition = &closure->request;
    request.context = context_options_finish(&dry_run->context, error);
    if (!request.context ||
        !parse_count("--rows", dry_run->rows, MAX_REPORT_ROWS, &request.max_rows, error))
        return false;
    g_autoptr(Response) response = call_daemon(
        invocation->client, REQUEST(PREVIEW_INHIBITION, preview_inhibition, &request), error);
    if (!response)
        return false;
    const Enad__V1__PreviewInhibitionResponse *reply = response->preview_inhibition;
    warn_of_unknown_place(reply->unknown_node, reply->unknown_edge, closure->request.node);
    warn_of_unknown_tags(reply->unknown_tags, reply->n_unknown_tags);
    if (closure->scope.vehicle_types || closure->scope.robots)
        complain("warning: the trips of all robots and vehicles count, as if the first one named "
                 "drove them");
    if (!print_if_json(invocation, &reply->base))
        print_preview(phrase_place(&closure->request), reply);
    return true;
}

static void print_closed(const Enad__V1__InhibitNodeRequest *request,
                         const Enad__V1__InhibitNodeResponse *reply)
{
    say("Closed %s%s until %s.", phrase_place(request),
        request->scope ? phrase(" for %s", phrase_scope(request->scope)) : "",
        phrase_until(reply->expires_us));
    say("To reopen: enactl release %s", phrase_id(reply->inhibition_id));
}

bool run_inhibit(Invocation *invocation, GError **error)
{
    Closure closure = {ENAD__V1__INHIBIT_NODE_REQUEST__INIT, ENAD__V1__SCOPE__INIT,
                       ENAD__V1__REGION__INIT};
    DryRun dry_run = {0};
    context_options_init(&dry_run.context);
    if (!read_closure(invocation, &closure, &dry_run, error))
        return false;
    if (dry_run.is_wanted)
        return preview(invocation, &closure, &dry_run, error);
    g_autoptr(Response) response = call_daemon(
        invocation->client, REQUEST(INHIBIT_NODE, inhibit_node, &closure.request), error);
    if (!response)
        return false;
    const Enad__V1__InhibitNodeResponse *reply = response->inhibit_node;
    warn_if_not_durable(reply->not_durable);
    warn_of_unknown_place(reply->unknown_node, reply->unknown_edge, closure.request.node);
    if (!print_if_json(invocation, &reply->base))
        print_closed(&closure.request, reply);
    return true;
}

bool run_renew(Invocation *invocation, GError **error)
{
    Enad__V1__RenewRequest request = ENAD__V1__RENEW_REQUEST__INIT;
    if (!parse_arguments(invocation, NULL, error) ||
        !parse_id("an inhibition", invocation->operands[0], &request.inhibition_id, error) ||
        !parse_span("the time to live", invocation->operands[1], &request.ttl_seconds, error))
        return false;
    g_autoptr(Response) response =
        call_daemon(invocation->client, REQUEST(RENEW, renew, &request), error);
    warn_if_not_durable(response && response->renew->not_durable);
    if (response && !print_if_json(invocation, &response->renew->base))
        say("Renewed until %s.", phrase_until(response->renew->expires_us));
    return response != NULL;
}

/* The reply counts only what still closes a whole node. The release stands even if this fails. */
static size_t count_alike(EnadClient *client, const char *closed)
{
    g_autoptr(Response) list = fetch_inhibitions(client, NULL);
    size_t count = 0;
    for (size_t i = 0; list && i < list->list_inhibitions->n_inhibitions; i++)
        count += g_str_equal(phrase_closed(list->list_inhibitions->inhibitions[i]), closed);
    return count;
}

static void print_released(EnadClient *client, const Enad__V1__ReleaseResponse *reply)
{
    const char *closed = reply->released ? phrase_closed(reply->released) : reply->node;
    size_t others = reply->remaining ? reply->remaining : count_alike(client, closed);
    if (others)
        say("Released, but %s is still closed by %s.", reply->remaining ? reply->node : closed,
            phrase_count(others, "other inhibition"));
    else
        say("Released the closure of %s.", closed);
}

bool run_release(Invocation *invocation, GError **error)
{
    Enad__V1__ReleaseRequest request = ENAD__V1__RELEASE_REQUEST__INIT;
    if (!parse_arguments(invocation, NULL, error) ||
        !parse_id("an inhibition", invocation->operands[0], &request.inhibition_id, error))
        return false;
    g_autoptr(Response) response =
        call_daemon(invocation->client, REQUEST(RELEASE, release, &request), error);
    warn_if_not_durable(response && response->release->not_durable);
    if (response && !print_if_json(invocation, &response->release->base))
        print_released(invocation->client, response->release);
    return response != NULL;
}
