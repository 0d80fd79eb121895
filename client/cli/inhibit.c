/* enactl inhibit, release and inhibitions. */
#include "client/cli/answers.h"

bool run_inhibit(Invocation *invocation, GError **error)
{
    Enad__V1__InhibitNodeRequest request = ENAD__V1__INHIBIT_NODE_REQUEST__INIT;
    char *reason = NULL;
    const GOptionEntry options[] = {
        SECONDS_OPTION("ttl", &request.ttl_seconds, "Reopen after this long (default: on release)"),
        TEXT_OPTION("reason", &reason, "TEXT", "Why it is closed"),
        G_OPTION_ENTRY_NULL,
    };
    if (!parse_arguments(invocation, OPTION_TABLES(options), error))
        return false;
    request.node = invocation->operands[0];
    request.reason = or_empty(reason);
    g_autoptr(Response) response =
        call_daemon(invocation->client, REQUEST(INHIBIT_NODE, inhibit_node, &request), error);
    if (!response)
        return false;
    const Enad__V1__InhibitNodeResponse *reply = response->inhibit_node;
    if (reply->unknown_node)
        warn_of_unknown_node(reply->unknown_node);
    if (!print_if_json(invocation, &reply->base)) {
        say("Closed %s until %s.", request.node,
            reply->expires_us ? phrase_time(reply->expires_us) : "it is released");
        say("To reopen: enactl release %s", phrase_id(reply->inhibition_id));
    }
    return true;
}

bool run_release(Invocation *invocation, GError **error)
{
    Enad__V1__ReleaseRequest request = ENAD__V1__RELEASE_REQUEST__INIT;
    if (!parse_arguments(invocation, NULL, error) ||
        !parse_id("an inhibition", invocation->operands[0], &request.inhibition_id, error))
        return false;
    g_autoptr(Response) response =
        call_daemon(invocation->client, REQUEST(RELEASE, release, &request), error);
    if (!response || print_if_json(invocation, &response->release->base))
        return response != NULL;
    const Enad__V1__ReleaseResponse *reply = response->release;
    if (reply->remaining)
        say("Released, but %s is still closed by %s.", reply->node,
            phrase_count(reply->remaining, "other inhibition"));
    else
        say("Released: %s is open.", reply->node);
    return true;
}

bool run_inhibitions(Invocation *invocation, GError **error)
{
    Enad__V1__ListInhibitionsRequest request = ENAD__V1__LIST_INHIBITIONS_REQUEST__INIT;
    if (!parse_arguments(invocation, NULL, error))
        return false;
    g_autoptr(Response) response = call_daemon(
        invocation->client, REQUEST(LIST_INHIBITIONS, list_inhibitions, &request), error);
    if (!response || print_if_json(invocation, &response->list_inhibitions->base))
        return response != NULL;
    const Enad__V1__ListInhibitionsResponse *reply = response->list_inhibitions;
    if (reply->n_inhibitions)
        print_inhibitions(reply->inhibitions, reply->n_inhibitions);
    else
        say("No node is closed.");
    return true;
}
