/* enactl trips. */
#include "client/cli/commands/commands.h"
#include "client/cli/options/departure_options.h"
#include "client/cli/output/print.h"

static void print_route(const Enad__V1__Trip *trip)
{
    Table table = table_new("FROM|ACTION|TO|DUE");
    for (size_t i = 0; i < trip->n_route; i++) {
        const Enad__V1__TripStep *step = trip->route[i];
        table_add(&table, step->node, phrase_action(step->action, step->next_node), step->next_node,
                  phrase_time(step->due_us), NULL);
    }
    say_blank_line();
    table_print(&table);
}

static void print_trips(const Enad__V1__ListTripsResponse *list, bool with_route)
{
    if (list->n_trips == 0) {
        say("No trips under way.");
        return;
    }
    Table table = table_new("ROBOT|ASKED|AT|NEXT|GOAL|STEPS|DUE|NOTE");
    for (size_t i = 0; i < list->n_trips; i++) {
        const Enad__V1__Trip *trip = list->trips[i];
        table_add(&table, trip->robot, phrase_time(trip->asked_us),
                  trip->n_route ? trip->route[0]->node : "",
                  trip->n_route ? trip->route[0]->next_node : "", trip->goal,
                  phrase_id(trip->n_route), phrase_time(trip->due_us), trip->trial ? "trial" : "",
                  NULL);
    }
    table_print(&table);
    if (with_route && list->trips[0]->n_route)
        print_route(list->trips[0]);
}

static bool list_trips(Invocation *invocation, Enad__V1__ListTripsRequest *request, GError **error)
{
    g_autoptr(GPtrArray) pages = response_list_new();
    g_autoptr(GPtrArray) trips = g_ptr_array_new();
    do {
        Response *response =
            call_daemon(invocation->client, REQUEST(LIST_TRIPS, list_trips, request), error);
        if (!response)
            return false;
        g_ptr_array_add(pages, response);
        for (size_t i = 0; i < response->list_trips->n_trips; i++)
            g_ptr_array_add(trips, response->list_trips->trips[i]);
        request->page_token = response->list_trips->next_page_token;
    } while (*request->page_token);

    Enad__V1__ListTripsResponse whole = ENAD__V1__LIST_TRIPS_RESPONSE__INIT;
    whole.trips = (Enad__V1__Trip **)trips->pdata;
    whole.n_trips = trips->len;
    if (!print_if_json(invocation, &whole.base))
        print_trips(&whole, *request->robot);
    return true;
}

bool run_trips(Invocation *invocation, GError **error)
{
    char *robot = NULL;
    char *time = NULL;
    const GOptionEntry entries[] = {
        TEXT_OPTION("robot", &robot, "NAME", "Only this robot's, with its route"),
        TEXT_OPTION("at", &time, "TIME", "Those under way then (default: now)"),
        G_OPTION_ENTRY_NULL,
    };
    Enad__V1__ListTripsRequest request = ENAD__V1__LIST_TRIPS_REQUEST__INIT;
    if (!parse_arguments(invocation, OPTION_TABLES(entries), error) ||
        (time && !parse_departure(invocation, time, &request.at_us, error)))
        return false;
    request.robot = or_empty(robot);
    return list_trips(invocation, &request, error);
}
