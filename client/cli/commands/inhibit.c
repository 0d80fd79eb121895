/* enactl inhibit, renew and release. */
#include "client/cli/arguments/values.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output/inhibitions.h"

typedef struct {
    Enad__V1__InhibitNodeRequest request;
    Enad__V1__Scope scope;
    Enad__V1__Region region;
} Closure;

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

static bool read_closure(Invocation *invocation, Closure *closure, GError **error)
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
        TEXT_OPTION("region", &typed.region, "X0,Y0,X1,Y1", "Close a part of the arena"),
        LIST_OPTION("for-vehicle", &scope->vehicle_types, "TYPE", "Only for such vehicles"),
        LIST_OPTION("for-robot", &scope->robots, "NAME", "Only for these robots"),
        LIST_OPTION("for-tag", &scope->tags, "TAG", "Only for requests in such a context"),
        G_OPTION_ENTRY_NULL,
    };
    if (!parse_arguments(invocation, OPTION_TABLES(options), error) ||
        (typed.ttl && !parse_span("--ttl", typed.ttl, &request->ttl_seconds, error)) ||
        (typed.region && !parse_region(typed.region, &closure->region, error)))
        return false;
    if (!typed.region == !invocation->operands)
        return USAGE_ERROR(error, "give either a NODE or a --region");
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

static void print_closed(const Enad__V1__InhibitNodeRequest *request,
                         const Enad__V1__InhibitNodeResponse *reply)
{
    Enad__V1__Inhibition made = {.node = request->node,
                                 .region = request->region,
                                 .to_node = request->to_node,
                                 .action = request->action,
                                 .no_transit = request->no_transit};
    say("Closed %s%s until %s.", phrase_closed(&made),
        request->scope ? phrase(" for %s", phrase_scope(request->scope)) : "",
        phrase_until(reply->expires_us));
    say("To reopen: enactl release %s", phrase_id(reply->inhibition_id));
}

bool run_inhibit(Invocation *invocation, GError **error)
{
    Closure closure = {ENAD__V1__INHIBIT_NODE_REQUEST__INIT, ENAD__V1__SCOPE__INIT,
                       ENAD__V1__REGION__INIT};
    if (!read_closure(invocation, &closure, error))
        return false;
    g_autoptr(Response) response = call_daemon(
        invocation->client, REQUEST(INHIBIT_NODE, inhibit_node, &closure.request), error);
    if (!response)
        return false;
    const Enad__V1__InhibitNodeResponse *reply = response->inhibit_node;
    warn_if_not_durable(reply->not_durable);
    if (reply->unknown_node)
        warn_of_unknown_node(reply->unknown_node);
    if (reply->unknown_edge)
        complain("warning: no such edge from '%s' is known", closure.request.node);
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
