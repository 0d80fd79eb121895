/* enactl inhibitions and enactl watch. */
#include "client/cli/commands/commands.h"
#include "client/cli/output/inhibitions.h"
#include "client/formats/files/text.h"

bool run_inhibitions(Invocation *invocation, GError **error)
{
    if (!parse_arguments(invocation, NULL, error))
        return false;
    g_autoptr(Response) response = fetch_inhibitions(invocation->client, error);
    if (response && !print_if_json(invocation, &response->list_inhibitions->base))
        print_inhibitions(response->list_inhibitions->inhibitions,
                          response->list_inhibitions->n_inhibitions);
    return response != NULL;
}

/* Once a list has come, a daemon that is away is waited for, however long it takes. */
static Response *next_list(EnadClient *client, bool is_first, GError **error)
{
    for (bool has_warned = false;; has_warned = true) {
        g_autoptr(Response) response = NULL;
        EnadResult result = ENAD_UNCHANGED;
        while (result == ENAD_UNCHANGED)
            result = enad_watch(client, -1, &response);
        bool is_away =
            result == ENAD_UNREACHABLE || result == ENAD_DISCONNECTED || result == ENAD_TIMEOUT;
        if (is_first || !is_away)
            return check_result(client, result, response, error) ? g_steal_pointer(&response)
                                                                 : NULL;
        if (!has_warned)
            complain("warning: %s; trying again", enad_last_error(client));
        g_usleep(G_USEC_PER_SEC / 2);
    }
}

bool run_watch(Invocation *invocation, GError **error)
{
    int count = 0;
    const GOptionEntry options[] = {
        INT_OPTION("count", &count, "Stop after this many lists (default: never)"),
        G_OPTION_ENTRY_NULL,
    };
    if (!parse_arguments(invocation, OPTION_TABLES(options), error))
        return false;
    if (count < 0)
        return USAGE_ERROR(error, "--count cannot be negative");
    for (int64_t shown = 0; !count || shown < count; shown++) {
        g_autoptr(Response) response = next_list(invocation->client, shown == 0, error);
        if (!response)
            return false;
        const Enad__V1__WatchInhibitionsResponse *list = response->watch_inhibitions;
        if (!print_if_json(invocation, &list->base)) {
            say("%s, memory version %s", phrase_time(g_get_real_time()),
                phrase_id(list->memory_version));
            print_inhibitions(list->inhibitions, list->n_inhibitions);
            say_blank_line();
        }
        release_phrases();
        if (fflush(stdout) != 0)
            return fail_with_errno("cannot write the output", error);
    }
    return true;
}
